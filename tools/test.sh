#!/usr/bin/env bash
# Installs what the tests need, builds them, runs them, and ends with a line of counts.
# Usage: tools/test.sh [BUILD_FOLDER [MESON_OPTION]...]
set -euo pipefail
cd "$(dirname "$0")/.."
build=${1:-build}

tools/packages.sh build test
if [[ -f $build/build.ninja ]]; then
    meson setup --reconfigure "$build" -Dtests=enabled "${@:2}"
else
    meson setup "$build" -Dtests=enabled "${@:2}"
fi
meson compile -C "$build"

log=$build/meson-logs/testlog.json
rm -f "$log"
status=0
meson test -C "$build" --print-errorlogs || status=$?
python3 tools/tally.py "$log"
exit "$status"
