# shellcheck shell=sh disable=SC1001,SC2154
# The middle of every mock or spy. Above it the runner sets the __shimdoc_ variables. Below it come the
# rules that sh can answer, and last a call of the binary, which can answer any.

__shimdoc_binary() {
  exec "$__shimdoc_root/shimdoc" --shim "$__shimdoc_role" "$__shimdoc_root" "$__shimdoc_name" "$__shimdoc_data" "$@"
}

# Logs that the rule with the index $1 answers. The other arguments are the call's.
__shimdoc_log() {
  __shimdoc_outcome='{"Answered":{"mock":'$__shimdoc_mock',"index":'$1'}}'
  shift
  trap : PIPE XFSZ
  command printf '%s\000' "$__shimdoc_outcome" "$__shimdoc_name" '' '' '' "$#" "$@" \
    2>&- >>"$__shimdoc_root/shimdoc-calls" || __shimdoc_binary "$@"
}

# A record must be one write, and printf flushes at a line break or a full buffer. Patterns must match
# bytes, in any locale, so the characters are spelled out. A pipe needs a process to hold it open.
__shimdoc_all="$*"
case $__shimdoc_all in
*[!abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789\ \!\"\#\$\%\&\'\(\)\*\+\,\.\/\:\;\<\=\>\?\@\[\\\]\^\_\`\{\|\}\~-]*)
  __shimdoc_binary "$@"
  ;;
esac
if command test "${#__shimdoc_all}" -gt 600 || command test -p /dev/stdin; then
  __shimdoc_binary "$@"
fi
