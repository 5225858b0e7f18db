"""`jitfft run` agrees with NumPy, and never harms a file."""

import io
import os
import resource
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from numpy import fft
from programs import Array, assert_close, jitfft

TOLERANCES = {"f64": 1e-14, "f32": 1e-6, "f16": 2e-3, "bf16": 2e-2}


def noise(lengths: tuple[int, ...], dtype: str) -> Array:
    real, imag = np.random.default_rng(1).uniform(-1, 1, (2, *lengths))
    values: Array = real + 1j * imag if "c" in dtype else real if "f" in dtype else 50 + 50 * real
    return values.astype(dtype)


def transformed(array: Array, shape: str = "") -> Array:
    np.save("in.npy", array)
    jitfft(f"run {shape} -i in.npy -o out.npy")
    result: Array = np.load("out.npy")
    return result


def frames(signal: Array) -> Array:
    return np.lib.stride_tricks.sliding_window_view(signal, 20)[::8]


def with_gaps(values: Array) -> Array:
    spread = np.zeros(2 * len(values) - 1, values.dtype)
    spread[::2] = values
    return spread


CASES: list[tuple[str, tuple[int, ...], str, Callable[[Array], Array]]] = [
    ("c2c:f32:12", (5, 12), "c8", fft.fft),
    ("c2c:f32:12", (2, 3, 12), "f8", fft.fft),
    ("c2c:f32:12:batch=5", (60,), "c8", lambda x: fft.fft(x.reshape(5, 12))),
    ("c2c:f32:12:isplit:osplit", (5, 12), "c8", fft.fft),
    ("c2c:f32:12:ostride=2", (12,), "c8", lambda x: with_gaps(fft.fft(x))),
    ("c2c:f64:37:inverse:norm=backward", (37,), "c16", fft.ifft),
    ("c2c:f64:6x10:inplace:norm=ortho", (3, 6, 10), "c16", lambda x: fft.fft2(x, norm="ortho")),
    ("c2c:f64:3x8x2:skip=0,2", (3, 8, 2), "c16", lambda x: fft.fft(x, axis=1)),
    ("c2c:f16:16", (4, 16), "c8", fft.fft),
    ("r2c:bf16:16", (4, 16), "f4", fft.rfft),
    ("r2c:f32:15", (4, 15), "f4", fft.rfft),
    ("r2c:f64:4x6:inplace", (2, 4, 6), "f8", fft.rfft2),
    ("r2c:f32:20:idist=8", (100,), "f4", lambda x: fft.rfft(frames(x))),
    ("c2r:f64:9:norm=backward", (3, 5), "c16", lambda x: fft.irfft(x, 9)),
    ("c2r:f32:4x6:inplace:norm=backward", (4, 4), "c8", fft.irfft2),
]


@pytest.mark.parametrize("shape, lengths, dtype, reference", CASES)
def test_shapes_agree_with_numpy(
    shape: str, lengths: tuple[int, ...], dtype: str, reference: Callable[[Array], Array]
) -> None:
    array = noise(lengths, dtype)
    kind, precision = shape.split(":")[:2]
    result = transformed(array, shape)
    assert_close(result, reference(array), TOLERANCES[precision])
    assert result.dtype.kind == ("f" if kind == "c2r" else "c")
    assert result.real.dtype == (np.float64 if precision == "f64" else np.float32)


@pytest.mark.parametrize("shape, lengths, dtype, reference", CASES)
def test_csv_gives_the_same_numbers_in_row_major_order(
    shape: str, lengths: tuple[int, ...], dtype: str, reference: Callable[[Array], Array]
) -> None:
    array = noise(lengths, dtype)
    parts = [array.real.ravel(), array.imag.ravel()] if "c" in dtype else [array.ravel()]
    np.savetxt("in.csv", np.transpose(parts), delimiter=",")
    jitfft(f"run {shape} -i in.csv -o out.csv")
    columns = np.loadtxt("out.csv", delimiter=",")
    result = columns if shape.startswith("c2r") else columns[:, 0] + 1j * columns[:, 1]
    assert_close(result, reference(array).ravel(), TOLERANCES[shape.split(":")[1]])


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["c8", ">c16", "f2", ">f4", "f8", "u1", ">i2", "i8"])
def test_no_shape_means_every_axis_of_any_dtype(dtype: str, order: str) -> None:
    array = noise((2, 3, 4), dtype) - np.array(60 if "i" in dtype else 0, dtype)
    array = array.astype(dtype)
    result = transformed(np.asfortranarray(array) if order == "F" else array)
    single = dtype in ("c8", "f2", ">f4")
    assert result.dtype == (np.complex64 if single else np.complex128)
    assert_close(result, fft.fftn(array), TOLERANCES["f32" if single else "f64"])


