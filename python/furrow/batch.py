"""What a script and slurm/furrow.sbatch tell each other, through files whose names the latter sets."""

import os
from collections.abc import Mapping
from pathlib import Path

from furrow import _core
from furrow.errors import InputError
from furrow.run import Run


def resume_arguments() -> list[str]:
    """For a script that has furrow's command line."""
    file = os.environ.get("FURROW_RESUME_FILE")
    return ["--resume-file", file] if file else []


def check_repeatable(options: Mapping[str, list[str]], in_memory: bool) -> None:
    """Any other script runs from its top at each requeue."""
    if os.environ.get("FURROW_STOP_FILE") and options.get("fresh") == ["true"] and not in_memory:
        raise InputError(
            "furrow.sbatch runs this script again at each requeue, so `fresh=True` would never let it end; "
            "choose another `out`"
        )


def note_stop(run: Run) -> None:
    """furrow.sbatch requeues for as long as this changes."""
    file = os.environ.get("FURROW_STOP_FILE")
    if file and run.directory and _core.rank() == 0:
        import zlib

        place = zlib.crc32(os.fsencode(run.directory))
        Path(file).write_text(f"{place}:{run.summary['run']['units_done']}\n")
