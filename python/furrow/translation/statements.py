"""Translates a function's statements, for one list of its arguments' kinds."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from types import FunctionType

from . import assignments, containers, flow, ir
from .builder import Binding, Builder, Names, converted, integer, op
from .debugging import is_for_debugging
from .expressions import condition_of, value_of
from .ir import Const, Expr, Var
from .kinds import BOOL, INT, NOTHING, Kind, Local, Tuple, described, joined, static
from .refusals import refusal_of
from .source import source_of


def specialise(caller: Builder, call: ast.Call, function: FunctionType, arguments: list[Expr]) -> ir.Function:
    program = caller.program
    if function in program.calling:
        caller.refuse(
            f"{function.__name__} calls itself, and recursion cannot be compiled; write a while loop, with a "
            "local array for a stack"
        )
    known = [
        each if program.passes_constants and isinstance(each, Const) and each.kind == INT else None
        for each in arguments
    ]
    kinds = [argument.kind for argument in arguments]

    def translated(site: object) -> ir.Function:
        key = function, tuple(kinds), tuple(known), site
        if key not in program.functions:
            # Widening an argument must not rename the sites in the helper.
            signature = site, tuple(kind.shape if isinstance(kind, Local) else kind for kind in kinds)
            builder = Builder(program, function, source_of(function), signature)
            program.functions[key] = Body(builder).function(kinds, list(known))
        return program.functions[key]

    shared = translated(None)
    # One caller may store floats in the array that it gets, while another needs its integers.
    return translated((call, caller.signature)) if isinstance(shared.result, Local) else shared


def _names_set_in(*nodes: ast.stmt) -> set[str]:
    parts = (part for node in nodes for part in ast.walk(node))
    return {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}


@dataclass
class _Jumps:
    """The paths that leave a loop's body."""

    onward: list[flow.Path] = field(default_factory=list)
    out: list[flow.Path] = field(default_factory=list)


