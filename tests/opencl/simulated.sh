#!/bin/sh
# Runs a program on Oclgrind, and fails if that finds a race or a stray access.
set -eu
log=$(mktemp)
trap 'rm -f "$log"' EXIT
# On one core, because Oclgrind crashes when two threads call it at once. With no optimiser, which
# loads from local memory ahead of a load's condition, and so makes races that the source has not.
core=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
taskset -c "$core" oclgrind --num-threads 1 --data-races --uniform-writes --max-errors 5 \
    --build-options -cl-opt-disable --log "$log" "$@"
if [ -s "$log" ]; then
    cat "$log"
    exit 1
fi
