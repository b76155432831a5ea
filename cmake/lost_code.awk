# Reads a source's PTX from nvcc -G, made without and then with --expt-relaxed-constexpr. It fails with a message for
#  - each call of a null pointer, which stands for a host function or a throw;
#  - each function outside the libraries that only the flag lets in. nvcc does not check what such a function reads,
#    and a host variable in it is a null pointer too.

# A place is a PTX file's number, a source file's number in that, and a line.
function shown(place,    part) {
  split(place, part)
  return files[part[1], part[2]] "(" part[3] ")"
}

function in_library(place) { return shown(place) ~ /\/include\/(.*\/)?(c\+\+|crt|cccl|cuda\/std)\// }

# It is checked with the function that holds it.
function is_lambda(name) { return name ~ /^_ZZ.*Ul.*_cl/ }

function refuse(place, why,    message) {
  message = shown(place) ": error: " why
  if (!said[message]++) print message
  failed = 1
}

FNR == 1 { ++ptx }
/^(\.[a-z]+ +)*\.(func|entry) / {
  current = $NF
  sub(/\(\)?$/, "", current)
  split("", is_null)
}
$1 == ".file" {
  split($0, quoted, "\"")
  files[ptx, $2] = quoted[2]
}
$1 == ".loc" { here = ptx " " $2 " " $3 }
ptx == 1 {
  if ($1 == ".loc" && !(current in strict_start)) strict_start[current] = here
  next
}
$1 == ".loc" && !(current in start) { start[current] = here }
$1 ~ /^mov\.[bu]64$/ { is_null[$2] = $3 == "0;" }

# A call may take several lines. What it calls is the first word after the result.
$1 ~ /^call(\.uni)?$/ { call = " " }
call != "" {
  call = call " " $0
  if ($0 !~ /;/) next
  sub(/^[ \t]*call(\.uni)?[ \t]*(\([^)]*\),)?/, "", call)
  split(call, words)
  callee[++calls] = is_null[words[1]] ? "null" : substr(words[1], 1, length(words[1]) - 1)
  caller[calls] = current
  site[calls] = here
  if (!(callee[calls] in first_call) && callee[calls] != current) first_call[callee[calls]] = calls
  call = ""
}

END {
  # By place, since a local function's name differs each time that nvcc runs.
  for (name in strict_start) checked[shown(strict_start[name])] = 1
  for (number = 1; number <= calls; ++number) {
    name = callee[number]
    if (name == "null") {
      # The line to show is the user's, from which the library was entered.
      outer = number
      for (depth = 0; depth < calls && in_library(site[outer]) && caller[outer] in first_call; ++depth)
        outer = first_call[caller[outer]]
      refuse(site[outer], "a GPU cannot run this call: it leads to a throw or to host code. Mark your operator() " \
                          "and all that it calls FURROW_INLINE; if the call is to the standard library, write it out.")
    } else if (name in start && !(shown(start[name]) in checked) && !in_library(start[name]) &&
               !is_lambda(name) && !is_lambda(caller[number])) {
      refuse(start[name], "a GPU runs this function, so mark it FURROW_INLINE, though it is constexpr.")
    }
  }
  exit failed
}
