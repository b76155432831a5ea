"""Writes typed functions as Python again, with their own names and line numbers, for print and pdb."""

import ast
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import FunctionType
from typing import Any, TypeVar

from . import ir, primitives
from .ir import Expr, Statement
from .kinds import Local, Number, Random, Sink, Tuple
from .members import Member

Node = TypeVar("Node", bound=ast.AST)


class Interpreter:
    """Makes the functions for one sample."""

    def __init__(
        self, members: tuple[Member, ...], first: Any, math: Any, collectors: Mapping[str, Any]
    ) -> None:
        self.first = first
        self.math = math
        self.values = [collectors.get(each.name, each.value) for each in members]
        self._functions: dict[ir.Function, Callable[..., Any]] = {}

    def run(self, function: ir.Function) -> Any:
        return self.callable(function)(self.first, *self.values[: len(function.parameters) - 1])

    def callable(self, function: ir.Function) -> Callable[..., Any]:
        if function not in self._functions:
            self._functions[function] = _Writer(self, function).compiled()
        return self._functions[function]

    def operation(self, name: str) -> Callable[..., Any]:
        if name == "collect":
            return _collect
        name = name.removesuffix("_of_uniform")
        found = primitives.OF_NUMBERS.get(name) or primitives.OF_ARRAYS.get(name)
        return found or getattr(self.first if name in primitives.DRAWS else self.math, name)


def _collect(collector: Any, x: float, weight: float) -> None:
    if hasattr(collector, "add"):
        collector.add(x, weight)


class _Writer:
    def __init__(self, interpreter: Interpreter, function: ir.Function) -> None:
        self.interpreter = interpreter
        self.function = function
        original = function.original
        self.globals = dict(original.__globals__)
        for name, cell in zip(original.__code__.co_freevars, original.__closure__ or (), strict=True):
            with suppress(ValueError):
                self.globals[name] = cell.cell_contents

    def compiled(self) -> Callable[..., Any]:
        source = self.function.source
        definition = ast.parse("def f(): pass").body[0]
        assert isinstance(definition, ast.FunctionDef)
        definition.name = source.tree.name
        definition.args.args = [
            _placed(ast.arg(each.name), source.tree.lineno) for each in self.function.parameters
        ]
        definition.body = self.block(self.function.body, source.tree.lineno)
        ast.copy_location(definition, source.tree)
        module = compile(ast.Module([definition], []), source.file, "exec", dont_inherit=True)
        code = next(constant for constant in module.co_consts if hasattr(constant, "co_code"))
        return FunctionType(code, self.globals)

    def hidden(self, value: object) -> ast.expr:
        """A global that no name of the user's can hide."""
        name = f".global {id(value)}"
        self.globals[name] = value
        return ast.Name(name, ast.Load())

    def call(self, function: object, arguments: tuple[Expr, ...]) -> ast.expr:
        return ast.Call(self.hidden(function), list(map(self.value, arguments)), [])

    def value(self, value: Expr) -> ast.expr:
        match value:
            case ir.Const(Random()):
                return self.hidden(self.interpreter.first)
            case ir.Const(Sink(member)) | ir.Given(_, member):
                return self.hidden(self.interpreter.values[member])
            case ir.Const(Number(), bool() | int() | float() as number):
                return ast.Constant(number)
            case ir.Const(_, other):
                return self.hidden(other)
            case ir.Var(_, name):
                return ast.Name(name, ast.Load())
            case ir.Op(_, name, arguments):
                return self.call(self.interpreter.operation(name), arguments)
            case ir.Call(_, function, arguments):
                return self.call(self.interpreter.callable(function), arguments)
            case ir.Item(_, whole, place):
                keys = whole.kind.keys if isinstance(whole.kind, Tuple) else None
                return ast.Subscript(
                    self.value(whole), ast.Constant(keys[place] if keys else place), ast.Load()
                )
            case ir.Pack(kind, items):
                values = list(map(self.value, items))
                if isinstance(kind, Tuple) and kind.keys:
                    return ast.Dict([ast.Constant(key) for key in kind.keys], values)
                return (
                    ast.List(values, ast.Load()) if isinstance(kind, Local) else ast.Tuple(values, ast.Load())
                )

    def block(self, block: list[Statement], line: int) -> list[ast.stmt]:
        return self.statements(block) or [_placed(ast.Pass(), line)]

    def statements(self, block: list[Statement]) -> list[ast.stmt]:
        nodes: list[ast.stmt] = []
        for statement in block:
            if isinstance(statement, ir.Group):
                nodes += self.statements(statement.body)
            elif isinstance(statement, ir.Debug):
                nodes.append(statement.node)
            else:
                nodes.append(_placed(self.statement(statement), statement.line))
        return nodes

    def statement(self, statement: Statement) -> ast.stmt:
        match statement:
            case ir.Assign(_, ir.Var(_, name), value):
                return ast.Assign([ast.Name(name, ast.Store())], self.value(value))
            case ir.Assign(_, _, value):
                return ast.Expr(self.value(value))
            case ir.Check(_, failed, fault):
                error = ast.Call(self.hidden(fault.kind), [ast.Constant(str(fault))], [])
                return ast.If(self.value(failed), [ast.Raise(error)], [])
            case ir.If(line, condition, body, otherwise):
                return ast.If(self.value(condition), self.block(body, line), self.statements(otherwise))
            case ir.While(line, test, condition, body):
                leave = ast.If(ast.UnaryOp(ast.Not(), self.value(condition)), [ast.Break()], [])
                return ast.While(
                    ast.Constant(True), [*self.statements(test), leave, *self.statements(body)], []
                )
            case ir.For(line, counter, start, stop, body):
                return ast.For(
                    ast.Name(counter.name, ast.Store()),
                    self.call(range, (start, stop)),
                    self.block(body, line),
                    [],
                )
            case ir.Return(_, value):
                return ast.Return(self.value(value))
        return ast.Break() if isinstance(statement, ir.Break) else ast.Continue()


def _placed(node: Node, line: int) -> Node:
    """Puts the parts that have no place yet on this line, in no column."""
    if not hasattr(node, "lineno"):
        if "lineno" in node._attributes:
            vars(node).update(lineno=line, end_lineno=line, col_offset=-1, end_col_offset=-1)
        for child in ast.iter_child_nodes(node):
            _placed(child, line)
    return node
