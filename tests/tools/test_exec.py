"""`jitfft exec`, and the libraries that stand in for cuFFT and muFFT."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from programs import COMMAND, ROOT, jitfft, run

BUILD = Path(COMMAND).parents[2]
EXAMPLE = BUILD / "examples/mufft_real_round_trip"
TOOLKIT = Path("/usr/local/cuda")
NO_CALL = "no cuFFT call"

needs_toolkit = pytest.mark.skipif(
    not (TOOLKIT / "lib64/libcufft.so").exists(), reason="NVIDIA's cuFFT is not installed"
)


@pytest.fixture(autouse=True)
def allow_sanitizers(monkeypatch: pytest.MonkeyPatch) -> None:
    """A preloaded library comes before a sanitizer's, and brings it into programs that leak."""
    monkeypatch.setenv("ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0")


def exports(library: Path) -> set[str]:
    return set(run("nm", "-Dj", "--defined-only", library).stdout.split())


def test_arguments_streams_and_status_are_the_programs() -> None:
    words = ["sh", "-c", 'cat; printf "[%s]" "$@"; exit 7', "sh", "-v", "a b", "$HOME", "--", ""]
    for start in (["exec"], ["exec", "--"]):
        outcome = run(COMMAND, *start, *words, input="in", status=7)
        assert outcome.stdout == "in[-v][a b][$HOME][--][]"
        assert NO_CALL in outcome.stderr


def test_a_call_from_a_grandchild_arrives(tmp_path: Path) -> None:
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    outcome = run(COMMAND, "exec", "sh", "-c", 'cd /; "$0"; true', EXAMPLE, env=environment)
    assert outcome.stderr == ""
    assert list(tmp_path.iterdir()) == []


def test_bad_commands() -> None:
    assert "give a program" in jitfft("exec", status=2).stderr
    assert "no/such/file" in jitfft("exec --record no/such/file true", status=1).stderr
    missing = jitfft("exec ./missing", status=127).stderr
    assert "cannot run ./missing" in missing and NO_CALL not in missing
    assert "cannot run" in jitfft("exec /", status=126).stderr


def test_signals_pass_both_ways() -> None:
    run(COMMAND, "exec", "sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)
    script = "trap 'exit 5' TERM; echo; while sleep 0.05; do :; done"
    with subprocess.Popen([COMMAND, "exec", "sh", "-c", script], stdout=subprocess.PIPE) as process:
        assert process.stdout and process.stdout.readline()
        process.terminate()
        assert process.wait(30) == 5


def test_record_from_eight_processes_warm_and_rerun() -> None:
    eight = 'cd /; for i in 1 2 3 4 5 6 7 8; do "$0" & done; wait'
    outcome = run(
        COMMAND, "exec", "--record=shapes", "--cache-dir=first", "sh", "-c", eight, EXAMPLE
    )
    assert outcome.stdout.count("0 samples out of 64 changed") == 8
    shapes = Path("shapes").read_text().splitlines()
    assert {shapes.count(shape) for shape in shapes} == {8}

    jitfft("warm --cache-dir second --from shapes")
    no_compiler = {**os.environ, "JITFFT_COMPILER": "/bin/false"}
    log = run(COMMAND, "exec", "-v", "--cache-dir=second", EXAMPLE, env=no_compiler).stderr
    assert "loaded from the cache" in log and "compiled" not in log
    run(COMMAND, "exec", "--cache-dir=third", EXAMPLE, env=no_compiler, status=1)


@pytest.mark.parametrize("major", [10, 11, 12])
def test_each_soname_has_its_version_and_never_takes_the_host(major: int) -> None:
    soname = f"libcufft.so.{major}"
    names = exports(BUILD / f"runtime/front/libcufft-{major}.so") - {soname}
    assert names and all(re.fullmatch(rf"(__)?cufft\w+@@{soname}", name) for name in names)

    program = f"""
from ctypes import CDLL, byref, c_int
library, number = CDLL("{soname}"), c_int()
print(library.cufftGetVersion(byref(number)), number.value // 1000)
print(library.cufftPlan1d(byref(number), 8, 0x29, 1))
"""
    no_gpu = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "JITFFT_DEVICE": "host"}
    outcome = run(COMMAND, "exec", "-v", sys.executable, "-c", program, env=no_gpu)
    setup_failed = 7
    assert outcome.stdout == f"0 {major}\n{setup_failed}\n"
    assert 'device "cuda" is unavailable' in outcome.stderr and NO_CALL not in outcome.stderr


@needs_toolkit
def test_every_function_of_cufft_is_exported() -> None:
    theirs = (TOOLKIT / "lib64/libcufft.so").resolve()
    major = theirs.name.split(".")[2]
    assert exports(theirs) <= exports(BUILD / f"runtime/front/libcufft-{major}.so")


@needs_toolkit
def test_the_constants_are_cuffts() -> None:
    text = "".join(header.read_text() for header in (ROOT / "include/jitfft").glob("*.h"))
    constants = re.findall(r"(MUFFT_\w+|MUSA_\w+|musa\w+) = (-?\d+),", text)
    assert len(constants) > 40
    source = "".join(f'_Static_assert({name} == {value}, "");\n' for name, value in constants)
    spellings = {
        "MUFFT_PLAN_PROP": "NVFFT_PLAN_PROP",
        "MUFFT": "CUFFT",
        "MUSA": "CUDA",
        "musa": "cuda",
    }
    for ours, theirs in spellings.items():
        source = source.replace(ours, theirs)
    run(
        "cc", f"-I{TOOLKIT}/include", "-includecufftXt.h", "-fsyntax-only", "-xc", "-", input=source
    )
