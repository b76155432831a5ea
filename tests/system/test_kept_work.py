"""What --fresh keeps, what a finished run is safe from, and files that are not furrow's."""

import json
import re
import shutil
from pathlib import Path

import pytest
from harness import (
    DATA,
    FAULTS,
    PROBE,
    answer,
    compute,
    files_in,
    probe_results,
    refusal,
    run,
    status,
    stop_midway,
    summary,
    units_done,
)

PI = "pi --cpu --samples 1e4"
LONG = "pi --cpu --cpu-threads 1 --samples 1e12"
CHECK = "rngtest --cpu --engine furrow --dis uniform-double --size 1e4"
SCAN = "slime --cpu --cpu-threads 1 --method scan -n 2 --count 4e8 --max-results 10"


def kept_runs(directory="run"):
    return sorted(path.name for path in Path(directory).glob("furrow-previous*"))


def test_fresh_keeps_every_earlier_run_and_the_last_as_furrow_previous():
    run(PI, "--out run")
    finished = answer("run")
    stop_midway(LONG, "--fresh", out="run")
    stopped = units_done("run")
    run(PI, "--seed 2 --out run --fresh")
    assert kept_runs() == ["furrow-previous", "furrow-previous-1"]
    assert (answer("run/furrow-previous-1"), units_done("run/furrow-previous")) == (finished, stopped)


def test_a_health_check_replaces_its_own_last_run_and_no_other():
    run(PI, "--out run")
    finished = answer("run")
    run(CHECK, "--out run --fresh")
    for _ in range(3):
        run(CHECK, "--out run")
    assert kept_runs() == ["furrow-previous", "furrow-previous-1"]
    assert answer("run/furrow-previous-1") == finished
    assert summary("run/furrow-previous")["job"]["name"] == "rngtest"


def test_fresh_leaves_a_users_own_furrow_previous_alone():
    run(PI, "--out run")
    finished = answer("run")
    Path("run/furrow-previous").mkdir()
    Path("run/furrow-previous/results.csv").write_text("mine")
    run(PI, "--out run --fresh")
    assert files_in("run/furrow-previous").keys() == {"results.csv"}
    assert answer("run/furrow-previous-1") == finished


def test_a_kill_at_each_step_of_fresh_loses_no_run():
    book = ["price --cpu --paths 100 --book", DATA / "book_european.csv"]
    run(PI, "--out begun")
    run(*book, "--out begun --fresh")
    wanted = {answer("begun"), answer("begun/furrow-previous")}
    directory = Path("run").absolute()
    for step in range(1, 6):
        shutil.rmtree(directory, ignore_errors=True)
        shutil.copytree("begun", directory)
        env = {"LD_PRELOAD": FAULTS, "FAULT": "crash", "FAULT_AT": step, "FAULT_DIRECTORY": directory}
        run(PI, "--seed 3 --fresh --out", directory, env=env, expect=-9)
        run(PI, "--seed 3 --fresh --out", directory)
        assert wanted <= {answer(path.parent) for path in directory.glob("furrow-previous*/results.csv")}


@pytest.mark.parametrize("job", [PI, SCAN, f"{PI} --shard 0/2"], ids=["pi", "scan", "shard"])
def test_a_finished_run_is_only_read(job):
    first = run(job, "--out run")
    directory = next(Path("run").rglob("summary.json")).parent
    assert run(job, "--out run").out.splitlines()[1:] == first.out.splitlines()[1:]
    with next(directory.glob("results*.csv")).open("a") as results:
        results.write('my own remark, "unfinished\n')
    before = files_in("run")
    run(job, "--out run", ranks=2)
    assert json.loads(run("resume", directory, "--json").out)["run"]["reused"]
    run("status", directory)
    assert files_in("run") == before

    run("report", directory)
    changed = [name for name, file in files_in("run").items() if file != before[name]]
    assert [Path(name).name for name in changed] == ["report.html"]


def test_merging_again_only_reads_the_merged_run():
    for shard in (0, 1):
        run(PI, f"--shard {shard}/2 --out run")
    run("merge run --out run")
    whole = answer("run")
    Path("run/results.csv").write_text("edited")
    before = files_in("run")
    run("merge run --out run")
    assert files_in("run") == before
    Path("run/results.csv").unlink()
    run("merge run --out run")
    assert answer("run") == whole


def test_results_that_were_deleted_come_back_alone():
    whole = (compute(SCAN) / "results.csv").read_bytes()
    Path("run-0/results.csv").unlink()
    Path("run-0/seeds.txt").write_text("edited")
    before = files_in("run-0")
    run("resume run-0")
    after = files_in("run-0")
    assert (after.pop("results.csv")[0], after) == (whole, before)


def test_edits_to_a_stopped_runs_input_and_options_are_kept_and_not_obeyed():
    job = ["price --cpu --paths 1e6 --book", DATA / "book_european.csv"]
    stop_midway(*job, out="run")
    Path("run/furrow-inputs/book.csv").write_text("mine")
    Path("run/job.json").write_text('{"paths": 5}')
    assert "job.json has been edited" in run(*job, "--out run").log
    assert answer("run") == answer(compute(*job))
    assert Path("run/furrow-inputs/book.csv-1").read_text() == "mine"
    assert Path("run/job.json").read_text() == '{"paths": 5}'


