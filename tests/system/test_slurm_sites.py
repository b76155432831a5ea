"""The batch scripts follow a site's configuration, under real Slurms on this machine."""

import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PROBE, probe_results, run
from private_slurm import ARRAY, private_slurm

pytestmark = pytest.mark.xdist_group("slurm-sites")

QUICK_JOB = ["probe", "--cpu", "--cpu-threads=1", "--units=100"]


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """It has an MpiDefault, GPUs and memory, and takes no job without a time limit."""
    devices = tmp_path_factory.mktemp("devices")
    for number in range(4):
        (devices / f"gpu{number}").touch()
    with private_slurm(
        2,
        "MpiDefault=pmi2",
        "JobSubmitPlugins=require_timelimit",
        "GresTypes=gpu",
        "NodeName=DEFAULT RealMemory=8000 Features=fast Gres=gpu:big:4",
        f"Name=gpu Type=big File={devices}/gpu[0-3]",
    ) as slurm:
        yield slurm


def mpi_of_a_task(slurm, **env):
    """Which of Slurm's MPI plugins has set a task up."""
    program = Path("program").absolute()
    program.write_text('#!/bin/sh\necho "${PMI_RANK:+pmi2}${PMIX_RANK:+pmix}" >plugin\n')
    program.chmod(0o755)
    assert slurm.await_end(slurm.submit("job", options=["--time=1"], program=program, **env)) == (
        "COMPLETED",
        0,
    )
    return Path("plugin").read_text().strip()


def test_the_sites_mpi_wins_unless_the_user_names_one(strict):
    assert mpi_of_a_task(strict) == "pmi2"
    assert mpi_of_a_task(strict, SLURM_MPI_TYPE="pmix") == "pmix"


def test_pmix_is_not_asked_of_a_slurm_without_it(strict):
    configuration = strict.shell("scontrol", "show", "config")
    installed = Path(configuration.split("\nPluginDir")[1].split()[1])
    shutil.copytree(installed, "plugins", ignore=shutil.ignore_patterns("mpi_pmix*"))
    with private_slurm(1, f"PluginDir={Path('plugins').absolute()}") as slurm:
        assert mpi_of_a_task(slurm) == ""


def test_an_array_with_fresh_replaces_another_job_at_a_site_that_requires_a_time(strict):
    run(QUICK_JOB, "--groups=1 --out=run", program=PROBE)
    line = [ARRAY, 2, "run", "--time", 5, "--output=log", "--", *QUICK_JOB, "--fresh"]
    assert strict.await_end(strict.shell(*line, FURROW=PROBE)) == ("COMPLETED", 0)
    assert Path("run/results.csv").read_bytes() == probe_results(100)
    assert Path("log").read_text().count("probe: complete") == 3


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        (
            "-t5 --mem 1G -C fast --comment=mine --mail-user me --mail-type=END -p urgent --nice=7",
            {"MinMemoryNode": "1G", "Features": "fast", "Comment": "mine", "MailUser": "me", "Nice": "7"}
            | {"Partition": "urgent", "TimeLimit": "00:05:00"},
        ),
        (
            "--time=5 -N 2 --ntasks-per-n 2 -c4 --exclusive -w node[1-2] --array=1 -J mine --hold",
            {"ReqNodeList": "(null)", "OverSubscribe": "OK", "JobName": "furrow-merge"},
        ),
        ("-t 5 -n2 --cpus-per-task 4 --mem-per-cpu=500", {"NumCPUs": "4", "MinMemoryCPU": "500M"}),
        ("-t 5 -N2 --gres gpu:big:4", {"TresPerNode": "gres:gpu:big:1"}),
        ("-t 5 --gpus-per-node=4 --ntasks-per-node=4", {"TresPerNode": "gres:gpu:1"}),
        ("-t 5 -G big:8 --cpus-per-gpu 2 --ntasks-per-gpu=1", {"TresPerJob": "gres:gpu:big:1"}),
        ("-t 5 -n8 --gpus-per-task 1", {"TresPerTask": "gres:gpu:1"}),
    ],
)
def test_the_merge_job_is_one_task_with_all_that_a_site_may_require(strict, options, wanted):
    merge = strict.shell(ARRAY, 2, "run", "--begin=now+1hour", *options.split(), "--", *QUICK_JOB)
    fields = strict.fields(merge)
    wanted = {"NumTasks": "1", "NumCPUs": "1", "ArrayJobId": None} | wanted
    assert {name: fields.get(name) for name in wanted} == wanted


def test_a_refused_array_submits_no_merge(strict):
    before = strict.shell("squeue", "--noheader", "--format=%i")
    with pytest.raises(subprocess.CalledProcessError):
        strict.shell(ARRAY, 2, "run", "--", *QUICK_JOB)
    assert strict.shell("squeue", "--noheader", "--format=%i") == before
