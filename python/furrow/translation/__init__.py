"""Translates a typed subset of Python to C++, and runs it in the interpreter to the same bits.

statements.py and expressions.py turn a function's source into the typed form of ir.py. From that, functor.py
writes the C++ and interpreter.py the Python.
"""

from .ir import Fault
from .members import Collector, Member, Swept
from .source import TranslationError, remember
from .translation import Translation, translate

__all__ = [
    "Collector",
    "Fault",
    "Member",
    "Swept",
    "Translation",
    "TranslationError",
    "remember",
    "translate",
]
