#!/bin/sh
# Runs the example language, whose program is $1, as docs/languages.md shows it.
set -eu

expect() {
    wanted=$1
    shift
    got=$("$@" 2>&1) || true
    [ "$got" = "$wanted" ] || { echo "expected '$wanted', but got '$got'" >&2; exit 1; }
}

expect '0 1 7 8 16 19 111 118' "$1"
expect '0 1 4 9 16 25 36 49' "$1" 'b id id 2 ** !'
expect 'postfix:1: an index must be an integer, not float' "$1" 'b id 2 / 0 !'
expect 'postfix:1: this word is unknown here' "$1" 'then'
