"""Splits a function whose work is one loop into a start and a step.

A GPU thread, or a lane of a CPU's vector, can then begin its next sample while its neighbours go on with
theirs.
"""

from dataclasses import dataclass

from . import ir
from .ir import Statement, Var


@dataclass
class Steps:
    before: list[Statement]
    loop: ir.While | ir.For
    after: list[Statement]

    def carried(self) -> list[Var]:
        """The variables whose values a step may take from the start, or from the step before."""
        found: dict[Var, None] = {}
        loop = self.loop
        _find_inherited(loop.body, set(), found)
        if isinstance(loop, ir.While):
            _find_inherited([*loop.test, ir.Assign(loop.line, None, loop.condition)], set(), found)
        else:
            _find_inherited(
                [ir.Assign(loop.line, None, each) for each in (loop.counter, loop.stop)], set(), found
            )
        _find_inherited(self.after, set(), found)
        return list(found)


def steps_of(function: ir.Function) -> Steps | None:
    """None where the plain form is as fast: where the samples stay in step anyway, or one loop is not all."""
    body = list(ir.flattened(function.body))
    places = [place for place, each in enumerate(body) if isinstance(each, ir.While | ir.For)]
    uneven = [place for place in places if _is_uneven(body[place])]
    if len(uneven) != 1:
        return None
    before, loop, after = body[: uneven[0]], body[uneven[0]], body[uneven[0] + 1 :]
    assert isinstance(loop, ir.While | ir.For)
    # A thread that starts or ends a sample holds up its neighbours, so both must be short.
    if any(isinstance(each, ir.While | ir.For) for each in ir.within(before + after, calls=True)):
        return None
    if any(isinstance(each, ir.Return) for each in ir.within(before)):
        return None
    return Steps(before, loop, after)


def _is_uneven(loop: Statement) -> bool:
    """Whether samples may take different numbers of turns."""
    if not isinstance(loop, ir.For):
        return True
    returns = any(isinstance(each, ir.Return) for each in ir.within(loop.body))
    return returns or any(isinstance(each, ir.Break) for each in ir.within(loop.body, loops=False))


def _find_inherited(block: list[Statement], assigned: set[Var], found: dict[Var, None]) -> None:
    """Adds to `found` what the block may read before it sets it, and to `assigned` what it surely sets."""

    def read(*values: ir.Expr) -> None:
        for value in values:
            found.update(
                {part: None for part in ir.parts(value) if isinstance(part, Var) and part not in assigned}
            )

    for statement in ir.flattened(block):
        match statement:
            case ir.Assign(_, target, value):
                read(value)
                assigned.update([target] if target else [])
            case ir.Check(_, value) | ir.Return(_, value):
                read(value)
            case ir.If(_, condition, body, otherwise):
                read(condition)
                first, second = set(assigned), set(assigned)
                _find_inherited(body, first, found)
                _find_inherited(otherwise, second, found)
                assigned |= first & second
            case ir.While(line, test, condition, body):
                _find_inherited([*test, ir.Assign(line, None, condition), *body], set(assigned), found)
            case ir.For(_, counter, start, stop, body):
                read(start, stop)
                _find_inherited(body, assigned | {counter}, found)
