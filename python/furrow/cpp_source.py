"""Reads the signature of the last function in a C++ text. The compiler checks all else."""

from __future__ import annotations

import re
from dataclasses import dataclass

from furrow.errors import CompileError

TOKEN = re.compile(
    r"""(?P<blank>\s+ | //(?:\\\n|[^\n])* | /\*.*?\*/)
      | (?P<directive>\#(?:\\\n|/\*.*?\*/|(?!//)[^\n])*)
      | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
      | \.?\d(?:[eEpP][-+]|[\w.'])* | \w+
      | :: | <=> | <<= | >>= | ->\*? | \+\+ | -- | << | >> | && | \|\| | [-+*/%&|^<>=!]= | .""",
    re.VERBOSE | re.DOTALL,
)
DECORATIONS = {"const", "inline", "static", "constexpr", "FURROW_INLINE", "furrow", "std", "::", "&"}


@dataclass(frozen=True)
class Token:
    text: str
    line: int


@dataclass(frozen=True)
class Declared:
    name: str
    type: str
    """Without const, & and namespaces: View<double>."""
    is_reference: bool
    line: int


@dataclass(frozen=True)
class Signature:
    function: Declared
    parameters: list[Declared]


class SourceError(CompileError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def tokens_of(source: str) -> list[Token]:
    tokens, line = [], 1
    for found in TOKEN.finditer(source):
        if found["directive"] and re.match(r"#\s*(include|import|embed)", re.sub(r"/\*.*?\*/", "", found[0])):
            raise SourceError(line, "a kernel includes nothing: it has furrow's types and math already")
        if not found["blank"]:
            tokens.append(Token(found[0], line))
        line += found[0].count("\n")
    return tokens


def declared_by(tokens: list[Token]) -> Declared:
    if len(tokens) < 2 or not tokens[-1].text.isidentifier() or "=" in (token.text for token in tokens):
        raise SourceError(tokens[0].line, "write a type and a name, with no default, such as `double rate`")
    words = " ".join(token.text for token in tokens[:-1] if token.text not in DECORATIONS)
    is_reference = any(token.text == "&" for token in tokens)
    return Declared(tokens[-1].text, re.sub(r" ?([<>,*]) ?", r"\1", words), is_reference, tokens[-1].line)


def last_head(tokens: list[Token]) -> list[Token]:
    """What stands before the last body that is outside all braces."""
    head: list[Token] = []
    start = depth = 0
    for place, token in enumerate(tokens):
        if token.text == "{" and depth == 0 and place > 0 and tokens[place - 1].text == ")":
            head = tokens[start:place]
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0 and (token.text in (";", "}") or token.text.startswith("#")):
            start = place + 1
    return head


def signature_of(tokens: list[Token]) -> Signature:
    head = last_head(tokens)
    opening = next((place for place, token in enumerate(head) if token.text == "("), 0)
    if opening == 0:
        raise SourceError(1, "there is no function here, such as `double f(Random& random) { ... }`")
    groups: list[list[Token]] = [[]]
    depth = 0
    for token in head[opening + 1 : -1]:
        depth += {"<": 1, ">": -1, ">>": -2}.get(token.text, 0)
        if token.text == "," and depth == 0:
            groups.append([])
        else:
            groups[-1].append(token)
    return Signature(declared_by(head[:opening]), [declared_by(group) for group in groups if group])
