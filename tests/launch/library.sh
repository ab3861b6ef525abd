#!/bin/sh
# The shared library, $1, needs neither LLVM nor OpenCL to load, and exports only kernel_* names.
set -eu

needed=$(ldd "$1")
exported=$(nm --dynamic --defined-only --format=just-symbols "$1")

# These show that both listings are what they are taken for.
echo "$needed" | grep -q 'libc\.so'
echo "$exported" | grep -qx kernel_execute

if echo "$needed" | grep -E 'LLVM|OpenCL'; then
    echo "The library must open these when it needs them, not link them." >&2
    exit 1
fi
if echo "$exported" | grep -v '^kernel_'; then
    echo "The library must not export these." >&2
    exit 1
fi
