"""What a job needs of a function, whether it was written in Python or in C++."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from furrow.cache import digest


@dataclass(frozen=True)
class Member:
    """Of the functor. A kind is bool, int, float, array, histogram or quantiles; the last two may be
    weighted_."""

    name: str
    kind: str
    value: Any


@dataclass(frozen=True)
class Functor:
    form: str
    text: str
    """Defines furrow::python::Function, which has the members end to end, and then a Fault."""
    tokens: str
    """All that matters of that text: no comment is in it."""
    source: str
    """As the user wrote it."""
    members: Sequence[Member]
    names: Sequence[str]
    """Of a Monte Carlo function's values."""
    reword: Callable[[str], str]
    """Puts a compiler's complaint in the user's terms."""
    spare_words: int = 0
    """Of 8 bytes each, after the Fault, for the functor's own use."""
    signed_indices: bool = True
    integer_scores: bool = False
    faults: Sequence[str] = ()
    """The message of each code, from 1."""
    fault_types: Mapping[str, type[Exception]] = field(default_factory=dict)
    """By those messages."""

    @property
    def identity(self) -> int:
        """The text has no names, but they say which value goes where."""
        names = json.dumps([list(self.names), [member.name for member in self.members]])
        return int(digest(self.form, self.tokens, names)[:16], 16)
