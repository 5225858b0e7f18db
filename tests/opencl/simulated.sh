#!/bin/sh
# Runs a program on Oclgrind, and fails if that finds a race or a stray access.
set -eu
log=$(mktemp)
trap 'rm -f "$log"' EXIT
oclgrind --data-races --uniform-writes --max-errors 5 --log "$log" "$@"
if [ -s "$log" ]; then
    cat "$log"
    exit 1
fi
