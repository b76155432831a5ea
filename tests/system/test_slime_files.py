"""A player's notes and maps, in the forms in which they are typed and saved."""

from pathlib import Path

import pytest
from harness import compute, refusal, summary

CLEAN = "x,z,slime\n-50,23,1\n4,-55,1\n0,7,1\n"


def job_of(text, *options, encoding="utf-8", option="--observations"):
    Path("file.txt").write_bytes(text.encode(encoding))
    return summary(compute("slime --cpu --count 1", option, "file.txt", *options))["job"]


def test_notes_in_any_form_are_the_same_job():
    clean = job_of(CLEAN)
    for text in [
        "-50,23\n4,-55\n0,7",
        "\ufeff-50, 23\r\n\r\n4, -55\r\n0, 7\r\n",
        "My base\n# x z\n  -50   23\n# by the lake\n4\t-55\n0 +7\n",
        "(\u221250, 23),\r(4, \u221255),\r[0, 7]",
        "-50;23;yes\n4;-55;1\n0;7;TRUE\n;;\n",
        '"-50","23"\n"4","-5.5E+01"\n"0","7"',
        "x: -50, z: 23\nX=4 Z=-55\n0,7 # by the lake\n",
        "x,z,notes\n-50,23,cave\n4,-55,\n0,7,north of base\n",
        "Chunk X,Chunk Z\n-50,23\n4,-55\n0,7\n",
        "X,Z\n-50,23\n4,-55\n0,7\n",
        "z,y,x\n23,64,-50\n-55,12,4\n7,30,0\n",
        "2 days of notes\n#,z,x,slime\n1,23,-50,1\n2,-55,4,1\n3,7,0,1\n",
    ]:
        assert job_of(text) == clean, text


def test_a_list_of_slime_chunks_takes_a_chunk_that_is_not():
    assert job_of("-50,23\n4,-55\n0,7\n9,9,no\n") == job_of(CLEAN + "9,9,0\n")


def test_a_list_may_be_in_blocks():
    assert job_of("-799.5 380\n67 -877.25\n0.5 112\n", "--blocks")["inputs"] == job_of(CLEAN)["inputs"]


def test_a_file_may_show_that_it_is_in_blocks():
    places = [(-799.5, 380), (67, -877.25), (0.5, 112)]
    for header, line in [
        ("Block X,Block Z\n", "{},{}"),
        ("", "XYZ: {:.3f} / 30.00000 / {:.3f}  # cave"),
        ("", "/execute in minecraft:overworld run tp @s {:.2f} 30.00 {:.2f} 12.0 3.0"),
        ("", "x: {}, y: 30, z: {}"),
    ]:
        text = header + "\n".join(line.format(*place) for place in places)
        assert job_of(text)["inputs"] == job_of(text, "--blocks")["inputs"] == job_of(CLEAN)["inputs"], text
    Path("notes.txt").write_text("Chunk X,Chunk Z\n1,2\n")
    assert "leave out --blocks" in refusal("slime --observations notes.txt --blocks")


def test_checking_notes_against_one_world_projects_no_larger_search():
    Path("notes.txt").write_text(CLEAN)
    assert "projection" not in summary(compute("slime --cpu --world-seed 1 --observations notes.txt"))["run"]


def test_files_in_another_encoding_are_read_with_the_option_that_the_refusal_names():
    for option, text in (("--observations", "-50,23\n4,-55\n"), ("--pattern-file", "S.\nSS\n")):
        assert job_of(text, "--encoding utf-16", encoding="utf-16", option=option) == job_of(
            text, option=option
        )
        Path("file.txt").write_text(text, encoding="utf-16")
        assert "--encoding" in refusal("slime", option, "file.txt")


def test_a_decimal_mark_that_the_notes_do_not_show_can_be_given():
    text = "x;z;slime\n1.600;32;1\n"
    assert job_of(text, "--blocks --decimal-mark comma")["inputs"] == job_of("100,2")["inputs"]
    assert job_of(text, "--blocks --decimal-mark point")["inputs"] == job_of("0,2")["inputs"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("100 64 -200\n", "such as x,y,z"),
        ("1,2\n3\n", 'line 2: cannot read "3"'),
        ("1o,2\n3,4\n", 'line 1: cannot read "1o,2"'),
        ("1,2\r\n\r\nNot slime:\r\n3,4\r\n", 'line 3: cannot read "Not slime:"'),
        ("1,2,0\n3,4\n", 'line 2: cannot read "3,4"'),
        ("n/a,2\n3,4\n", "line 1: cannot read"),
        ("#DIV/0!,2\n3,4\n", "line 1: cannot read"),
        ("(50),23\n", "line 1: cannot read"),
        ('"1,470",0\n', "line 1: cannot read"),
        ("1 470;0\n", "line 1: cannot read"),
        ("1.000;0\n", "line 1: cannot read"),
        ("zpos,xpos\n1,2\n", "missing column x"),
        ("12,5;30,2\n", "line 1: cannot read"),
        ("1,2\n1,2,no\n", 'line 2, slime: "no" contradicts line 1'),
        ("1,2\n3,4.5\n", 'line 2, z: "4.5" is not a whole chunk'),
        ("x,z,notes\n1,2,not slime\n", 'If "notes" says which chunks are slime'),
        ("1,2\n3,4 # no slimes here\n", "line 2: the comment may say"),
        ("XYZ: 1.5 / 30 / 2.5\n3,4\n", "if all are blocks, add --blocks"),
        ("/execute in minecraft:the_nether run tp @s 1.50 30.00 2.50 0.0 0.0\n", "line 1: cannot read"),
        ("x,z,found\n1,2,0\n", 'If "found" says which chunks are slime'),
    ],
)
def test_notes_that_could_be_misread_are_refused(text, cause):
    Path("notes.txt").write_bytes(text.encode())
    assert cause in refusal("slime --observations notes.txt")
