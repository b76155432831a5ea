"""The types of the subset's values."""

from dataclasses import dataclass, field
from enum import IntEnum


class Number(IntEnum):
    """Each holds the values of those before it."""

    BOOL = 1
    INT = 2
    FLOAT = 3


BOOL, INT, FLOAT = Number


@dataclass(frozen=True)
class Tuple:
    """A tuple, or with `keys` a dict."""

    items: tuple["Kind", ...]
    keys: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Table:
    """An array that the function is given and only reads."""

    dtype: str
    shape: tuple[int, ...]

    @property
    def element(self) -> Number:
        return BOOL if self.dtype == "bool" else FLOAT if self.dtype.startswith("float") else INT


@dataclass(frozen=True)
class Local:
    """An array that the function makes."""

    element: Number
    shape: tuple[int, ...]
    sites: frozenset[object] | None
    """The places that may have made it, which must make floats if it is ever given one. None if its dtype was
    named."""


@dataclass(frozen=True)
class Random:
    pass


@dataclass(frozen=True)
class Sink:
    """A collector."""

    member: int


@dataclass(frozen=True)
class Method:
    owner: Random | Sink
    name: str


@dataclass(frozen=True)
class Static:
    """Any other object that the function names: a module, a function, a dict of settings."""

    identity: int
    value: object = field(compare=False)


def static(value: object) -> Static:
    return Static(id(value), value)


NOTHING = static(None)

Array = Table | Local
Bodiless = Random | Sink | Method | Static
"""Kinds that have one value, and so take no variable in C++."""
Kind = Number | Tuple | Array | Bodiless


def joined(a: Kind, b: Kind) -> Kind | None:
    """The kind that holds the values of both, if there is one."""
    if isinstance(a, Number) and isinstance(b, Number):
        return max(a, b)
    if isinstance(a, Tuple) and isinstance(b, Tuple):
        if len(a.items) != len(b.items) or set(a.keys or ()) != set(b.keys or ()):
            return None
        items = [joined(item, b.items[counterpart(a, place, b)]) for place, item in enumerate(a.items)]
        return None if None in items else Tuple(tuple(item for item in items if item is not None), a.keys)
    if isinstance(a, Local) and isinstance(b, Local) and a.shape == b.shape and a.sites and b.sites:
        return Local(max(a.element, b.element), a.shape, a.sites | b.sites)
    return a if a == b else None


def counterpart(a: Tuple, place: int, b: Tuple) -> int:
    """Where b has the item that a has at `place`: two dicts may list their keys in different orders."""
    return b.keys.index(a.keys[place]) if a.keys and b.keys else place


def described(kind: Kind) -> str:
    match kind:
        case Number():
            return {BOOL: "a boolean", INT: "an integer", FLOAT: "a float"}[kind]
        case Tuple(items, None):
            return f"a tuple ({', '.join(map(described, items))})"
        case Tuple(_, keys):
            return f"a dict of {', '.join(map(repr, keys or ()))}"
        case Table(dtype, shape):
            return f"an array of {' by '.join(map(str, shape))} {dtype}"
        case Local(_, shape):
            return f"a local array of {' by '.join(map(str, shape))}"
        case Random():
            return "the random generator"
        case Sink():
            return "a collector"
        case Method(_, name):
            return f"the method {name} (which is not called)"
        case Static(_, value):
            return "None" if value is None else f"a Python {type(value).__name__}"