def test_16_bit_storage_rounds_as_numpy_does() -> None:
    halves = np.arange(0x7BFF, dtype=np.uint16).view(np.float16).astype(np.float64)
    values = np.concatenate([halves, -halves, (halves[1:] + halves[:-1]) / 2])
    result = transformed(values, "c2c:f16:1")
    assert np.array_equal(result.ravel(), values.astype(np.float16))


def test_csv_goes_through_pipes_without_loss() -> None:
    array = noise((12,), "c16")
    text = "".join(f"{value.real:.17g},{value.imag:.17g}\n" for value in array)
    columns = np.loadtxt(io.StringIO(jitfft("run -i -", input=text).stdout), delimiter=",")
    assert np.array_equal(columns[:, 0] + 1j * columns[:, 1], transformed(array))


@pytest.mark.parametrize(
    "shape, array, words",
    [
        ("c2c:f32:8", np.ones(12), "holds 12 numbers"),
        ("c2c:f32:8:batch=3", np.ones(16), "3 inputs of 8"),
        ("c2c:f32:8x4", np.ones((4, 8)), "holds 4x8"),
        ("c2r:f32:8", np.ones(8), "inputs of 5"),
        ("c2c:f32:8:istride=2", np.ones(8), "reach over 15"),
        ("c2c:f32:10000000000", np.ones(8), "holds 8 numbers"),
        ("c2c:f32:1000000000000", np.ones(8), "the limit is"),
        ("r2c:f32:2", np.array([1, 2j]), "number 2 has the imaginary part 2"),
        ("c2c:f16:2", np.array([1, 1e5]), "100000 is too large"),
        ("", np.ones(0), "no numbers"),
        ("", np.ones((2,) * 9), "9 axes"),
        ("", np.array(["text"]), "dtype is '<U4'"),
        ("c2c:f32:0", np.ones(8), "length '0'"),
    ],
)
def test_misfits_are_refused(shape: str, array: Array, words: str) -> None:
    np.save("in.npy", array)
    assert words in jitfft(f"run {shape} -i in.npy -o out.npy", status=1).stderr
    assert os.listdir() == ["in.npy"]


def test_every_truncation_of_a_npy_file_is_refused() -> None:
    np.save("in.npy", np.ones(2))
    whole = Path("in.npy").read_bytes()
    for size in range(len(whole)):
        Path("in.npy").write_bytes(whole[:size])
        assert "in.npy" in jitfft("run -i in.npy", status=1).stderr


@pytest.mark.parametrize("output", ["in.csv", "./in.csv", "soft.csv", "hard.csv"])
def test_the_input_is_never_replaced(output: str) -> None:
    Path("in.csv").write_text("1\n2\n")
    os.symlink("in.csv", "soft.csv")
    os.link("in.csv", "hard.csv")
    assert "is the input" in jitfft(f"run -i in.csv -o {output}", status=1).stderr
    assert Path("in.csv").read_text() == "1\n2\n"


def test_a_failed_write_leaves_the_old_output() -> None:
    def limit_file_size() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    np.save("in.npy", noise((20000, 12), "c8"))
    Path("out.csv").write_text("old")
    outcome = jitfft("run c2c:f32:12 -i in.npy -o out.csv", status=1, preexec_fn=limit_file_size)
    assert "cannot write out.csv: File too large" in outcome.stderr
    assert Path("out.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["in.npy", "out.csv"]


def test_an_output_keeps_its_link_and_permissions() -> None:
    Path("in.csv").write_text("1\n2\n")
    Path("real.csv").touch(mode=0o600)
    os.symlink("real.csv", "out.CSV")
    jitfft("run -i in.csv -o out.CSV")
    assert Path("real.csv").read_text() == "3,0\n-1,0\n"
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "files, words",
    [
        ("-i absent.csv", "cannot read absent.csv: No such file"),
        ("-i .", "cannot read .: Is a directory"),
        ("-i in.csv -o out.wav", "must end in .npy or .csv"),
        ("-i in.csv -o absent/out.csv", "cannot write absent/out.csv: No such file"),
        ("-i in.csv -o /dev/full", "No space left"),
    ],
)
def test_bad_files_are_named(files: str, words: str) -> None:
    Path("in.csv").write_text("1\n2\n")
    assert words in jitfft(f"run {files}", status=1).stderr
