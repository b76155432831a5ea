"""What each name holds where paths meet. An integer that meets a float becomes a float on its way there."""

from dataclasses import dataclass

from . import ir
from .builder import Binding, Builder, Names, converted
from .kinds import Bodiless, described, joined


@dataclass
class Path:
    """The end of a path that leads to a meeting, and its place for conversions."""

    names: Names
    conversions: ir.Group


def path_from(builder: Builder) -> Path:
    group = ir.Group(builder.line)
    builder.emit(group)
    return Path(dict(builder.names), group)


def merged(arrivals: list[Names]) -> Names:
    names: Names = {}
    # In the order of their first assignments, so that renaming one changes nothing in the code.
    for name in dict.fromkeys(name for each in arrivals for name in each):
        bindings = [each[name] for each in arrivals if name in each]
        kind = bindings[0].kind
        for other in (binding.kind for binding in bindings[1:]):
            if isinstance(kind, str) or isinstance(other, str):
                kind = kind if isinstance(kind, str) else other
            else:
                kind = (
                    joined(kind, other) or f"{described(kind)} on one path and {described(other)} on another"
                )
        same = all(binding.known is bindings[0].known for binding in bindings)
        sure = len(bindings) == len(arrivals) and all(binding.sure for binding in bindings)
        names[name] = Binding(kind, bindings[0].known if same else None, sure)
    return names


def lead_to(names: Names, paths: list[Path]) -> None:
    """Has each path convert its variables to the kinds that they have in `names`."""
    for path in paths:
        for name, binding in path.names.items():
            before, after = binding.kind, names[name].kind
            if isinstance(before, str | Bodiless) or isinstance(after, str) or not binding.sure:
                continue
            variable = ir.Var(before, name)
            if (value := converted(variable, after)) is not variable:
                path.conversions.body.append(ir.Assign(path.conversions.line, ir.Var(after, name), value))


def meet(paths: list[Path]) -> Names:
    names = merged([path.names for path in paths])
    lead_to(names, paths)
    return names
