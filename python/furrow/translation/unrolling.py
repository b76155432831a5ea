"""Chooses how a loop is unrolled."""

from collections import Counter

from . import ir
from .primitives import DRAWS

_WORDS_AT_ONCE = 4
"""Of Philox. A uniform or an exponential takes one, and every other normal takes two."""


def is_innermost(loop: ir.For) -> bool:
    return not any(isinstance(each, ir.While | ir.For) for each in ir.within(loop.body, calls=True))


def period_of(loop: ir.For) -> int | None:
    """The turns after which Random has as many words and normals at hand as before. In a loop that is
    unrolled so far a GPU's compiler knows where each number comes from, and spends no branch or move on that."""
    if not is_innermost(loop) or (draws := _draws(loop.body)) is None:
        return None
    if not draws or draws["integers"] or draws["poisson"]:
        return None
    return next(
        turns
        for turns in (1, 2, _WORDS_AT_ONCE)
        if turns * draws["normal"] % 2 == 0 and turns * draws.total() % _WORDS_AT_ONCE == 0
    )


def _draws(block: list[ir.Statement]) -> Counter[str] | None:
    """Those of a block with no loop, or None if some are under a condition."""
    draws: Counter[str] = Counter()
    for statement in ir.flattened(block):
        match statement:
            case ir.Assign(value=ir.Op(name=name)) if name in DRAWS:
                draws[name] += 1
            case ir.Assign(value=ir.Call(function=function)):
                if (inner := _draws(function.body)) is None:
                    return None
                draws += inner
            case ir.If(body=body, otherwise=otherwise) if _draws(body + otherwise) != Counter():
                return None
    return draws