def test_a_run_that_has_lost_its_input_shows_its_result_or_the_way_on():
    job = ["price --cpu --paths 1e6 --book", DATA / "book_european.csv"]
    stop_midway(*job, out="run")
    shutil.rmtree("run/furrow-inputs")
    assert "own command line" in refusal("resume run")
    run(*job, "--out run")
    shutil.rmtree("run/furrow-inputs")
    assert "price: complete" in run("resume run").out


@pytest.mark.parametrize("name", ["results.csv", "seeds.txt"])
def test_a_users_file_in_a_stopped_run_is_refused_and_kept(name):
    stop_midway(SCAN, out="run")
    Path("run", name).write_text("mine")
    assert f"{name} that is not furrow's" in refusal("resume run")
    assert Path("run", name).read_text() == "mine"


def test_a_resume_file_replaces_only_an_empty_file_or_its_own_kind():
    Path("notes.txt").write_text("mine")
    for name in ("notes.txt", ".", "/dev/null"):
        assert "is not furrow's" in refusal(PI, "--out run --resume-file", name)
    assert Path("notes.txt").read_text() == "mine" and not Path("run").exists()
    Path("arguments").touch()
    for directory in ("run", "other", "run"):
        run(PI, "--resume-file arguments --out", directory)
        assert Path("arguments").read_text().split("\0")[:2] == ["resume", str(Path(directory).absolute())]


def test_a_jobs_own_files_are_marked_partial_until_it_is_whole():
    def listed(directory):
        return [path.name for path in Path(directory).glob("seeds*")]

    stop_midway(SCAN, out="run")
    run(SCAN, "--shard 0/2 --out parts")
    assert listed("run") == listed("parts/shard-0-of-2") == ["seeds.partial.txt"]
    run("resume run")
    assert listed("run") == ["seeds.txt"]


def test_a_shard_that_fails_its_check_says_so():
    Path("words.bin").write_bytes(bytes(range(256)) * 8000)
    ended = run("rngtest --cpu --input words.bin --shard 0/2 --out parts", expect=1)
    assert "the check has failed" in ended.log
    assert status("parts")["shards"][0]["result"]["verdict"] == "fail"
    assert "fail" in run("status parts").out


def test_new_shards_beside_an_old_merge_are_named_and_can_be_merged():
    for shard in (0, 1):
        run(PI, f"--shard {shard}/2 --out p")
    run("merge p --out p")
    old = answer("p")
    assert status("p")["status"] == "complete"
    run(PI, "--seed 2 --shard 0/2 --out p --fresh")
    assert re.search(r"shard-1-of-2 +complete \(an earlier job\)", run("status p").out)
    run(PI, "--seed 2 --shard 1/2 --out p --fresh")

    shown = run("status p").out
    assert "shard-1-of-2" in shown and "merge p --out p --fresh" in shown
    assert status("p")["job"]["options"]["seed"] == "2" and "result" not in status("p")
    for out in ("p", "q"):
        assert "p/shard-0-of-2, p/shard-1-of-2" in refusal("merge p --out", out)
    run("merge p --out p --fresh")
    assert (answer("p"), answer("p/furrow-previous")) == (answer(compute(PI, "--seed 2")), old)


def test_a_merge_with_fresh_leaves_out_the_shards_of_an_earlier_job():
    for seed, count in ((1, 3), (2, 2)):
        for shard in range(count):
            run(PI, f"--seed {seed} --shard {shard}/{count} --out p")
    assert "p/shard-0-of-3, p/shard-1-of-3, p/shard-2-of-3" in refusal("merge p --out p")
    assert "leaving out p/shard-0-of-3" in run("merge p --out p --fresh").log
    assert answer("p") == answer(compute(PI, "--seed 2"))


PROBED = "probe --cpu --cpu-threads 1 --unit-microseconds 10"
SKEWED = {"PROBE_SKEW": 1}


def test_a_worker_that_computes_other_tallies_is_refused_by_name():
    message = refusal(PROBED, "--out run", program=PROBE, ranks=[{}, {}, SKEWED])
    assert "rank 2" in message and "two random draws in one statement" in message
    assert units_done("run") == 0


def test_a_build_that_computes_other_tallies_gets_nothing_from_a_stored_run():
    stop_midway(PROBED, out="run", program=PROBE)
    before = files_in("run")
    assert "than in the stored run" in refusal("resume run", program=PROBE, env=SKEWED)
    assert files_in("run") == before
    run("resume run", program=PROBE)
    assert "than in the stored run" in refusal(PROBED, "--out run", program=PROBE, env=SKEWED)
    run("resume run", program=PROBE, env=SKEWED)
    assert Path("run/results.csv").read_bytes() == probe_results(10000)


def test_shards_that_computed_other_tallies_are_not_merged():
    for shard, env in enumerate([{}, SKEWED]):
        run(PROBED, f"--shard {shard}/2 --out run", program=PROBE, env=env)
    assert "cannot be summed" in refusal("merge run --out merged", program=PROBE)
