"""Translates assignments."""

import ast

from . import containers, ir, operators
from .builder import Binding, Builder, is_fixed
from .expressions import place_of, value_of
from .ir import Expr, Var
from .kinds import Local, Static, Tuple
from .refusals import refusal_of


def assign_all(builder: Builder, targets: list[ast.expr], node: ast.expr) -> None:
    """a = b = node."""
    match targets, node:
        case [ast.Tuple(elts=names)], ast.Tuple(elts=nodes) if len(names) == len(nodes):
            _assign_each(builder, names, _swapped(builder, names, nodes))
        case [target], _:
            assign(builder, target, value_of(builder, node))
        case _:
            shared = value_of(builder, node)
            if isinstance(shared.kind, Local):
                builder.refuse("this would give a local array two names; make one array for each")
            _assign_each(builder, targets, [builder.frozen(shared)] * len(targets))


def _swapped(builder: Builder, targets: list[ast.expr], nodes: list[ast.expr]) -> list[Expr]:
    """The values of `a, b = b, a`. A local array may move to another name if it gives up its own."""
    values = [value_of(builder, node) for node in nodes]
    rebound = {target.id for target in targets if isinstance(target, ast.Name)}
    for value in values:
        if not (isinstance(value, Var) and value.name in rebound and values.count(value) == 1):
            containers.owned(builder, value)
    return [builder.frozen(value) for value in values]


def _assign_each(builder: Builder, targets: list[ast.expr], values: list[Expr]) -> None:
    for target, value in zip(targets, values, strict=True):
        assign(builder, target, value)


def assign(builder: Builder, target: ast.expr, value: Expr) -> None:
    match target:
        case ast.Name(id=name):
            if name in builder.borrowed:
                builder.refuse(f"{name} is a local array in use elsewhere; assign to its items")
            builder.emit(ir.Assign(builder.line, Var(value.kind, name), containers.owned(builder, value)))
            builder.names[name] = Binding(value.kind, value if is_fixed(value) else None)
        case ast.Tuple(elts=targets) | ast.List(elts=targets):
            for each in targets:
                if isinstance(each, ast.Starred):
                    builder.refuse(refusal_of(each))
            values = [
                containers.owned(builder, each) for each in containers.unpacked(builder, value, len(targets))
            ]
            _assign_each(builder, targets, [builder.frozen(each) for each in values])
        case ast.Subscript():
            containers.store(builder, *_place(builder, target), value)
        case ast.Attribute():
            builder.refuse("an attribute cannot be assigned; keep the value in a variable")
        case _:
            builder.refuse(refusal_of(target))


def _place(builder: Builder, target: ast.Subscript) -> tuple[Expr, Expr]:
    whole, name = value_of(builder, target.value), ast.unparse(target.value)
    if isinstance(whole.kind, Static | Tuple):
        containers.writable(builder, whole, name)
    row, index = place_of(builder, whole, target)
    containers.writable(builder, row, name)
    return row, index


def update(builder: Builder, node: ast.AugAssign) -> None:
    place = _place(builder, node.target) if isinstance(node.target, ast.Subscript) else None
    old = containers.element(builder, *place) if place else value_of(builder, node.target)
    new = operators.binary(builder, type(node.op), old, value_of(builder, node.value))
    if place:
        containers.store(builder, *place, new)
    else:
        assign(builder, node.target, new)
