"""Tuples, dicts and arrays: making them, and reading and writing their items.

A local array is a value in C++ and an object in Python. The two agree as long as no array has two names,
which `owned` sees to.
"""

import math
from functools import reduce

from . import ir
from .builder import Builder, Widened, converted, integer, item, op
from .constants import LONGEST_TUPLE, table_of
from .ir import Const, Expr, Op, Pack, Var
from .kinds import BOOL, INT, NOTHING, Array, Kind, Local, Number, Table, Tuple, described, joined
from .members import PYTHON_TYPE

LARGEST_LOCAL = 1024
"""Each of a GPU's 200,000 threads has its own."""


def packed(builder: Builder, items: list[Expr], keys: tuple[str, ...] | None = None) -> Pack:
    for each in items:
        if not isinstance(each.kind, Number | Tuple | Table):
            advice = "; pass it on its own" if isinstance(each.kind, Local) else ""
            builder.refuse(f"a {'dict' if keys else 'tuple'} cannot hold {described(each.kind)}{advice}")
    if not items:
        builder.refuse(
            "an empty tuple, list or dict cannot be compiled; give it all its items, as in [0.0] * 8"
        )
    return Pack(Tuple(tuple(each.kind for each in items), keys), tuple(items))


def owned(builder: Builder, value: Expr) -> Expr:
    """The value, which is about to be given a name."""
    if isinstance(value.kind, Local) and not (isinstance(value, Var) and value.temporary):
        builder.refuse(
            "this would give a local array a second name; copy it with .copy(), or index the first"
        )
    return value


def local_kind(builder: Builder, site: object, element: Number, shape: tuple[int, ...]) -> Local:
    """The kind of an array that is made at `site`, or with no site of one whose dtype is named."""
    if not 0 < math.prod(shape) <= LARGEST_LOCAL or min(shape) < 1:
        builder.refuse(
            f"a local array holds 1 to {LARGEST_LOCAL} numbers, and this is {' by '.join(map(str, shape))}; "
            "pass a large array that is only read as a parameter"
        )
    if site is None:
        return Local(element, shape, None)
    site = site, builder.signature
    return Local(max(element, builder.program.elements.get(site, BOOL)), shape, frozenset([site]))


def listed(builder: Builder, site: object, items: list[Expr]) -> Expr:
    """[a, b, c]. A list of anything but numbers or rows of them is a tuple."""
    kind = common_kind(builder, [each.kind for each in items]) if items else None
    if isinstance(kind, Number):
        local = local_kind(builder, site, kind, (len(items),))
        return builder.now(Pack(local, tuple(converted(each, local.element) for each in items)))
    if isinstance(kind, Local) and len(kind.shape) == 1 and kind.sites:
        rows = tuple(converted(owned(builder, each), kind) for each in items)
        shape = local_kind(builder, None, kind.element, (len(items), *kind.shape)).shape
        return builder.now(Pack(Local(kind.element, shape, kind.sites), rows))
    return packed(builder, items)


def filled(builder: Builder, kind: Local, value: Expr) -> Var:
    value = converted(value, kind.element)
    for depth in reversed(range(len(kind.shape))):
        part = Local(kind.element, kind.shape[depth:], kind.sites)
        value = Op(part, "filled", (value, integer(kind.shape[depth])))
    return builder.now(value)


def repeated(builder: Builder, site: object, items: list[Expr], times: Expr) -> Var:
    """[a] * n."""
    if len(items) != 1 or not isinstance(items[0].kind, Number):
        builder.refuse(
            "only a list of one number can be repeated, as in [0.0] * 8; for rows use numpy.zeros((m, n))"
        )
    shape = (builder.constant(times, "the length of a local array"),)
    return filled(builder, local_kind(builder, site, items[0].kind, shape), items[0])


def copied(builder: Builder, site: object, whole: Expr) -> Expr:
    kind = whole.kind
    if isinstance(kind, Local):
        return builder.now(Op(kind, "local_copy", (whole,)))
    if isinstance(kind, Table) and len(kind.shape) == 1:
        local = local_kind(builder, site, kind.element, kind.shape)
        return builder.now(Op(local, "table_copy", (whole, Const(NOTHING, PYTHON_TYPE[local.element]))))
    if isinstance(kind, Tuple) and kind.keys is None:
        return listed(builder, site, unpacked(builder, whole, len(kind.items)))
    builder.refuse(f"{described(kind)} cannot be copied; copy a row of it, or fill a local array in a loop")