class Body:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.returns: list[ir.Return] = []
        self.loops: list[_Jumps] = []

    def function(self, kinds: list[Kind], known: list[Expr | None]) -> ir.Function:
        builder = self.builder
        tree = builder.source.tree
        for node in ast.walk(tree):
            # These change the meaning of the whole function, even where they are never reached.
            if isinstance(node, ast.Yield | ast.YieldFrom | ast.Global | ast.Nonlocal):
                builder.line = node.lineno
                builder.refuse(refusal_of(node))
        names = [each.arg for each in tree.args.posonlyargs + tree.args.args + tree.args.kwonlyargs]
        parameters = [Var(kind, name) for kind, name in zip(kinds, names, strict=True)]
        builder.names = {
            each.name: Binding(each.kind, value) for each, value in zip(parameters, known, strict=True)
        }
        builder.borrowed = {each.name for each in parameters if isinstance(each.kind, Local)}
        builder.program.calling.append(builder.function)
        if self.block(tree.body):
            builder.line = tree.body[-1].end_lineno or tree.lineno
            self._return(Const(NOTHING))
        builder.program.calling.pop()
        return ir.Function(builder.function, builder.source, parameters, builder.block, self._result())

    def _result(self) -> Kind:
        builder = self.builder
        if not self.returns:
            builder.refuse(f"{builder.function.__name__} never returns; give its loop a break or a return")
        result = self.returns[0].value.kind
        for statement in self.returns:
            kind, builder.line = statement.value.kind, statement.line
            if (both := joined(result, kind)) is None:
                if NOTHING in (kind, result):
                    builder.line = next(each.line for each in self.returns if each.value.kind == NOTHING)
                    builder.refuse("the function can end here without a value; return one on every path")
                builder.refuse(
                    f"this returns {described(kind)}, and line {self.returns[0].line} returns "
                    f"{described(result)}; return the same on every path"
                )
            result = both
        for statement in self.returns:
            statement.value = converted(statement.value, result)
        return result

    def block(self, nodes: list[ast.stmt]) -> bool:
        """Whether its end can be reached."""
        for node in nodes:
            with self.builder.at(node.lineno):
                if not self._statement(node):
                    return False
        return True

    def _statement(self, node: ast.stmt) -> bool:
        builder = self.builder
        match node:
            case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Expr(value=ast.Call() as call) if is_for_debugging(builder, call):
                builder.emit(ir.Debug(builder.line, node))
            case ast.Expr(value=value):
                value_of(builder, value)
            case ast.Assign(targets=targets, value=value):
                assignments.assign_all(builder, targets, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                assignments.assign_all(builder, [target], value)
            case ast.AugAssign():
                assignments.update(builder, node)
            case ast.If():
                return self._if(node)
            case ast.While():
                return self._while(node)
            case ast.For():
                return self._for(node)
            case ast.Break():
                self.loops[-1].out.append(flow.path_from(builder))
                builder.emit(ir.Break(builder.line))
                return False
            case ast.Continue():
                self.loops[-1].onward.append(flow.path_from(builder))
                builder.emit(ir.Continue(builder.line))
                return False
            case ast.Return(value=None | ast.Constant(value=None)):
                return self._return(Const(NOTHING))
            case ast.Return(value=ast.expr() as value):
                return self._return(value_of(builder, value))
            case _:
                builder.refuse(refusal_of(node))
        return True

    def _return(self, value: Expr) -> bool:
        builder = self.builder
        if not (isinstance(value, Var) and value.name not in builder.borrowed):
            containers.owned(builder, value)
        self.returns.append(
            ir.Return(builder.line, builder.once(value) if not isinstance(value, ir.Pack) else value)
        )
        builder.emit(self.returns[-1])
        return False

    def _branch(self, names: Names, nodes: list[ast.stmt], ends: list[flow.Path]) -> list[ir.Statement]:
        builder = self.builder
        builder.names = dict(names)
        with builder.nested() as block:
            if self.block(nodes):
                with builder.at(nodes[-1].lineno if nodes else builder.line):
                    ends.append(flow.path_from(builder))
        return block

    def _if(self, node: ast.If) -> bool:
        builder = self.builder
        condition = condition_of(builder, node.test)
        names = builder.names
        ends: list[flow.Path] = []
        blocks = [self._branch(names, nodes, ends) for nodes in (node.body, node.orelse)]
        builder.emit(ir.If(builder.line, condition, *blocks))
        builder.names = flow.meet(ends)
        return bool(ends)

    def _while(self, node: ast.While) -> bool:
        builder = self.builder
        loop = ir.While(builder.line, [], Const(BOOL, True), [])

        def begin() -> None:
            with builder.nested() as loop.test:
                loop.condition = condition_of(builder, node.test)

        head, jumps = self._turns(node, loop, begin)
        return self._after(node, loop, None if loop.condition == Const(BOOL, True) else head, jumps)

    def _for(self, node: ast.For) -> bool:
        builder = self.builder
        counter = builder.new_variable(INT)
        borrowed, spans = set(builder.borrowed), dict(builder.spans)
        loop, current = self._range(node.iter, counter) or self._items(node.iter, counter)

        def begin() -> None:
            value = current()
            assignments.assign(builder, node.target, value)
            match node.target, loop.start, loop.stop:
                case ast.Name(id=name), Const(_, int(start)), Const(_, int(stop)) if value == counter:
                    if name not in _names_set_in(*node.body):
                        builder.spans[Var(INT, name)] = range(start, stop)

        head, jumps = self._turns(node, loop, begin)
        builder.borrowed, builder.spans = borrowed, spans
        if op(BOOL, "less", loop.start, loop.stop) == Const(BOOL, True):
            # It ends only after a turn, so what every turn sets is set.
            turned = flow.merged([path.names for path in jumps.onward])
            head = {
                name: replace(each, sure=name in turned and turned[name].sure) for name, each in head.items()
            }
            return self._after(node, loop, head if jumps.onward else None, jumps)
        return self._after(node, loop, head, jumps)

    def _range(self, node: ast.expr, counter: Var) -> tuple[ir.For, Callable[[], Expr]] | None:
        """The loop with no body yet, and what gives each turn its item."""
        builder = self.builder
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            return None
        if value_of(builder, node.func).kind != static(range):
            return None
        if node.keywords or not 1 <= len(node.args) <= 3:
            builder.refuse("range takes a stop, or a start, a stop and perhaps a step")
        bounds = [
            builder.frozen(builder.integer(value_of(builder, each), "each argument of range"))
            for each in node.args
        ]
        start, stop, step = [*([integer(0)] if len(bounds) == 1 else []), *bounds, integer(1)][:3]
        if step == integer(1):
            return ir.For(builder.line, counter, start, stop, []), lambda: counter
        builder.check(op(BOOL, "equal", step, integer(0)), ValueError, "the step of a range must not be 0")
        turns = builder.frozen(op(INT, "range_length", start, stop, step))
        loop = ir.For(builder.line, counter, integer(0), turns, [])
        return loop, lambda: op(INT, "int_add", start, op(INT, "int_multiply", counter, step))

    def _items(self, node: ast.expr, counter: Var) -> tuple[ir.For, Callable[[], Expr]]:
        builder = self.builder
        whole = value_of(builder, node)
        length = containers.length_of(builder, whole, "a for loop that is not over a range")
        if not isinstance(whole.kind, Local):
            whole = builder.frozen(whole)
        elif isinstance(whole, ir.Op):
            whole = replace(whole, arguments=(whole.arguments[0], builder.frozen(whole.arguments[1])))
        builder.borrowed |= {each.name for each in ir.parts(whole) if isinstance(each, Var)}
        loop = ir.For(builder.line, counter, integer(0), integer(length), [], isinstance(whole.kind, Tuple))
        return loop, lambda: containers.element(builder, whole, counter)

    def _turns(
        self, node: ast.While | ast.For, loop: ir.While | ir.For, begin: Callable[[], None]
    ) -> tuple[Names, _Jumps]:
        """Translates the body again until the kinds that a turn leaves are those that it starts with."""
        builder = self.builder
        entry = flow.path_from(builder)
        changed = _names_set_in(node)
        head = {
            name: replace(each, known=None) if name in changed else each for name, each in entry.names.items()
        }
        while True:
            jumps, returns = _Jumps(), len(self.returns)
            builder.names = dict(head)
            self.loops.append(jumps)
            with builder.nested() as loop.body:
                begin()
                loop.body += self._branch(builder.names, node.body, jumps.onward)
            self.loops.pop()
            after = flow.merged([head, *(path.names for path in jumps.onward)])
            # A name that is not set at the start cannot be read there, so its kind changes nothing.
            if all(after[name] == each for name, each in head.items() if each.sure):
                flow.lead_to(after, [entry, *jumps.onward])
                return after, jumps
            head = after
            del self.returns[returns:]

    def _after(
        self, node: ast.While | ast.For, loop: ir.Statement, ended: Names | None, jumps: _Jumps
    ) -> bool:
        """Emits the loop, and has its breaks meet its own end, where the names are `ended`, and its
        `else`."""
        builder = self.builder
        ends = list(jumps.out)
        otherwise = self._branch(ended, node.orelse, ends) if ended is not None else []
        builder.names = flow.meet(ends)
        if jumps.out and (node.orelse or any(ir.flattened(otherwise))):
            unbroken = builder.now(Const(BOOL, True))
            for path in jumps.out:
                path.conversions.body.append(ir.Assign(path.conversions.line, unbroken, Const(BOOL, False)))
            otherwise = [ir.If(builder.line, unbroken, otherwise, [])]
        builder.block += [loop, *otherwise]
        return bool(ends)
