"""The example for small boards, under their limits, against NumPy."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


def board(path: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [os.environ["JITFFT_TEST_BOARD"], path],
        env={**os.environ, "JITFFT_OPENCL_TARGET": "opencl-embedded"},
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize("length", [16, 1 << 20])
def test_the_spectrum_is_numpys(tmp_path: Path, length: int) -> None:
    signal = np.random.default_rng(length).integers(-99, 100, (length, 2))
    (tmp_path / "in.csv").write_text("".join(f"{re},{im}\r\n" for re, im in signal.tolist()))
    result = board(tmp_path / "in.csv")
    assert result.returncode == 0, result.stderr
    assert "kernel 0: " in result.stderr
    spectrum = np.loadtxt(result.stdout.splitlines(), delimiter=",") @ [1, 1j]
    expected = np.fft.fft(signal @ [1, 1j])
    assert np.linalg.norm(spectrum - expected) < 5e-7 * np.linalg.norm(expected)


@pytest.mark.parametrize("line", ["re,im", "1;2", "1,2,3", "1,", "1,5;2,5"])
def test_another_form_is_refused_by_its_line(tmp_path: Path, line: str) -> None:
    (tmp_path / "in.csv").write_text(f"1,2\n\n{line}\n")
    result = board(tmp_path / "in.csv")
    assert (result.returncode, result.stdout) == (1, "")
    assert "line 3" in result.stderr
