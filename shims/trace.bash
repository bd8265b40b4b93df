# shellcheck shell=bash disable=SC2016,SC2094
# Sends the trace of the next command to a file. The runner fills in @FILE@, @VALUES@ and @RIDER@.
# It stays off where the document traces or traps itself, or where a write could end the shell.
if [[ ${BASH_VERSINFO[0]} -ge 5 && $- != *[xvT]* && ${PS4-} == '+ ' && ! ${BASH_XTRACEFD-} && ${SHELLOPTS@a} != *x* &&
  ! -e /dev/fd/197 && $(builtin trap -p DEBUG RETURN; builtin ulimit -f) == unlimited ]]; then
  # The code that ends the watch, and a count. `set -a` exports no array.
  __shimdoc_trace=('builtin trap - DEBUG; builtin set +xT; builtin unset BASH_XTRACEFD __shimdoc_trace
    builtin eval "${__shimdoc_ride-}"' 10)
  # No program inherits the copy that bash keeps of a redirected descriptor, nor a copy of that.
  { {
    until [[ /dev/fd/${__shimdoc_trace[1]} -ef @FILE@ ]] || ((++__shimdoc_trace[1] > 99)); do builtin true; done
    exec 197>&"${__shimdoc_trace[1]}"
  } >/dev/null; } >>@FILE@
  BASH_XTRACEFD=197
  builtin export -n BASH_XTRACEFD
  # The watch ends before a command that could notice it, and before it slows a long loop.
  builtin trap '@RIDER@case $((++__shimdoc_trace[1]))$BASH_COMMAND in
    *[0-9]"set "*[xvT]* | *[0-9]set\ [-+]o | *[0-9]trap | *[0-9]"trap "* | *[0-9]"local -" | *[0-9]"shopt "*o* | *[0-9]ulimit* | \
    *\$-* | *\${-* | *SHELLOPTS* | *PS4* | *XTRACEFD* | 5000*) __shimdoc_aside "${__shimdoc_trace[0]}" 0 "$_" ;;
    *) builtin : @VALUES@ "$_" ;;
    esac' DEBUG
  builtin set -T
  if [[ -e /dev/fd/197 ]]; then builtin set -x; fi
fi
