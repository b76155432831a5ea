"""The list by which a user's program knows its sources: their tokens count, and their layout does not."""

import random
import re
import shutil
from pathlib import Path

import pytest
from building import shell
from harness import ROOT

MACROS = "the build's -D macros"


def generate(project, sources, compiler="c++", definitions="", build="build", **more):
    project, output = Path(project).absolute(), Path(build, "hash.cpp").absolute()
    settings = {
        "COMPILER": compiler,
        "OUTPUT": output,
        "BASE": project,
        "SOURCES": ";".join(sources),
        "INCLUDES": f"{ROOT / 'include'};{output.parent}",
        "DEFINITIONS": definitions,
    } | more
    shell("cmake", *(f"-D{k}={v}" for k, v in settings.items()), "-P", ROOT / "cmake" / "source_hash.cmake")
    return output.read_text()


def listed(text):
    return {name: digits for digits, name in re.findall(r'"([0-9a-f]{16}) (.*)\\n"', text)}


def hashes(texts):
    """Headers that nothing includes, so that no compiler objects to them."""
    names = [f"{number}.hpp" for number in range(len(texts))]
    for name, text in zip(names, texts, strict=True):
        Path(name).write_bytes(text.encode())
    Path("main.cpp").touch()
    found = listed(generate(".", ["main.cpp", *names]))
    return [found[name] for name in names]


def pairs_that_match(pairs):
    found = hashes([text for pair in pairs for text in pair])
    return [pair for pair, one, other in zip(pairs, found[::2], found[1::2], strict=True) if one == other]


def test_comments_and_layout_do_not_count():
    pairs = [
        ("", "// only a comment"),
        ("int a;", "\ufeff\r\n\tint  a ;\r\n\r\n"),
        ("a+b", "a /* it's \" \n // **/ + /*/ */ b // /*"),
        ("f(x[1], y);", "f (\n  x [ 1 ],\n  y\n);"),
        ("a; b;", "a; // goes on \\\n c;\n b;"),
        ("a; b;", "a; // a lone return ends a line\r b;"),
        ("long_name", "long_\\\nname"),
        ("n = 1'000; // one\n", "n = 1'000; // it's two\n"),
        ("c = '\"'; // one\n", "c = '\"'; // two\n"),
        ("c = '\\''; // one\n", "c = '\\''; // two\n"),
        ('s = "\\\\"; // one\n', 's = "\\\\"; // two\n'),
        ('s = R"(\\)"; // one\n', 's = R"(\\)"; // two\n'),
        ('s = R"x(a\n)")x" ;', 's=R"x(a\r\n)")x"; /* R"( */'),
        ('f("R",g(R"(a)")); // one', 'f("R", g(R"(a)")); // two'),
        ('/* R"(one */ a // R"(one\n b', "a b"),
        ("#define F(x) x + 1\nb", "/* c */ # define F( x ) /* \n */ x \\\n  + 1 // c\n\nb"),
        ("#if f(a)\n#endif", "#if f (a)\n\n  #endif  // f\n"),
        ("a;", "/*" + " * line\n" * 5000 + "*/ a;"),
    ]
    assert pairs_that_match(pairs) == pairs


def test_any_edit_of_a_token_or_a_directive_counts():
    pairs = [
        ("int a", "inta"),
        ("a/**/b", "ab"),
        ("a + ++b", "a++ + b"),
        ("a & &b", "a && b"),
        ("x[1]; y", "x[1]; z"),
        ("f(a;b)", "f(a b)"),
        ("größe", "grüße"),
        ('"a b"', '"a  b"'),
        ('"a" "b"', '"a;b"'),
        ('"f(;"', '"f (;"'),
        ('"http://one"', '"http://two"'),
        ('"/* one */"', '"/* two */"'),
        ('"\\" // one"', '"\\" // two"'),
        ("' '", "'\t'"),
        ("L'a'", "L 'a'"),
        ("1'0 + '\"' + \"// one\"", "1'0 + '\"' + \"// two\""),
        ("u8'a' + '\"' + \"// one\"", "u8'a' + '\"' + \"// two\""),
        ('R"(" // one)"', 'R"(" // two)"'),
        ('u8R"x()" /* one */ )x"', 'u8R"x()" /* two */ )x"'),
        ('R"(a\n b)"', 'R"(a\nb)"'),
        ('R"(a\\\nb)"', 'R"(ab)"'),
        ('ERROR"(" + a; b = ")"', 'ERROR"(" + c; b = ")"'),
        ("#define F(x) x", "#define F (x) x"),
        ("#define A 1\n+ 2", "#define A 1 + 2"),
        ("#define A 1\n#define B", "#define A 1 \\\n#define B"),
        ("#error don't\na = 1; // '", "#error don't\na = 2; // '"),
        ("a /* \0 */ = 1", "a /* \0 */ = 2"),
        ('"\x01"', '";"'),
    ]
    assert pairs_that_match(pairs) == []


