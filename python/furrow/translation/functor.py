"""Writes the functor that the runner's forms take: furrow/function.hpp says what it must have."""

from . import ir
from .builder import converted, item
from .cpp import DTYPES, Unit, Writer, braced
from .ir import Const, Expr, Statement, Var
from .kinds import BOOL, FLOAT, INT, Bodiless, Tuple
from .members import Member
from .stepwise import Steps

_TYPES = {
    "bool": "i64",
    "int": "i64",
    "float": "double",
    "histogram": "Histogram",
    "weighted_histogram": "WeightedHistogram",
    "quantiles": "Quantiles",
    "weighted_quantiles": "WeightedQuantiles",
}


def functor_of(
    function: ir.Function, form: str, members: list[Member], steps: Steps | None, fixed: dict[Var, Expr]
) -> tuple[str, list[ir.Fault]]:
    """The text, and the faults in the order of their codes. `fixed` has the function's invariants."""
    unit = Unit(members, draws=form == "monte_carlo")
    entries = _stepwise(unit, function, fixed, steps) if steps else _plain(unit, function, fixed)
    tallied = [
        f"m{place}" for place, each in enumerate(members) if each.kind.endswith(("histogram", "quantiles"))
    ]
    pointers = ", ".join(f"&Function::{name}" for name in tallied + ["fault"] * bool(unit.faults))
    body = [
        *(f"{_member_type(member)} m{place};" for place, member in enumerate(members)),
        "Fault fault;",
        *(f"{'double' if each.kind == FLOAT else 'i64'} p{place};" for place, each in enumerate(fixed)),
        f"using Members = furrow::Members<{pointers}>;",
        f"using Result = {_result_type(function, form)};",
        *unit.definitions,
        *_filling(unit, fixed),
        *entries,
    ]
    lines = [
        '#include "furrow/kernels/streams.hpp"',
        '#include "furrow/python.hpp"',
        "namespace furrow::python {",
    ]
    for fields, name in unit.structs.items():
        lines.append(
            f"struct {name} {{ {' '.join(f'{kind} i{place};' for place, kind in enumerate(fields))} }};"
        )
    lines += [*braced("struct Function", body, ";"), "}", ""]
    return "\n".join(lines), [check.fault for check in unit.faults]


def _member_type(member: Member) -> str:
    if member.kind != "array":
        return _TYPES[member.kind]
    return f"{'View' if member.value.ndim == 1 else 'Matrix'}<{DTYPES[member.value.dtype.name]}>"


def _result_type(function: ir.Function, form: str) -> str:
    if isinstance(function.result, Tuple):
        return f"Array<double, {len(function.result.items)}>"
    return "bool" if form == "search" else "i64" if form == "best" and function.result != FLOAT else "double"


class _Entry(Writer):
    """Writes a function that the runner calls."""

    def __init__(self, unit: Unit, fixed: dict[Var, Expr], on_fault: str = "") -> None:
        super().__init__(unit, on_fault)
        self.fixed = fixed
        for place, variable in enumerate(fixed):
            self.provide(variable, f"p{place}")

    def statement(self, statement: Statement) -> list[str]:
        is_filled = isinstance(statement, ir.Assign) and statement.target in self.fixed
        return [] if is_filled else super().statement(statement)

    def result(self, value: Expr) -> str:
        if isinstance(value.kind, Tuple):
            items = (converted(item(value, place), FLOAT) for place in range(len(value.kind.items)))
            return f"Result{{{{{', '.join(map(self.value, items))}}}}}"
        return f"static_cast<Result>({self.value(value)})"

    def returning(self, value: Expr) -> list[str]:
        return [f"return {self.result(value)};"]


def _filling(unit: Unit, fixed: dict[Var, Expr]) -> list[str]:
    writer = _Entry(unit, fixed)
    lines = [f"{writer.name(variable)} = {writer.value(value)};" for variable, value in fixed.items()]
    return braced("FURROW_INLINE void fill_invariants()", lines) if lines else []


def _opening(function: ir.Function) -> list[Statement]:
    """Copies the members into the variables of their parameters."""
    given = enumerate(function.parameters[1:])
    return [ir.Assign(0, each, ir.Given(each.kind, place)) for place, each in given]


def _plain(unit: Unit, function: ir.Function, fixed: dict[Var, Expr]) -> list[str]:
    writer = _Entry(unit, fixed, "return {};")
    first = [] if unit.draws else [f"{writer.name(Var(INT, function.parameters[0].name))} = wrapped(index);"]
    body = first + writer.block(_opening(function) + function.body)
    head = f"FURROW_INLINE Result operator()({'Random& random' if unit.draws else 'u64 index'}) const"
    return braced(head, writer.declarations() + body)


class _Step(_Entry):
    """Writes one turn of the loop, whose own break and continue become jumps."""

    depth = 0

    def loop_body(self, body: list[Statement]) -> list[str]:
        self.depth += 1
        lines = self.block(body)
        self.depth -= 1
        return lines

    def statement(self, statement: Statement) -> list[str]:
        if self.depth == 0 and isinstance(statement, ir.Break | ir.Continue):
            return ["goto ended;" if isinstance(statement, ir.Break) else "goto turned;"]
        return super().statement(statement)

    def returning(self, value: Expr) -> list[str]:
        return [f"result = {self.result(value)};", "return true;"]


def _stepwise(unit: Unit, function: ir.Function, fixed: dict[Var, Expr], steps: Steps) -> list[str]:
    """The loop's test follows its body, so that no step is spent on the test alone."""
    start, step = _Entry(unit, fixed, "return state;"), _Step(unit, fixed, "return true;")
    loop, line = steps.loop, steps.loop.line
    opening = _opening(function) + steps.before
    carried = [each for each in steps.carried() if not isinstance(each.kind, Bodiless) and each not in fixed]
    condition: Expr
    entered: Expr
    if isinstance(loop, ir.For):
        opening.append(ir.Assign(line, loop.counter, loop.start))
        test: list[Statement] = [
            ir.Assign(line, loop.counter, ir.Op(INT, "int_add", (loop.counter, Const(INT, 1))))
        ]
        entered = condition = ir.Op(BOOL, "less", (loop.counter, loop.stop))
    else:
        test, condition = loop.test, loop.condition
        entered = condition
        opening += test
        if test:
            entered = flag = Var(BOOL, ".entered")
            opening.append(ir.Assign(line, flag, condition))
            carried.append(flag)
    fields: dict[str, str] = {}
    for variable in carried:
        # A CPU keeps states in vector registers only if all their numbers are equally wide.
        kind = "i64" if variable.kind == BOOL else unit.type_of(variable.kind)
        name = step.provide(variable, f"state.s{len(fields)}")
        start.provide(variable, name)
        fields[name.removeprefix("state.")] = kind
    starting = start.block(opening)
    stepping = ["if (fault.raised()) return true;"] * ir.can_fail(opening) + [
        f"if (!{step.value(entered)}) goto ended;",
        *step.block(loop.body),
        "turned:",
        *step.block(test),
        f"if ({step.value(condition)}) return false;",
        "ended:",
        *step.block(steps.after),
        "return true;",
    ]
    return [
        *braced("struct State", [f"{kind} {name};" for name, kind in fields.items()] or ["i64 none;"], ";"),
        *braced(
            "FURROW_INLINE State start(Random& random) const",
            ["State state{};", *start.declarations(), *starting, "return state;"],
        ),
        *braced(
            "FURROW_INLINE bool step(State& state, Random& random, Result& result) const",
            step.declarations() + stepping,
        ),
    ]
