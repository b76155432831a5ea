"""The manual's Python works as it is written: the tutorial in a real notebook, and the rest as scripts."""

import re
import sys

import pytest
from harness import ROOT, await_progress, summary, units_done
from manual import blocks
from python_package import run_python, script

TUTORIAL = ROOT / "docs" / "tutorial.md"


def cells(page):
    return [text for language, word, text in blocks(page) if language == "python" and not word]


# test_python_install.py runs the README's.
@pytest.mark.parametrize(
    "page",
    [page for page in ROOT.glob("docs/**/*.md") if cells(page) and page != TUTORIAL],
    ids=lambda page: page.name,
)
def test_the_python_of_a_page_runs_in_its_order(page):
    assert run_python(script("\n".join(cells(page)))).out


class Notebook:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client

    def outputs(self):
        """Those of the cell that is running, as they come."""
        while True:
            message = self.client.get_iopub_msg(timeout=300)
            content = message["content"]
            if message["parent_header"].get("msg_type") != "execute_request":
                continue
            if content.get("execution_state") == "idle":
                return
            if "ename" in content:
                yield f"raised {content['ename']}: {content['evalue']}"
            elif "text" in content or "data" in content:
                yield content.get("text") or content["data"].get("text/html") or str(content["data"])

    def run(self, cell):
        self.client.execute(cell)
        shown = "".join(self.outputs())
        assert "raised" not in shown, shown
        return shown


@pytest.fixture
def notebook():
    pytest.importorskip("ipykernel")
    from jupyter_client import KernelManager

    manager = KernelManager(transport="ipc", ip="kernel")
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel()
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        yield Notebook(manager, client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_notebook_runs_the_tutorial_is_interrupted_and_goes_on(notebook):
    shown = "\n".join(notebook.run(cell) for cell in cells(TUTORIAL))
    assert "<td>transmitted</td>" in shown and "<td>77031</td>" in shown
    # On a busy machine a progress bar comes between the two.
    assert re.findall(r"(stopped|complete)\n", shown) == ["stopped", "complete"]
    # The exact answer is 0.5916.
    assert float(notebook.run("print(run.result['transmitted'])")) == pytest.approx(0.5916, abs=0.002)

    endless = (
        "slab.run(**thick | {'out': 'long'}, samples=2**45, cpu=True, cpu_threads=1, checkpoint_every=0.05)"
    )
    done = 0
    for attempt in (1, 2):
        notebook.client.execute(endless, stop_on_error=False)
        outputs = notebook.outputs()
        assert any("samples/s" in output or "widget" in output for output in outputs)
        await_progress("long")
        notebook.manager.interrupt_kernel()
        assert "raised KeyboardInterrupt" in "".join(outputs)
        assert summary("long")["status"] == "stopped" and summary("long")["run"]["attempt_count"] == attempt
        assert units_done("long") > done
        done = units_done("long")