def test_random_programs_hash_alike_just_if_their_tokens_are():
    plain = "a b1 é 1'000 0x1p-3 .5e+2 ( ) [ ] { } ; , + ++ - -> < << = == / * ::"
    quoted = r""" "" "//" "/*" "a;[" "\"" "\\" 'a' '"' '\'' '\\' u8"x" R"(")" R"x()"//)x" LR"(\)" "R" """
    tokens = plain.split() + quoted.split()
    gaps = [" ", "\t", "\n", "\r\n", " \\\n", " /* ' */", ' /** R"( \n // */', ' // " /* ;[\n', " //\\\n a\n"]
    chance = random.Random(1)

    def written(program):
        return "".join(token + "".join(chance.choices(gaps, k=chance.randint(1, 2))) for token in program)

    programs = [chance.choices(tokens, k=12) for _ in range(40)]
    for program in programs[:40]:
        place = chance.randrange(12)
        other = chance.choice([token for token in tokens if token != program[place]])
        programs.append([*program[:place], other, *program[place + 1 :]])
    found = hashes([written(program) for program in programs * 2])
    assert found[:80] == found[80:] and len(set(found)) == 80


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_list_names_each_file_once_wherever_it_is_built(compiler):
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    files = {
        "main.cpp": '#include <made.hpp>\n#include "sub/a b.hpp"\n#include "é.inc"\n',
        "sub/a b.hpp": '#include "../é.inc"\n',
        "é.inc": "int a;\n",
        "table.txt": "1 2\n",
    }
    for project, build in (("one", "one/build"), ("other place/two", "elsewhere")):
        for path, text in [*((Path(project, k), v) for k, v in files.items()), (Path(build, "made.hpp"), "")]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    sources = ["main.cpp", "table.txt"]
    first = listed(generate("one", sources, definitions="A=1", build="one/build"))
    assert list(first) == ["main.cpp", "table.txt", "made.hpp", "sub/a b.hpp", "é.inc", MACROS]

    def changed(definitions):
        other = listed(generate("other place/two", sources, compiler, definitions, "elsewhere"))
        assert list(other) == list(first)
        return [name for name in first if first[name] != other[name]]

    Path("other place/two/é.inc").write_text("int a;  // a comment\n")
    assert changed("A=1;FURROW_WITH_CUDA") == []
    Path("other place/two/é.inc").write_text("int b;\n")
    Path("other place/two/table.txt").write_text("1\n2\n")
    assert changed("A=2") == ["table.txt", "é.inc", MACROS]


@pytest.mark.parametrize(
    ("example", "released"), [("slab", "391990d540590c7c"), ("collatz", "35bf2a6f050ca985")]
)
def test_an_example_has_the_hash_that_its_runs_of_format_1_know(example, released):
    assert f"source_hash = 0x{released};" in generate(ROOT / "examples" / example, ["main.cpp"])


def test_headers_that_flags_or_precompiling_bring_in_are_listed():
    here = Path.cwd()
    Path("elsewhere").mkdir()
    for name in ("forced.h", "precompiled.h", "nested.h", "elsewhere/found.h"):
        Path(name).write_text('#include "nested.h"\n' if name == "precompiled.h" else f"// {name}\n")
    Path("main.cpp").write_text("#include <found.h>\n")
    flags = f"-O2 -include {here}/forced.h -I{here}/elsewhere -Wall"
    found = listed(generate(".", ["main.cpp"], FLAGS=flags, PRECOMPILED=f"{here}/precompiled.h;<vector>"))
    assert found.keys() == {"main.cpp", "forced.h", "precompiled.h", "nested.h", "elsewhere/found.h", MACROS}
