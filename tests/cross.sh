#!/usr/bin/env bash
# Builds for 64-bit Arm without LLVM, and runs tests there under QEMU, on Debian.
# Usage: tests/cross.sh NATIVE_BUILD_FOLDER, which is built already.
set -euo pipefail
cd "$(dirname "$0")/.."
native=$(realpath "${1:?name a build folder}")
build=$native/aarch64
root=$native/aarch64-packages
libraries=$root/usr/lib/aarch64-linux-gnu

tools/packages.sh cross

# The tests' libraries are unpacked, not installed, so that this system needs no second architecture.
if [[ ! -d $libraries ]]; then
    mkdir -p "$root/lists/partial"
    apt=(apt-get --quiet=2 -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o Dir::State::Lists="$root/lists" -o Dir::Cache="$root" -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update
    (cd "$root" && "${apt[@]}" download libcmocka0 libcmocka-dev libfftw3-long3 libfftw3-dev)
    for package in "$root"/*.deb; do
        dpkg-deb --extract "$package" "$root"
    done
fi
printf "[properties]\nsys_root = '%s'\npkg_config_libdir = '%s'\n" "$root" "$libraries/pkgconfig" \
    >"$root/cross.ini"

if [[ ! -f $build/build.ninja ]]; then
    meson setup "$build" --cross-file tools/aarch64.ini --cross-file "$root/cross.ini" \
        --werror -Dtests=enabled -Doptimization=1 -Ddebug=false
fi
suites=(tests/planner/{butterflies,descriptions,maps} tests/shape tests/interpreter_faults tests/runtime/entries)
ninja -C "$build" "${suites[@]}" tests/try tools/command/jitfft

on_arm() {
    qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$libraries" \
        "$build/$1" "${@:2}"
}

for suite in "${suites[@]}"; do
    on_arm "$suite"
done
shapes=(c2c:f32:1024:batch=3 r2c:f64:12x35 c2r:f32:262:batch=5)
for profile in cortex-a53 opencl sm_90; do
    on_arm tests/try -p "$profile" "${shapes[@]}"
done

# With no compiler to be had, the kernels can only come from the cache that this machine fills.
cache=$(mktemp -d)
trap 'rm -rf "$cache"' EXIT
"$native/tools/command/jitfft" warm --target cortex-a53 --cache-dir "$cache" "${shapes[@]}"
JITFFT_COMPILER=/nonexistent JITFFT_CACHE_DIR=$cache on_arm tests/try -d host "${shapes[@]}"
echo "The tests on 64-bit Arm passed."