def length_of(builder: Builder, whole: Expr, user: str) -> int:
    if isinstance(whole.kind, Array):
        return whole.kind.shape[0]
    if not isinstance(whole.kind, Tuple) or whole.kind.keys:
        builder.refuse(f"{user} needs an array or a tuple, and this is {described(whole.kind)}")
    return len(whole.kind.items)


def common_kind(builder: Builder, kinds: list[Kind]) -> Kind:
    def join(a: Kind, b: Kind) -> Kind:
        return joined(a, b) or builder.refuse(
            f"{described(a)} and {described(b)} cannot take each other's place"
        )

    return reduce(join, kinds)


def checked_index(builder: Builder, whole: Expr, index: Expr, name: str) -> Expr:
    length = length_of(builder, whole, "indexing")
    index = builder.once(builder.integer(index, "an index"))
    span = builder.spans.get(index)
    if span and span.start >= 0 and span.stop <= length:
        return index
    message = f"index out of range: {name} has a length of {length}"
    builder.check(op(BOOL, "is_outside", index, integer(length)), IndexError, message)
    return builder.once(op(INT, "from_start", index, integer(length)))


def element(builder: Builder, whole: Expr, index: Expr) -> Expr:
    """whole[index], for an index from 0 that is in range."""
    match whole.kind:
        case Table(dtype, (_, columns)):
            return Op(Table(dtype, (columns,)), "table_row", (whole, index))
        case Table() as table:
            return Op(table.element, "table_item", (whole, index))
        case Local(number, (_, columns), sites):
            return Op(Local(number, (columns,), sites), "local_item", (whole, index))
        case Local(number):
            return builder.now(Op(number, "local_item", (whole, index)))
    return _of_tuple(builder, builder.once(whole), index)


def _of_tuple(builder: Builder, whole: Expr, index: Expr) -> Expr:
    assert isinstance(whole.kind, Tuple)
    places = range(len(whole.kind.items))
    if isinstance(index, Const) and isinstance(index.value, int) and index.value in places:
        return item(whole, index.value)
    kind = common_kind(builder, list(whole.kind.items))
    items = [converted(item(whole, place), kind) for place in places]
    values = [each.value for each in items if isinstance(each, Const)]
    if len(values) == len(items) > LONGEST_TUPLE:
        return element(builder, table_of(builder, values, key=repr(values)), index)
    chosen = items[0]
    for place in places[1:]:
        chosen = builder.now(
            Op(kind, "select", (op(BOOL, "equal", index, integer(place)), items[place], chosen))
        )
    return chosen


def by_key(builder: Builder, whole: Expr, key: object) -> Expr:
    assert isinstance(whole.kind, Tuple) and whole.kind.keys
    if key not in whole.kind.keys:
        builder.refuse(f"this is {described(whole.kind)}; name one of those keys")
    return item(whole, whole.kind.keys.index(key))


def unpacked(builder: Builder, whole: Expr, count: int) -> list[Expr]:
    length = length_of(builder, whole, "unpacking")
    if length != count:
        builder.refuse(f"{length} values cannot be unpacked into {count} names; give each value a name")
    whole = whole if isinstance(whole, Pack) or isinstance(whole.kind, Local) else builder.once(whole)
    if isinstance(whole.kind, Tuple):
        return [item(whole, place) for place in range(count)]
    return [element(builder, whole, integer(place)) for place in range(count)]


def writable(builder: Builder, whole: Expr, name: str) -> Local:
    if isinstance(whole.kind, Tuple) and whole.kind.keys:
        builder.refuse("a dict cannot be changed; keep the values in variables, and make the dict at the end")
    if not isinstance(whole.kind, Local):
        builder.refuse(
            f"{name} can only be read, since samples run at once and in any order; return results, add them "
            "to a collector, or change a local copy, list(a)"
        )
    if len(whole.kind.shape) > 1:
        builder.refuse("a whole row cannot be assigned; assign each a[i, j]")
    return whole.kind


def store(builder: Builder, whole: Expr, index: Expr, value: Expr) -> None:
    kind = whole.kind
    assert isinstance(kind, Local)
    number = builder.number(value, "an array")
    if number > kind.element:
        if kind.sites:
            raise Widened(kind.sites, number)
        builder.refuse(
            f"the array's dtype is {kind.element.name.lower()}, and this is {described(number)}; convert it, "
            "or change the dtype"
        )
    builder.emit(
        ir.Assign(
            builder.line, None, Op(NOTHING, "local_store", (whole, index, converted(value, kind.element)))
        )
    )
