#!/bin/sh
# Installs one release of `greet` into $PREFIX/bin.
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

[ $# -eq 1 ] || fail 'usage: install.sh VERSION'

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

bin=${PREFIX:-$HOME/.local}/bin
mkdir -p "$bin"
chmod +x "$work/greet"
mv "$work/greet" "$bin/greet"
echo "installed greet $1 in $bin"
