"""Translates expressions. Whatever has an effect or can fail is emitted as it is met, in Python's order."""

import ast
import inspect
import math
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from types import FunctionType

from . import containers, ir, library, operators
from .builder import Builder, converted, integer, op
from .constants import constant_of, outer_value
from .ir import Const, Expr, Var
from .kinds import BOOL, FLOAT, Array, Bodiless, Method, Random, Sink, Static, Tuple, described, static
from .primitives import DRAWS
from .refusals import refusal_of


def value_of(builder: Builder, node: ast.expr) -> Expr:
    with builder.at(node.lineno):
        return _value_of(builder, node)


def _value_of(builder: Builder, node: ast.expr) -> Expr:
    match node:
        case ast.Constant(value=bool() | int() | float() as number):
            return constant_of(builder, number, "this number")
        case ast.Name(id=name):
            return _named(builder, name)
        case ast.Attribute(value=owner):
            return _attribute(builder, value_of(builder, owner), node)
        case ast.Subscript():
            return _subscript(builder, node)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return op(BOOL, "not", condition_of(builder, operand))
        case ast.UnaryOp(op=sign, operand=operand):
            return operators.unary(builder, sign, value_of(builder, operand))
        case ast.BinOp(left=ast.List(elts=items), op=ast.Mult(), right=times):
            return containers.repeated(builder, node, _values_of(builder, items), value_of(builder, times))
        case ast.BinOp(left=times, op=ast.Mult(), right=ast.List(elts=items)):
            count = value_of(builder, times)
            return containers.repeated(builder, node, _values_of(builder, items), count)
        case ast.BinOp(left=ast.Constant(value=int(10)), op=ast.Pow(), right=ast.Constant(value=int(n))) if (
            n > 18
        ):
            # Unlike 2**64 in a mask, this is never meant to wrap.
            builder.refuse(f"10**{n} does not fit a 64-bit integer; write 1e{n}")
        case ast.BinOp(left=left, op=operator, right=right):
            return operators.binary(builder, type(operator), *_values_of(builder, [left, right]))
        case ast.BoolOp():
            return _short_circuit(builder, node, node.values, value_of)
        case ast.Compare(left=left, ops=relations, comparators=others):
            return _chain(builder, value_of(builder, left), relations, others)
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            either = partial(value_of, builder, body), partial(value_of, builder, otherwise)
            return _either(builder, condition_of(builder, test), *either)
        case ast.Tuple(elts=items):
            return containers.packed(builder, _values_of(builder, items))
        case ast.List(elts=items):
            return containers.listed(builder, node, _values_of(builder, items))
        case ast.Dict():
            return _dict(builder, node)
        case ast.Call():
            return _call(builder, node)
    builder.refuse(refusal_of(node))


def _values_of(builder: Builder, nodes: Sequence[ast.expr]) -> list[Expr]:
    return [value_of(builder, node) for node in nodes]


def condition_of(builder: Builder, node: ast.expr) -> Expr:
    with builder.at(node.lineno):
        if isinstance(node, ast.BoolOp):
            return _short_circuit(builder, node, node.values, condition_of)
        return operators.truth(builder, value_of(builder, node))


def _named(builder: Builder, name: str) -> Expr:
    code = builder.function.__code__
    if name not in code.co_varnames + code.co_cellvars:
        return constant_of(builder, outer_value(builder, name), name)
    binding = builder.names.get(name)
    if binding is None or not binding.sure:
        builder.refuse(f"{name} may be read before it is set; give it a value above, on every path")
    if isinstance(binding.kind, str):
        builder.refuse(f"{name} is {binding.kind}; use a name for each")
    if isinstance(binding.kind, Bodiless):
        return Const(binding.kind, getattr(binding.kind, "value", None))
    return binding.known or Var(binding.kind, name)


def _attribute(builder: Builder, owner: Expr, node: ast.Attribute) -> Expr:
    kind, name = owner.kind, node.attr
    if isinstance(kind, Random | Sink):
        methods = DRAWS if isinstance(kind, Random) else ("add",)
        if name not in methods:
            builder.refuse(f"{described(kind)} has no {name}; it has {', '.join(methods)}")
        return Const(Method(kind, name))
    if isinstance(kind, Static):
        if not hasattr(kind.value, name):
            builder.refuse(f"{ast.unparse(node.value)} has no attribute {name}; check its spelling")
        return constant_of(builder, getattr(kind.value, name), ast.unparse(node))
    if isinstance(kind, Array) and name == "shape":
        return containers.packed(builder, [integer(length) for length in kind.shape])
    if isinstance(kind, Array) and name == "size":
        return integer(math.prod(kind.shape))
    advice = (
        "an array has a fixed length, and only .shape, .size and .copy()"
        if isinstance(kind, Array)
        else ("write it with operators and math's functions")
    )
    builder.refuse(f".{name} of {described(kind)} cannot be compiled; {advice}")


