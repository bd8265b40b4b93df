# shellcheck shell=bash disable=SC2154
# What a document's bash reads first. The runner has set __shimdoc_pipe to the FIFO that it listens on.
# The FIFO is opened anew each time, so no descriptor of it can reach a child or be closed by the document.
: "${__shimdoc_pipe?}"

# Reports the status of the command before it, and returns that status. A second argument keeps ended jobs.
__shimdoc() {
  builtin set -- "$?" "${PIPESTATUS[*]}" "${2-}"
  [[ -p $__shimdoc_pipe ]] || builtin exit 125
  builtin printf '\0\1%s %s\0' "$1" "$2" >>"$__shimdoc_pipe"
  # With a script, bash keeps ended commands as jobs, and `%1` would be one. Listing them drops them, as a prompt does.
  [[ $3 ]] || builtin jobs
  builtin return "$1"
}

__shimdoc_answer() {
  [[ -p $__shimdoc_pipe ]] || builtin exit 125
  builtin printf '\0\2%s\0' "$1" >>"$__shimdoc_pipe"
}

# Runs the runner's own code, and returns the status that the document saw last.
__shimdoc_aside() {
  builtin eval "$1"
  builtin return "$2"
}

# Ends a line of the runner's that has kept `$_` in a variable.
__shimdoc_return() {
  builtin unset __shimdoc_last
  builtin return "$1"
}

readonly -f __shimdoc __shimdoc_answer __shimdoc_aside __shimdoc_return

# Bash takes a child's death by SIGINT for its own, and with a script that would end it.
trap : INT

# On this error bash drops the whole command that it is in, loops and functions too, and reads the next.
# If that happens in a trap within a DEBUG trap, it never runs a DEBUG trap again. So where one of the runner's is under way,
# which a new one shows by not firing, the error is left to the next.
trap '{ __shimdoc_stopped=$?
  if [[ ${__shimdoc_ridden-}${__shimdoc_flags-}${__shimdoc_trace-} && $(builtin trap -p DEBUG) == *__shimdoc_* ]]; then
    builtin trap "builtin trap - DEBUG" DEBUG
    [[ $(builtin trap -p DEBUG) ]] || builtin shift 1 2
    builtin trap "builtin trap - DEBUG; builtin shift 1 2 2>/dev/null # __shimdoc_stop" DEBUG
  else
    builtin shift 1 2
  fi; } 2>/dev/null' VTALRM
