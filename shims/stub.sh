#!/bin/sh
# Stands for every command that the sandbox does not allow. All documents share it, each through a link of its own,
# so the path by which it was called says whose log to write. It calls nothing through PATH.
# shellcheck disable=SC3028,SC2128
__shimdoc_path=${BASH_SOURCE:-$0}
__shimdoc_root=${__shimdoc_path%/*/*}
if ! [ -f "$__shimdoc_root/shimdoc-calls" ]; then
  # Under `. NAME`, dash gives only its own name, which is allowed.
  { read -r __shimdoc_rest && read -r __shimdoc_rest; } 2>/dev/null <"$__shimdoc_path"
  case ${__shimdoc_rest-} in '# Stands for every command '*) ;; *) __shimdoc_path=. ;; esac
  __shimdoc_rest=${PATH-}:
  while [ -n "$__shimdoc_rest" ] && ! [ -f "$__shimdoc_root/shimdoc-calls" ]; do
    __shimdoc_root=${__shimdoc_rest%%:*}
    __shimdoc_root=${__shimdoc_root%/*}
    __shimdoc_rest=${__shimdoc_rest#*:}
  done
fi
if [ -f "$__shimdoc_root/shimdoc-calls" ]; then
  exec "$__shimdoc_root/shimdoc" --shim stub "$__shimdoc_root" "${__shimdoc_path##*/}" '' "$@"
fi
printf 'shimdoc: %s is not allowed in the sandbox\n' "${__shimdoc_path##*/}" >&2
exit 126
