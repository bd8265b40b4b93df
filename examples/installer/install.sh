#!/bin/sh
# Installs one release of `greet` into $PREFIX/bin, or with --system for all users.
set -eu

fail() {
  echo "install: $1" >&2
  exit 1
}

download() {
  if command -v curl >/dev/null; then
    curl -fsSL "$1" -o "$2"
  elif command -v wget >/dev/null; then
    wget -q "$1" -O "$2"
  else
    fail 'needs curl or wget'
  fi
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

scope=user
if [ "${1-}" = --system ]; then scope=system && shift; fi
[ $# -eq 1 ] || fail 'usage: install.sh [--system] VERSION'

case $(uname -s) in
Linux) system=linux ;;
Darwin) system=macos ;;
*) fail "there is no build for $(uname -s)" ;;
esac

url=https://downloads.example.com/$1/greet-$system
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

download "$url" "$work/greet" || fail "cannot download $url"
download "$url.cksum" "$work/expected" || fail 'cannot download the checksum'
[ "$(cksum <"$work/greet")" = "$(cat "$work/expected")" ] || fail 'the checksum is wrong'

chmod +x "$work/greet"
if [ "$scope" = system ]; then
  [ -f /etc/os-release ] || fail 'cannot tell the distribution'
  case $(sed -n 's/^ID=//p' /etc/os-release) in
  debian) settings=/etc/default ;;
  fedora) settings=/etc/sysconfig ;;
  *) settings=/etc/conf.d ;;
  esac
  bin=/usr/local/bin
  as_root cp "$work/greet" "$bin/greet"
  as_root mkdir -p "$settings"
  [ -e "$settings/greet" ] || echo GREETING=hello | as_root tee "$settings/greet" >/dev/null
else
  bin=${PREFIX:-$HOME/.local}/bin
  mkdir -p "$bin"
  mv "$work/greet" "$bin/greet"
fi
echo "installed greet $1 in $bin"
