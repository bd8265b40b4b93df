# shellcheck shell=sh
# The prompt of --debug-shell. It runs inside the document's shell, where `exit` would skip the teardown.
__shimdoc_read() {
  if [ -n "${BASH_VERSION-}" ] && [ -t 0 ]; then
    eval 'IFS= read -er -p "debug\$ " __shimdoc_line && history -s -- "$__shimdoc_line"'
  else
    command printf 'debug$ ' && IFS= read -r __shimdoc_line
  fi
}

while __shimdoc_read; do
  case $__shimdoc_line in exit | 'exit '*) break ;; esac
  if [ -t 0 ]; then
    eval "$__shimdoc_line" || :
  else
    eval "$__shimdoc_line" </dev/null || :
  fi
done
__shimdoc_answer left
