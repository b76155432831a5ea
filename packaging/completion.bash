# shellcheck shell=bash
# Completes furrow's commands, options and their choices from its own --help, and otherwise file names.
# For a program of your own: complete -o default -F _furrow PROGRAM
_furrow() {
  local word=$2 previous=$3 command=() choices
  if ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} != -* ]]; then command=("${COMP_WORDS[1]}"); fi
  local help
  help=$("$1" "${command[@]}" --help 2>/dev/null)
  if [[ $word == -* ]]; then
    choices=$(grep -oE '(^ +|, ?)--[a-z][a-z0-9_-]*' <<<"$help" | tr -d ' ,')
  elif ((COMP_CWORD == 1)); then
    choices=$(awk '/^(Jobs|Commands):/ { listed = 1 } /^Examples:/ { exit } listed && /^  [a-z]/ { print $1 }' <<<"$help")
  else
    choices=$(awk -v option="$previous" '$1 == option && $2 ~ /\|/ { gsub(/\|/, " ", $2); print $2 }' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _furrow furrow
