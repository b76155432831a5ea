"""The manual's examples work as they are written."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from building import shell
from harness import BIN, ROOT, has_cuda, summary

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    """Each fenced block's language, the word after that, and its text."""
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```sh" in page.read_text()], ids=lambda page: page.name
)
def test_the_commands_of_a_page_run_in_their_order(page, prefix):
    env = os.environ | {
        "PATH": f"{BIN}:{os.environ['PATH']}",
        "PREFIX": str(prefix),
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }
    for language, word, text in blocks(page):
        if language == "csv":
            Path(word).write_text(text)
        for line in text.splitlines() if language == "sh" and (word != "cuda" or has_cuda()) else []:
            ended = subprocess.run(["bash", "-c", line], env=env, capture_output=True, text=True, check=False)
            assert ended.returncode in ((0, 75) if "--time-limit" in line else (0,)), (line, ended.stderr)


def test_the_tutorials_code_is_the_examples():
    shown = {
        word: text for _, word, text in blocks(ROOT / "docs" / "tutorial.md") if word.startswith("examples/")
    }
    assert len(shown) == 5 and shown == {name: (ROOT / name).read_text() for name in shown}


def test_every_link_leads_to_a_page():
    for page in PAGES:
        prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
        for target in re.findall(r"\]\(([^)#]+)", prose):
            assert (page.parent / target).exists(), (page, target)


def test_the_readmes_first_command_prices_the_generated_book():
    assert "price: complete" in shell(ROOT / "scripts" / "run")
    [directory] = Path("runs").iterdir()
    assert summary(directory)["result"]["options"] == 1000
