#!/usr/bin/env bash
# Checks the format of all the code, and runs each language's linters and type checker.
# Usage: tools/lint.sh BUILD_FOLDER, a folder that Meson has set up with the tests enabled.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$(realpath "${1:?name a build folder}")

tools/packages.sh lint

sources() {
    git ls-files -z --cached --others --exclude-standard -- "$@"
}

sources '*.c' '*.h' '*.cpp' '*.cu' | xargs -0 clang-format-19 --dry-run --Werror
sources '*.sh' .ci/run | xargs -0 shellcheck
sources '*.py' | xargs -0 black --quiet --check --diff --line-length 100
sources '*.py' | xargs -0 flake8 --max-line-length 100 --extend-ignore E203
sources '*.py' | xargs -0 mypy --strict --cache-dir "$build/mypy"

# groff exits with 0 whatever it warns of.
if groff -man -ww -z docs/jitfft.1 2>&1 | grep .; then
    exit 1
fi

# Only what this machine can compile is in the database: the benchmark needs CUDA's headers.
sources '*.c' | while IFS= read -r -d '' file; do
    if grep -qF "/$file\"" "$build/compile_commands.json"; then
        printf '%s\0' "$file"
    fi
done | xargs -0 -P "$(nproc)" -n 1 clang-tidy-19 -p "$build" --quiet 2>&1 |
    { grep -Ev '^[0-9]+ warnings? generated|^\[[0-9]+/[0-9]+\] ' || true; }
echo "The linters found nothing."
