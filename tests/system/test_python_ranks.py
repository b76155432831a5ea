"""Scripts under a real mpirun, with mpi4py and without."""

import signal
from pathlib import Path

import pytest
from harness import answer, await_progress, compute, kill, summary
from python_package import run_python, script, start_python

PI = "furrow.pi(samples=1e6, cpu=True, cpu_threads=1"


def test_every_rank_gets_each_run_and_each_error():
    source = f"""
        import pathlib, furrow
        first = {PI}, out="first")
        try:
            furrow.pi(samples=-1)
        except furrow.InputError as error:
            refusal = error
        begun = furrow.pi(samples=3e7, cpu=True, cpu_threads=1, time_limit=0.001, out="begun")
        parts = [furrow.resume(part, cpu=True, cpu_threads=1) for part in begun.split(2, out="parts")]
        whole = furrow.merge(begun, parts, out="whole")
        seen = first.files["results.csv"] + whole.files["results.csv"] + str(refusal)[:9].encode()
        pathlib.Path(f"rank-{{furrow.rank()}}").write_bytes(seen)
        """
    run_python(script(source), ranks=3)
    alone = [answer(compute(f"pi --cpu --samples {samples}"))[0] for samples in ("1e6", "3e7")]
    assert [Path(f"rank-{rank}").read_bytes() for rank in range(3)] == [b"".join(alone) + b"`samples`"] * 3
    assert summary("first")["run"]["ranks"] == 3


@pytest.mark.parametrize("imported", ["before", "after"])
def test_mpi4py_shares_the_ranks_and_lends_a_communicator(imported):
    pytest.importorskip("mpi4py")
    source = f"""
        {"from mpi4py import MPI" if imported == "before" else ""}
        import furrow
        both = {PI}, out="both")
        from mpi4py import MPI
        own = {PI}, seed=MPI.COMM_WORLD.rank, communicator=MPI.COMM_SELF)
        sizes = MPI.COMM_WORLD.gather([run.summary["run"]["ranks"] for run in (both, own)])
        if furrow.rank() == 0:
            print(sizes)
        """
    assert run_python(script(source), ranks=2).out == "[[2, 1], [2, 1]]\n"


@pytest.mark.parametrize(
    ("before", "leaving", "after", "said"),
    [
        (f"{PI})", "raise LookupError('lost')", f"{PI})", "LookupError: lost"),
        (f"{PI})", "raise SystemExit", f"{PI})", "rank 1 has ended without making this call"),
        ("from mpi4py import MPI", "raise LookupError('lost')", f"{PI})", "LookupError: lost"),
        (f"from mpi4py import MPI; {PI})", "raise LookupError('lost')", "MPI.COMM_WORLD.barrier()", "lost"),
    ],
    ids=["fails", "exits", "fails before any call", "fails while the other waits elsewhere"],
)
def test_a_rank_that_leaves_does_not_hang_the_rest(before, leaving, after, said):
    if "mpi4py" in before:
        pytest.importorskip("mpi4py")
    source = f"import furrow\n{before}\nif furrow.rank() == 1:\n    {leaving}\n{after}\nprint('went on')"
    ended = start_python(script(source), ranks=2).wait(timeout=100)
    assert ended.code != 0 and said in ended.log and "went on" not in ended.out


def test_a_signal_to_one_rank_saves_and_stops_them_all():
    source = """
        import pathlib, furrow
        try:
            furrow.pi(samples=2**50, cpu=True, cpu_threads=1, checkpoint_every=0.05, out="run")
        except furrow.Stopped as stop:
            pathlib.Path(f"rank-{furrow.rank()}").write_text(stop.run.status)
            raise
        """
    started = start_python(script(source), ranks=2)
    await_progress("run")
    kill(started.ranks()[1:], signal.SIGUSR1)
    started.wait(75)
    assert [Path(f"rank-{rank}").read_text() for rank in range(2)] == ["stopped"] * 2
