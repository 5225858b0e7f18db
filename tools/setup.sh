#!/usr/bin/env bash
# Installs what the build needs, builds into build/, and runs an example cold and then cached.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/packages.sh build
if [[ ! -f build/build.ninja ]]; then
    meson setup build -Dtests=disabled
fi
meson compile -C build

# A cache of its own, so that the first run is cold every time.
JITFFT_CACHE_DIR=$(mktemp -d)
export JITFFT_CACHE_DIR
trap 'rm -rf "$JITFFT_CACHE_DIR"' EXIT

printf '\nThe first run compiles its plan:\n'
build/examples/tones
printf '\nThe second finds it in the cache:\n'
build/examples/tones
printf '\nThe command is build/tools/command/jitfft. To install: meson install -C build\n'
