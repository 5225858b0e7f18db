"""The benchmark beside cuFFT, run on the host with FFTW standing in, and its plot."""

import csv
import math
import os
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from programs import ROOT, run

PEERS = os.environ.get("JITFFT_TEST_PEERS", "")
needs_peers = pytest.mark.skipif(not PEERS, reason="the benchmark needs the CUDA toolkit to build")


def measure(line: str, status: int = 0) -> list[dict[str, str]]:
    run(PEERS, "--device", "host", "--csv", "out.csv", *line.split(), status=status)
    with open("out.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def listed(line: str) -> list[list[str]]:
    return [row.split(" # ") for row in run(PEERS, "--list", *line.split()).stdout.splitlines()]


@needs_peers
def test_shapes_are_chosen() -> None:
    assert len(listed("")) == 202
    assert len(listed("--class prime,any")) == 22 + 26
    assert len(listed("--class real --match c2r --every 2")) == 3
    assert listed("--fresh 3 --seed 5") == listed("--fresh 3 --seed 5") != listed("--fresh 3")
    counts = Counter(group for _, group in listed("--fresh 3"))
    assert counts == {**{group: 3 for _, group in listed("")}, "one-kernel": 30}


@needs_peers
def test_fresh_shapes_belong_to_their_class() -> None:
    for shape, group in listed("--fresh 50 --class prime,pow2,one-kernel"):
        length = int(shape.split(":")[2])
        if group == "prime":
            assert all(length % factor for factor in range(2, math.isqrt(length) + 1))
        else:
            assert length * (16 if "f64" in shape else 8) <= 128 << 10
            assert pow(2 if group == "pow2" else math.factorial(31), 20, length) == 0


@needs_peers
def test_every_form_passes_its_checks() -> None:
    forms = "--form plain --form inplace --form inverse --form strided"
    rows = measure(f"c2c:f32:12:batch=5 r2c:f64:4x6:batch=2 c2r:f32:3x9:batch=2 {forms}")
    assert len(rows) == 12
    for row in rows:
        assert 0 < float(row["jitfft_error"]) <= float(row["error_bound"])
        assert float(row["cufft_error"] or 0) <= float(row["error_bound"])
        ratio = float(row["cufft_us"]) / float(row["jitfft_us"])
        assert float(row["speedup"]) == pytest.approx(ratio, rel=0.01)


@needs_peers
def test_the_run_goes_on_past_failures() -> None:
    rows = measure("c2c:f32:13,17,19:batch=99 c2c:f16:8 c2c:f32:12:batch=5 --timeout 5", status=1)
    words = ["differs from cuFFT's", "process ended", "no result within 5 s", "f32 or f64", ""]
    assert [word in row["failure"] for word, row in zip(words, rows)] == [True] * 5
    assert not rows[-1]["failure"]


@needs_peers
@pytest.mark.parametrize("mode, column", [("plan", "jitfft_disk_ms"), ("call", "jitfft_call_us")])
def test_the_other_modes(mode: str, column: str) -> None:
    assert float(measure(f"c2c:f32:12:batch=5 --mode {mode}")[0][column]) > 0


def test_tables_and_plot() -> None:
    Path("in.csv").write_text(
        "class,shape,copy_us,cufft_us,jitfft_us,vkfft_recorded_us,card,failure\n"
        "2d,c2c:f32:8x8,100,1600,200,400,<card>,\n"
        "2d,c2c:f32:64x64,100,100,200,,<card>,\n"
        "2d,c2c:f32:9x9,100,100,1,,<card>,wrong\n"
        "latency,c2c:f32:256,1,3,1,1,<card>,\n"
    )
    text = run(sys.executable, ROOT / "tools/bench/plot.py", "in.csv", "--svg", "out.svg").stdout
    assert "| **throughput** | 2 | 4.00 | 2.00 | 2.00 | 2.00 |" in text
    assert "| `c2c:f32:64x64` | 2d | 100.0 | 200.0 | 0.50 |" in text
    assert "Failed, and left out: `c2c:f32:9x9`" in text
    assert len(ElementTree.parse("out.svg").findall("{*}g/{*}circle")) == 4
