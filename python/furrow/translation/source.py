"""Finds a function's source, and words the errors that point into it."""

import ast
import dis
import linecache
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FunctionType
from weakref import WeakKeyDictionary

from furrow.errors import InputError


class TranslationError(InputError):
    """The function uses something outside the subset of Python that furrow compiles."""

    def __init__(self, file: str, line: int, message: str, text: str = "") -> None:
        super().__init__(file, line, message, text)
        self.file = file
        self.line = line

    def __str__(self) -> str:
        file, line, message, text = self.args
        return f"{file} line {line}: {message}" + (f"\n    {text.strip()}" if text.strip() else "")


@dataclass(frozen=True)
class Source:
    file: str
    lines: tuple[str, ...]
    """Of the whole file or cell."""
    tree: ast.FunctionDef

    @property
    def text(self) -> str:
        return textwrap.dedent("".join(self.lines[_first_line(self.tree) - 1 : self.tree.end_lineno]))


_known: WeakKeyDictionary[FunctionType, tuple[CodeType, Source]] = WeakKeyDictionary()


def remember(function: object) -> None:
    """Reads the source now, before its file can change. Translating reports whatever is wrong with it."""
    if isinstance(function, FunctionType):
        with suppress(TranslationError):
            source_of(function)


def source_of(function: FunctionType) -> Source:
    # IPython's autoreload gives a function new code in place.
    if function not in _known or _known[function][0] is not function.__code__:
        _known[function] = function.__code__, _read(function)
    return _known[function][1]


def _read(function: FunctionType) -> Source:
    code = function.__code__
    file, line, name = code.co_filename, code.co_firstlineno, code.co_name
    if name == "<lambda>":
        raise TranslationError(file, line, "a lambda cannot be compiled; write it with def")
    for afresh in False, True:
        if afresh:
            linecache.checkcache(file)
        lines = tuple(linecache.getlines(file, function.__globals__))
        for node, compiled in _definitions("".join(lines)).get((name, line), []):
            if _outline(compiled) != _outline(code):
                continue
            if isinstance(node, ast.AsyncFunctionDef):
                raise TranslationError(
                    file, node.lineno, "an async function cannot be compiled; write a plain def"
                )
            return Source(file, lines, node)
    if lines:
        problem = f"the file has changed since {name} was defined; import it again, or restart Python"
    else:
        problem = (
            f"Python has kept no source for {name}, as happens with `python -c`, exec, the plain prompt and "
            "cell magics; define it in a file or in an ordinary notebook cell"
        )
    raise TranslationError(file, line, problem)


_Definition = ast.FunctionDef | ast.AsyncFunctionDef


@lru_cache(maxsize=16)
def _definitions(text: str) -> dict[tuple[str, int], list[tuple[_Definition, CodeType]]]:
    """The functions of a file, by name and first line."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text)
            module = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError):
        return {}
    nodes = {(node.name, _first_line(node)): node for node in ast.walk(tree) if isinstance(node, _Definition)}
    found: dict[tuple[str, int], list[tuple[_Definition, CodeType]]] = {}
    for code in _codes_within(module):
        if (key := (code.co_name, code.co_firstlineno)) in nodes:
            found.setdefault(key, []).append((nodes[key], code))
    return found


def _first_line(node: _Definition) -> int:
    return min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])


def _codes_within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes_within(constant)


def _outline(code: CodeType) -> list[object]:
    """What an edit would change. The bytes will not do: a notebook compiles a statement at a time, which
    changes how a module's functions are called, and pytest rewrites every assert."""
    if "@pytest_ar" in code.co_names or "AssertionError" in code.co_names:
        return []
    outline: list[object] = []
    for step in dis.get_instructions(code):
        if "ASSERTION_ERROR" in step.opname or step.argval is AssertionError:
            return []
        if step.opcode in dis.hasconst:
            outline.append(step.argval if isinstance(step.argval, int | str) else _spelling(step.argval))
        elif step.opname.startswith(("BINARY", "INPLACE", "UNARY", "COMPARE")):
            outline.append((step.opname, step.argval))
        elif step.opname.startswith(("LOAD", "STORE")):
            outline.append(step.argval)
    return outline


def _spelling(constant: object) -> str:
    return repr(constant) if isinstance(constant, float | tuple) else ""
