#!/usr/bin/env bash
# Runs a furrow job under Slurm, and requeues it until it is complete. See docs/clusters.md.
#   sbatch [sbatch options] furrow.sbatch JOB [options]
#   sbatch [sbatch options] furrow.sbatch SCRIPT.py [arguments]
#SBATCH --job-name=furrow
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail

most_failures=${FURROW_MAX_FAILURES:-3}
# An attempt that worked this long before it failed met a new trouble, not the last one again.
long_attempt_seconds=600
# Where the disk cannot hold the count of failures, Slurm's count of all restarts ends the requeues.
most_uncounted_restarts=50

say() { echo "furrow.sbatch: $*" >&2; }
if (($# == 0)) || [[ -z ${SLURM_JOB_ID:-} ]]; then
  say "usage: sbatch [sbatch options] furrow.sbatch JOB [options], or furrow.sbatch SCRIPT.py [arguments]"
  exit 2
fi
furrow=("${FURROW:-furrow}") setting=FURROW
if [[ $1 == *.py ]]; then
  furrow=("${PYTHON:-python3}" "$1") setting=PYTHON
  shift
fi
if ! command -v "${furrow[0]}" >/dev/null; then
  say "cannot find ${furrow[0]}; put it on the PATH, or set $setting"
  exit 2
fi

# Between attempts, these two hold the arguments that resume the run, and its failures and progress so far.
# furrow writes the first before it does any work.
resume_file=.furrow-$SLURM_JOB_ID.resume
count_file=.furrow-$SLURM_JOB_ID.count
((${SLURM_RESTART_COUNT:-0} > 0)) || rm -f "$resume_file" "$count_file"
# A script may have arguments of its own, so it gets these from its environment. One without furrow's command line
# runs from its top at each attempt, and says in the second file how far it had come when it was stopped.
stop_file=.furrow-$SLURM_JOB_ID.stop
[[ $setting != PYTHON ]] || export FURROW_RESUME_FILE=$resume_file FURROW_STOP_FILE=$stop_file

# Prints a field of this job. The last task of an array has the array's own id, for which squeue lists every task.
job_field() {
  squeue --noheader --states=all --jobs="$SLURM_JOB_ID" --Format="JobID:0 ,$1" | sed -n "s/^$SLURM_JOB_ID //p"
}

# A job that is submitted from a shell under `srun --pty` inherits the variables of that shell's step.
forget_inherited_step() {
  [[ -n ${SLURM_STEP_NUM_TASKS:-} ]] || return 0
  local tasks
  if [[ ${SLURM_NTASKS:-} == "$SLURM_STEP_NUM_TASKS" ]] && tasks=$(job_field NumTasks:0) && ((tasks > 0)); then
    export SLURM_NTASKS=$tasks SLURM_NPROCS=$tasks
  fi
  [[ ${SLURM_MPI_TYPE:-} != none ]] || unset SLURM_MPI_TYPE
  # Not all of PMIX_ and PMI_: the rest are a site's settings.
  unset "${!SLURM_STEP@}" "${!SLURM_CPU_BIND@}" "${!SLURM_MEM_PER_@}" "${!SLURM_PMIX_MAPPING@}" "${!PMIX_SERVER_@}" \
    PMIX_{RANK,NAMESPACE} PMI_{RANK,SIZE,FD,JOBID}
}

# The user's choice comes first, then the site's. With neither, Open MPI needs PMIx.
choose_mpi() {
  [[ -z ${SLURM_MPI_TYPE:-} ]] || return 0
  local default
  default=$(scontrol show config | sed -n 's/^MpiDefault *= *//p') || return
  if [[ $default =~ ^(none|\(null\)|)$ && $(srun --mpi=list 2>&1) =~ [[:space:]]pmix([[:space:]]|$) ]]; then
    export SLURM_MPI_TYPE=pmix
  fi
}

# Sets `resume` to the arguments that resume the run, or to none if it has not begun. It fails where the disk
# cannot tell: `test -e` would take an I/O error for a missing file, and the job's --fresh would be repeated.
read_resume_file() {
  local found
  resume=()
  found=$(find . -maxdepth 1 -name "$resume_file") || return
  [[ -z $found ]] || { mapfile -d '' resume <"$resume_file" && ((${#resume[@]} >= 2)); }
}

attempt() {
  read_resume_file && choose_mpi || return 1
  if ((${#resume[@]} > 0)); then
    set -- "${resume[@]}"
  else
    [[ $setting == PYTHON ]] || set -- "$@" --resume-file "$resume_file"
    [[ -z ${SLURM_ARRAY_TASK_ID:-} ]] ||
      set -- "$@" --shard "$SLURM_ARRAY_TASK_ID/${FURROW_SHARDS:-$SLURM_ARRAY_TASK_COUNT}"
  fi
  srun --kill-on-bad-exit=1 "${furrow[@]}" "$@"
}

forget_inherited_step
# Slurm 22.05 does not hand this down to srun.
[[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
# The ranks get their signals from Slurm. This shell outlives them, to decide what comes next.
trap : TERM USR1 USR2
attempt "$@"
code=$?
stopped_at=$(cat "$stop_file" 2>/dev/null)
rm -f "$stop_file"

# Only the time limit is this script's to act on: Slurm requeues after pre-emption, and scancel is final.
state=$(job_field 'State:0 ,Reason:0')
if [[ -n $state && $state != RUNNING* && $state != *TimeLimit ]]; then
  say "Slurm has ended this attempt ($state)"
  exit "$code"
fi

summary='' way_on="submit it again"
if read_resume_file && ((${#resume[@]} > 0)); then
  summary=$("${furrow[@]}" status "${resume[1]}" --json)
  way_on="submit: resume ${resume[1]}"
fi
status=$(sed -n 's/^  "status": "\(.*\)",$/\1/p' <<<"$summary")
if [[ $status == complete || (-z $status && $code == 0) ]]; then
  rm -f "$resume_file" "$count_file"
  exit "$code"
fi

# The resume file stays, so that a requeue by hand goes on from the saved work too.
give_up() {
  rm -f "$count_file"
  exit "$1"
}
((code != 2)) || give_up 2

failures=0 units_before=0
[[ ! -s $count_file ]] || read -r failures units_before <"$count_file"
units=$(sed -n 's/^    "units_done": "\(.*\)",$/\1/p' <<<"$summary")
if [[ -z $status && -n $stopped_at ]]; then status=stopped units=$stopped_at; fi
units=${units:-$units_before}
if [[ $units != "$units_before" && $status == stopped && $summary != *'"interrupted": true'* ]]; then
  failures=0
elif [[ $units != "$units_before" ]] && ((SECONDS >= long_attempt_seconds)); then
  failures=1
else
  ((++failures))
fi
if ((failures >= most_failures)); then
  say "giving up after $failures failed attempts in a row; to go on, $way_on"
  give_up 1
fi
if ! echo "$failures $units" >"$count_file" &&
  ((failures > 0 && ${SLURM_RESTART_COUNT:-0} >= most_uncounted_restarts)); then
  say "giving up, since $PWD cannot be written; to go on, $way_on"
  give_up 1
fi

say "requeueing"
job=$SLURM_JOB_ID
[[ -z ${SLURM_ARRAY_TASK_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
if ! scontrol requeue "$job"; then
  say "cannot requeue; to go on, $way_on"
  give_up 75
fi
exit 75