def _key_of(builder: Builder, node: ast.expr) -> object:
    if isinstance(node, ast.Constant):
        return node.value
    key = value_of(builder, node)
    if not isinstance(key, Const):
        builder.refuse("this key must be a constant; to choose by a variable, use an array")
    return key.value


def _dict(builder: Builder, node: ast.Dict) -> Expr:
    items: dict[str, Expr] = {}
    for key_node, value in zip(node.keys, node.values, strict=True):
        with builder.at((key_node or value).lineno):
            key = key_node and _key_of(builder, key_node)
            if not isinstance(key, str) or key in items:
                builder.refuse(
                    'a dict is written out, with a different string for each key, as {"name": value}'
                )
        items[key] = value_of(builder, value)
    return containers.packed(builder, list(items.values()), tuple(items))


def _subscript(builder: Builder, node: ast.Subscript) -> Expr:
    whole = value_of(builder, node.value)
    if isinstance(whole.kind, Static) and isinstance(whole.kind.value, Mapping | Sequence):
        key = _key_of(builder, node.slice)
        try:
            value = whole.kind.value[key]  # type: ignore[call-overload]
        except (LookupError, TypeError):
            builder.refuse(f"{ast.unparse(node.value)} has no item {key!r}; check its spelling")
        return constant_of(builder, value, ast.unparse(node))
    if isinstance(whole.kind, Tuple) and whole.kind.keys:
        return containers.by_key(builder, whole, _key_of(builder, node.slice))
    return containers.element(builder, *place_of(builder, whole, node))


def place_of(builder: Builder, whole: Expr, node: ast.Subscript) -> tuple[Expr, Expr]:
    """The row and the checked index that whole[i] or whole[i, j] comes to."""
    name = ast.unparse(node.value)
    indices = _values_of(builder, node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice])
    if len(indices) == 1 and isinstance(indices[0].kind, Tuple):
        indices = containers.unpacked(builder, indices[0], len(indices[0].kind.items))
    if not indices or (isinstance(whole.kind, Array) and len(indices) > len(whole.kind.shape)):
        builder.refuse(f"{name} is {described(whole.kind)}; give it one index for each dimension")
    for index in indices[:-1]:
        whole = containers.element(builder, whole, containers.checked_index(builder, whole, index, name))
        name = f"a row of {name}"
    return whole, containers.checked_index(builder, whole, indices[-1], name)


def _either(builder: Builder, condition: Expr, first: Callable[[], Expr], second: Callable[[], Expr]) -> Expr:
    """Evaluates only the one that the condition chooses."""
    blocks, values = [], []
    for evaluate in first, second:
        with builder.nested() as block:
            values.append(containers.owned(builder, evaluate()))
        blocks.append(block)
    kind = containers.common_kind(builder, [value.kind for value in values])
    if isinstance(kind, Bodiless):
        builder.refuse(f"{described(kind)} cannot be chosen in an expression; write an if statement")
    values = [converted(value, kind) for value in values]
    if not any(blocks):
        if kind == BOOL and values[1] == Const(BOOL, False):
            return op(BOOL, "and", condition, values[0])
        if kind == BOOL and values[0] == Const(BOOL, True):
            return op(BOOL, "or", condition, values[1])
        return op(kind, "select", condition, *values)
    result = builder.new_variable(kind)
    for block, value in zip(blocks, values, strict=True):
        block.append(ir.Assign(builder.line, result, value))
    builder.emit(ir.If(builder.line, condition, *blocks))
    return result


def _short_circuit(
    builder: Builder,
    node: ast.BoolOp,
    operands: list[ast.expr],
    evaluate: Callable[[Builder, ast.expr], Expr],
) -> Expr:
    first = evaluate(builder, operands[0])
    if len(operands) == 1:
        return first
    is_or = isinstance(node.op, ast.Or)
    kept = Const(BOOL, is_or) if first.kind == BOOL else (first := builder.once(first))
    rest = partial(_short_circuit, builder, node, operands[1:], evaluate)
    condition = operators.truth(builder, first)
    return (
        _either(builder, condition, lambda: kept, rest)
        if is_or
        else _either(builder, condition, rest, lambda: kept)
    )


