"""Tells the statements that only the interpreter runs: print and breakpoints."""

import ast
import builtins

from .builder import Builder
from .expressions import value_of
from .kinds import Local, Method, Random, Sink, static


def is_for_debugging(builder: Builder, call: ast.Call) -> bool:
    match call.func:
        case ast.Name(id=name) if name not in builder.names:
            if value_of(builder, call.func).kind not in (static(print), static(breakpoint)):
                return False
        case ast.Attribute(value=ast.Name(id="pdb" | "ipdb"), attr="set_trace"):
            pass
        case _:
            return False

    def names(node: ast.AST, kinds: tuple[type, ...]) -> bool:
        found = (builder.names.get(each.id) for each in ast.walk(node) if isinstance(each, ast.Name))
        return any(binding and isinstance(binding.kind, kinds) for binding in found)

    changes = names(call, (Random, Sink, Method)) or any(
        isinstance(inner, ast.NamedExpr)
        or (
            isinstance(inner, ast.Call)
            and not hasattr(builtins, ast.unparse(inner.func))
            and names(inner, (Local,))
        )
        for inner in ast.walk(call)
    )
    if changes:
        builder.refuse(
            "print runs only in the interpreter, so what it prints must not draw or change anything; "
            "put the value in a variable first"
        )
    return True
