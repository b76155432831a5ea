"""The manual's examples work as they are written.

A fenced block's first line says what is done with it:

    sh                     Each line must exit 0, or 75 with --time-limit, or as its `# exit N` says.
    sh cuda, sh slow       The same, in a build with CUDA, or with SLOW=1.
    csv FILE, cpp FILE     Is written, for the commands that follow. So is python FILE.
    python                 Runs with the page's others, in test_python_docs.py.
    text FILE              Is what the commands so far have left in that file.
    cpp examples/FILE      Is that file of the checkout.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from building import shell
from harness import BIN, ROOT, has_cuda, summary
from manual import blocks

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(page):
    """The file that each leads to, and its anchor."""
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose(page)):
        yield ((page.parent / target).resolve() if target else page), anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def allowed_exit_codes(line):
    if stated := re.search(r"# exit (\d+)$", line):
        return {int(stated[1])}
    return {0, 75} if "--time-limit" in line else {0}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```sh" in page.read_text()], ids=lambda page: page.name
)
def test_the_commands_of_a_page_run_in_their_order(page, prefix):
    if any(language == "python" and word for language, word, _ in blocks(page)):
        import python_package  # noqa: F401
    env = os.environ | {
        "PATH": f"{BIN}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PREFIX": str(prefix),
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }
    for language, word, text in blocks(page):
        if word == "slow" and not os.environ.get("SLOW"):
            pytest.skip("builds further programs; set SLOW=1")
        if language == "sh" and (word != "cuda" or has_cuda()):
            for line in text.splitlines():
                ended = subprocess.run(
                    ["bash", "-c", line], env=env, capture_output=True, text=True, check=False
                )
                assert ended.returncode in allowed_exit_codes(line), (line, ended.stdout, ended.stderr)
        elif language == "text" and word:
            assert Path(word).read_text() == text
        elif language in ("csv", "cpp", "python") and word and not word.startswith("examples/"):
            Path(word).write_text(text)


def test_the_manuals_code_is_the_examples():
    shown = {word: text for page in PAGES for _, word, text in blocks(page) if word.startswith("examples/")}
    assert shown == {name: (ROOT / name).read_text() for name in shown}
    for example in ("slab", "collatz", "primes", "in_process"):
        sources = {str(path.relative_to(ROOT)) for path in ROOT.glob(f"examples/{example}/*pp")}
        assert sources and sources <= set(shown)


def test_the_code_on_the_page_of_the_forms_is_the_benchmarks():
    sources = "".join("".join(path.read_text().split()) for path in ROOT.glob("benchmarks/forms/*pp"))
    excerpts = ["".join(text.split()) for _, _, text in blocks(ROOT / "docs" / "forms.md")]
    assert excerpts and all(excerpt in sources for excerpt in excerpts)


def test_every_link_leads_to_a_page_and_a_heading():
    for page in PAGES:
        for target, anchor in links(page):
            assert target.exists(), (page, target)
            assert not anchor or anchor in anchors(target), (page, target, anchor)


def test_the_readme_leads_to_every_page():
    assert {target for target, _ in links(PAGES[0])} >= set(PAGES[1:])


def test_the_readmes_first_command_prices_the_generated_book():
    assert "price: complete" in shell(ROOT / "scripts" / "run")
    [directory] = Path("runs").iterdir()
    assert summary(directory)["result"]["options"] == 1000