def _chain(builder: Builder, left: Expr, relations: list[ast.cmpop], others: list[ast.expr]) -> Expr:
    relation, other = relations[0], others[0]
    if isinstance(relation, ast.In | ast.NotIn) and len(others) == 1:
        found = _contains(builder, builder.once(left), other)
        return found if isinstance(relation, ast.In) else op(BOOL, "not", found)
    if type(relation) not in operators.COMPARISONS:
        builder.refuse(refusal_of(relation))
    right = value_of(builder, other)
    if len(others) == 1:
        return _related(builder, relation, left, right)
    right = builder.once(right)
    rest = partial(_chain, builder, right, relations[1:], others[1:])
    return _either(builder, _related(builder, relation, left, right), rest, lambda: Const(BOOL, False))


def _related(builder: Builder, relation: ast.cmpop, a: Expr, b: Expr) -> Expr:
    if isinstance(relation, ast.Eq | ast.NotEq) and isinstance(a.kind, Tuple) and isinstance(b.kind, Tuple):
        count = len(a.kind.items)
        pairs = zip(
            containers.unpacked(builder, a, count), containers.unpacked(builder, b, count), strict=True
        )
        same = reduce(partial(op, BOOL, "and"), [_related(builder, ast.Eq(), *pair) for pair in pairs])
        return same if isinstance(relation, ast.Eq) else op(BOOL, "not", same)
    return operators.compared(builder, operators.COMPARISONS[type(relation)], a, b)


def _contains(builder: Builder, value: Expr, node: ast.expr) -> Expr:
    if isinstance(node, ast.List | ast.Set):
        whole: Expr = containers.packed(builder, _values_of(builder, node.elts))
    else:
        whole = value_of(builder, node)
    if not isinstance(whole.kind, Tuple):
        builder.refuse(f"`in` looks in a short tuple, and this is {described(whole.kind)}; write a for loop")
    items = containers.unpacked(builder, whole, len(whole.kind.items))
    return reduce(partial(op, BOOL, "or"), [_related(builder, ast.Eq(), value, each) for each in items])


def _call(builder: Builder, node: ast.Call) -> Expr:
    match node:
        case ast.Call(func=ast.Attribute(value=owner, attr="copy"), args=[], keywords=[]):
            return containers.copied(builder, node, value_of(builder, owner))
    callee = value_of(builder, node.func).kind
    if not isinstance(callee, Method) and not (isinstance(callee, Static) and callable(callee.value)):
        builder.refuse(f"{ast.unparse(node.func)} is {described(callee)}, which cannot be called")
    match node.args:
        case [ast.Constant(value="inf" | "-inf" | "nan" as word)] if callee == static(float):
            return Const(FLOAT, float(word))
    arguments = _values_of(builder, node.args)
    if any(keyword.arg is None for keyword in node.keywords):
        builder.refuse("** unpacking cannot be compiled; name each argument")
    keywords = {str(keyword.arg): value_of(builder, keyword.value) for keyword in node.keywords}
    call = library.Call(builder, node, arguments, keywords)
    if isinstance(callee, Method):
        return library.call_method(call, callee)
    return library.call_function(call, callee.value) or _call_helper(call, callee.value)


def _call_helper(call: library.Call, callee: object) -> Expr:
    builder = call.builder
    # Another kernel, or a function under Numba's or functools' decorators, which leave its values alone.
    function = (
        callee
        if isinstance(callee, FunctionType) or inspect.ismethod(callee)
        else getattr(callee, "__wrapped__", None)
    )
    if not isinstance(function, FunctionType) or _is_of_library(function):
        builder.refuse(f"{call.name} cannot be compiled; {library.advice_for(callee)}")
    signature = inspect.signature(function, follow_wrapped=False)
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in signature.parameters.values()):
        builder.refuse(
            f"{call.name} takes *args or **kwargs, perhaps by a decorator; name each of its parameters"
        )
    try:
        given = signature.bind(*call.arguments, **call.keywords).arguments
    except TypeError as error:
        builder.refuse(f"{call.name}{signature} is called wrongly: {error}")
    arguments = [
        given[name] if name in given else constant_of(builder, parameter.default, f"the default of {name}")
        for name, parameter in signature.parameters.items()
    ]
    helper = builder.program.specialise(builder, call.node, function, arguments)
    result = ir.Call(helper.result, helper, tuple(arguments))
    if not isinstance(helper.result, Bodiless):
        return builder.now(result)
    builder.emit(ir.Assign(builder.line, None, result))
    return Const(helper.result, getattr(helper.result, "value", None))


def _is_of_library(function: FunctionType) -> bool:
    """Whether an error inside it would mean nothing to the user."""
    package = (function.__module__ or "").partition(".")[0]
    standard = package in sys.stdlib_module_names and function.__code__.co_filename.startswith(
        (sysconfig.get_path("stdlib"), "<frozen")
    )
    return standard or package in ("numpy", "scipy", "pandas")
