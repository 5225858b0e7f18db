"""`jitfft run` with expressions agrees with NumPy."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from numpy import fft
from programs import COMMAND, Array, assert_close, run

RANDOM = np.random.default_rng(1)


def fused(line: str, **arrays: Array) -> Array:
    for name, array in arrays.items():
        np.save(name, array)
    run(COMMAND, "run", *shlex.split(line), "-o", "out.npy")
    result: Array = np.load("out.npy")
    return result


def test_a_windowed_power_spectrum_of_integers_and_its_sum() -> None:
    frames = RANDOM.integers(-30000, 30000, (3, 10, 400), dtype=np.int16)
    power = abs(fft.rfft(frames * np.hanning(400))) ** 2
    options = "-i frames.npy --array w=w.npy --load 'x * w[i]' --store 'norm(x)'"
    result = fused(f"r2c:f32:400:itype=i16 {options}", frames=frames, w=np.hanning(400))
    assert result.dtype == np.float32
    assert_close(result, power, 1e-6)
    assert_close(fused(f"r2c:f32:400:reduce=sum:overbatch {options}"), power.sum((0, 1)), 1e-6)
    assert_close(fused(f"r2c:f64:400:reduce=max:ostart=9 {options}"), power[..., 9:].max(2), 1e-14)


def test_linear_convolution_and_correlation() -> None:
    x, taps = RANDOM.normal(size=(2, 100)), RANDOM.normal(size=29)
    np.save("h", fused("r2c:f64:128:ilength=29 -i taps.npy", taps=taps))
    shape = "r2r:f64:128:ilength=100:norm=backward"
    full = fused(f"{shape} -i x.npy --array h=h.npy --product 'x * h[i]'", x=x)
    assert_close(full, np.array([np.convolve(row, taps) for row in x]), 1e-14)
    valid = fused(
        f"'{shape}:olength=72:reduce=sum:product={{x * conj(H[i])}}' -i x.npy --array H=h.npy"
        " --tally 'norm(x) / n' --scalar n=128 --tallies energies.npy"
    )
    assert_close(valid, np.array([np.correlate(row, taps) for row in x]), 1e-14)
    assert_close(np.load("energies.npy"), (x * x).sum(1), 1e-14)


def test_a_dct_of_blocks() -> None:
    x = RANDOM.normal(size=(5, 8, 8))
    matrix = 2 * np.cos(np.pi * np.outer(np.arange(8), np.arange(8) + 0.5) / 8)
    assert_close(fused("r2r:f64:8x8:basis=dct2 -i x.npy", x=x), matrix @ x @ matrix.T, 1e-14)


def test_a_gather_with_no_input_writes_integers() -> None:
    result = fused(
        "r2r:f32:4:skip=0:otype=i32 --array a=a.npy --array p=p.npy --store 'a[p[i]]'",
        a=np.array([2**31 - 1, -1, 7]),
        p=np.array([1, 3, 0, -1]),
    )
    assert result.dtype == np.int32 and list(result) == [-1, 0, 2**31 - 1, 0]


@pytest.mark.parametrize(
    "line, reason",
    [
        ("c2c:f32:4 -i x.npy --load 'x +'", "column 4: expected a value"),
        ("c2c:f32:4 --load 'x + 1'", "name the input"),
        ("r2c:f32:4:itype=i16 -i x.npy", "0.5 is no 16-bit integer"),
        ("'c2c:f32:4:scalars={g}' -i x.npy", "--scalar g=NUMBER"),
        ("'c2c:f32:4:arrays={real w[5]}' -i x.npy --array w=x.npy", "holds 4 numbers"),
        ("c2c:f32:4 -i x.npy --scalar g=one", "no number"),
        ("c2c:f32:4 --load 1 --array w=x.npy -o x.npy", "is the input"),
        ("c2c:f32:4:reduce=sum -i x.npy --product x --tally 1 --tallies x.npy", "is the input"),
        ("c2c:f32:4:reduce=sum --load 1 --product x --tally 1 --tallies a.npy -o a.npy", "two"),
    ],
)
def test_mistakes_are_named_and_harm_no_file(line: str, reason: str) -> None:
    np.save("x", np.full(4, 0.5))
    before = Path("x.npy").read_bytes()
    assert reason in run(COMMAND, "run", *shlex.split(line), status=1).stderr
    assert Path("x.npy").read_bytes() == before
