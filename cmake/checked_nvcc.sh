#!/usr/bin/env bash
# checked_nvcc.sh NVCC ARGUMENT... compiles a source of a user's job, unless its kernels would lose code.
#
# Where device code calls a host function, nvcc calls a null pointer, and its optimiser deletes the branch that leads
# there. It does not even warn if the call is in an installed header, as furrow's call of a user's function is, or in a
# constexpr function under --expt-relaxed-constexpr, which std::min needs. Unoptimised PTX still shows such calls.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

to_ptx=()
architecture=()
for ((place = 1; place <= $#; ++place)); do
  word=${!place}
  if [[ $word == -gencode || $word == --generate-code ]]; then
    ((++place))
    word=-gencode=${!place}
  fi
  case $word in
    -o | -MT | -MF) ((++place)) ;;
    -c | -MD | --diag-error=* | -arch=all*) ;;
    -gencode=* | --generate-code=*) [[ $word =~ compute_[0-9a-z]+ ]] && architecture=("-arch=${BASH_REMATCH[0]}") ;;
    -dc) to_ptx+=(-rdc=true) ;;
    *) to_ptx+=("$word") ;;
  esac
done
# The standard library's assertions call host code, and nothing is lost with them.
to_ptx+=("${architecture[@]}" -ptx -G -w -U_GLIBCXX_ASSERTIONS -D_GLIBCXX_NO_ASSERTIONS)

# Without the flag, each call of a constexpr host function is one through a pointer too.
"${to_ptx[@]}" -o "$scratch/strict.ptx"
if grep -q callprototype "$scratch/strict.ptx"; then
  "${to_ptx[@]}" -o "$scratch/relaxed.ptx" --expt-relaxed-constexpr
  awk -f "${BASH_SOURCE[0]%/*}/lost_code.awk" "$scratch/strict.ptx" "$scratch/relaxed.ptx" >&2
fi
"$@" --expt-relaxed-constexpr
