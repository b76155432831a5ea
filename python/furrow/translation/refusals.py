"""What to write in place of each construct that is outside the subset."""

import ast

_LOOP = "make a local array, [0.0] * n, and fill it in a for loop"
_TEXT = "a kernel works with numbers; text can only be a dict's key, or go to print"
_ADVICE: dict[str, tuple[str, str]] = {
    "Assert": ("assert", "return a flag among the results, or check the parameters before the run"),
    "Raise": ("raise", "return a flag among the results, or check the parameters before the run"),
    "Try": ("try", "test for the case with if"),
    "TryStar": ("try", "test for the case with if"),
    "With": ("with", "do that outside the function"),
    "Match": ("match", "write if and elif"),
    "Delete": ("del", "leave it out"),
    "Global": ("global", "samples run at once and in any order, so return the value, or use a collector"),
    "Nonlocal": ("nonlocal", "samples run at once and in any order, so return the value, or use a collector"),
    "Import": (
        "an import inside the function",
        "move it to the top of the module (for pdb, call breakpoint())",
    ),
    "ImportFrom": ("an import inside the function", "move it to the top of the module"),
    "FunctionDef": ("a def inside the function", "move it outside, and pass it what it needs"),
    "AsyncFunctionDef": ("an async function", "write a plain def, outside the function"),
    "ClassDef": ("a class", "use tuples and helper functions"),
    "Lambda": ("a lambda", "write a def outside the function"),
    "NamedExpr": (":=", "assign on a line of its own"),
    "ListComp": ("a comprehension", _LOOP),
    "SetComp": ("a comprehension", _LOOP),
    "DictComp": ("a comprehension", 'write the dict out, as {"name": value}'),
    "GeneratorExp": ("a generator expression", "write a for loop"),
    "Set": ("a set", "use a tuple, or the bits of an integer"),
    "Yield": ("yield", "return the results, or add them to a collector"),
    "YieldFrom": ("yield", "return the results, or add them to a collector"),
    "Starred": ("* unpacking", "name each value"),
    "Slice": ("a slice", "loop over the indices, or copy a whole array with .copy()"),
    "JoinedStr": ("an f-string", _TEXT),
    "Is": ("is", "compare with =="),
    "IsNot": ("is not", "compare with !="),
    "str": ("a string", _TEXT),
    "bytes": ("a bytes literal", "use a tuple of integers"),
    "complex": ("a complex number", "keep its real and imaginary parts in two floats"),
    "NoneType": ("None", "use a number that cannot occur, such as -1 or math.nan"),
}


def refusal_of(node: ast.AST) -> str:
    name = type(node.value if isinstance(node, ast.Constant) else node).__name__
    what, advice = _ADVICE.get(name, (f"this {name}", "write it with numbers, if, while and for"))
    return f"{what} cannot be compiled; {advice}"
