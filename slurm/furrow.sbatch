#!/usr/bin/env bash
# Runs a furrow job under Slurm, and requeues it until it is complete. See docs/clusters.md.
#   sbatch [sbatch options] furrow.sbatch JOB [options]
#SBATCH --job-name=furrow
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail

furrow=${FURROW:-furrow}
most_failures=${FURROW_MAX_FAILURES:-3}
# An attempt that worked this long before it failed met a new trouble, not the last one again.
long_attempt_seconds=600

say() { echo "furrow.sbatch: $*" >&2; }
if (($# == 0)) || [[ -z ${SLURM_JOB_ID:-} ]]; then
  say "usage: sbatch [sbatch options] furrow.sbatch JOB [options]"
  exit 2
fi
if ! command -v "$furrow" >/dev/null; then
  say "cannot find $furrow; put it on the PATH, or set FURROW"
  exit 2
fi

# Between attempts, these two hold the arguments that resume the run, and its failures and progress so far.
resume_file=.furrow-$SLURM_JOB_ID.resume
count_file=.furrow-$SLURM_JOB_ID.count
forget() { rm -f "$resume_file" "$count_file"; }
finish() {
  forget
  exit "$1"
}
((${SLURM_RESTART_COUNT:-0} > 0)) || forget

if [[ -e $resume_file ]]; then
  mapfile -d '' arguments <"$resume_file"
else
  arguments=("$@" --resume-file "$resume_file")
  if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
    arguments+=(--shard "$SLURM_ARRAY_TASK_ID/${FURROW_SHARDS:-$SLURM_ARRAY_TASK_COUNT}")
  fi
fi

export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}
# Slurm 22.05 does not hand this down to srun.
[[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
# The ranks get their signals from Slurm. This shell outlives them, to decide what comes next.
trap : TERM USR1 USR2
srun --kill-on-bad-exit=1 "$furrow" "${arguments[@]}"
code=$?

# Only the time limit is this script's to act on: Slurm requeues after pre-emption, and scancel is final.
# The last task of an array has the array's own id, for which squeue lists every task.
state=$(squeue --noheader --states=all --jobs="$SLURM_JOB_ID" --format='%A %T %r' | sed -n "s/^$SLURM_JOB_ID //p")
if [[ -n $state && $state != RUNNING* && $state != *TimeLimit ]]; then
  say "Slurm has ended this attempt ($state)"
  exit "$code"
fi
[[ -e $resume_file ]] || finish "$code" # The run never began.

mapfile -d '' arguments <"$resume_file"
directory=${arguments[1]}
summary=$("$furrow" status "$directory" --json)
status=$(sed -n 's/^  "status": "\(.*\)",$/\1/p' <<<"$summary")
units=$(sed -n 's/^    "units_done": "\(.*\)",$/\1/p' <<<"$summary")
if [[ $status == complete ]]; then finish "$code"; fi
if ((code == 2)); then finish 2; fi

failures=0 units_before=0
[[ ! -e $count_file ]] || read -r failures units_before <"$count_file"
if [[ $units != "$units_before" && $status == stopped && $summary != *'"interrupted": true'* ]]; then
  failures=0
elif [[ $units != "$units_before" ]] && ((SECONDS >= long_attempt_seconds)); then
  failures=1
else
  ((++failures))
fi
if ((failures >= most_failures)); then
  say "giving up after $failures failed attempts in a row; to go on, submit: resume $directory"
  finish 1
fi
echo "$failures $units" >"$count_file"

say "requeueing"
job=$SLURM_JOB_ID
[[ -z ${SLURM_ARRAY_TASK_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
if ! scontrol requeue "$job"; then
  say "cannot requeue; to go on, submit: resume $directory"
  finish 75
fi
exit 75
