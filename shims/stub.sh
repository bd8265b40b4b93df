#!/bin/sh
# Stands for every command that the sandbox does not allow. All documents share it, each through a link of its own,
# so the path by which it was called says whose log to write. It calls nothing through PATH.
__shimdoc_root=${0%/*/*}
if ! [ -f "$__shimdoc_root/shimdoc-calls" ]; then
  __shimdoc_rest=${PATH-}:
  while [ -n "$__shimdoc_rest" ] && ! [ -f "$__shimdoc_root/shimdoc-calls" ]; do
    __shimdoc_root=${__shimdoc_rest%%:*}
    __shimdoc_root=${__shimdoc_root%/*}
    __shimdoc_rest=${__shimdoc_rest#*:}
  done
fi
if [ -f "$__shimdoc_root/shimdoc-calls" ]; then
  exec "$__shimdoc_root/shimdoc" --shim stub "$__shimdoc_root" "${0##*/}" '' "$@"
fi
printf 'shimdoc: %s is not allowed in the sandbox\n' "${0##*/}" >&2
exit 126
