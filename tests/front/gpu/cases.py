"""Seeded calls in NumPy's FFT interface, and a tally of their errors that also reads the log."""

import sys
from dataclasses import dataclass
from typing import Any, Callable, Optional

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

FUNCTIONS = "fft ifft rfft irfft hfft ihfft fftn ifftn rfftn irfftn".split()
TAKE_REALS = {"rfft", "ihfft", "rfftn"}
GIVE_REALS = {"irfft", "hfft", "irfftn"}

# Each makes an array of the same shape and values, which lies otherwise in memory.
VIEWS = ["packed", "packed", "transposed", "stepped", "offset"]


@dataclass
class Case:
    function: str
    values: Array
    axes: list[int]
    lengths: list[int]
    norm: str
    view: str

    def __str__(self) -> str:
        return (
            f"{self.function} {self.values.dtype}{self.values.shape} {self.view} "
            f"axes={self.axes} n={self.lengths} norm={self.norm}"
        )

    @property
    def tolerance(self) -> float:
        return 2e-6 if self.values.real.dtype == np.float32 else 1e-14

    def apply(self, module: Any, array: Any) -> Any:
        """The libraries differ in the names of these arguments, but not in their order."""
        function = getattr(module, self.function)
        if self.function.endswith("n"):
            return function(array, tuple(self.lengths), tuple(self.axes), self.norm)
        return function(array, self.lengths[0], self.axes[0], self.norm)

    def expected(self) -> Array:
        return np.asarray(self.apply(np.fft, widened(self.values)))

    def place(self, upload: Callable[[Array], Any]) -> Any:
        """Yields the values on the device, in the case's view."""
        values = self.values
        if self.view == "transposed":
            return upload(np.ascontiguousarray(values.swapaxes(0, -1))).swapaxes(0, -1)
        if self.view == "stepped":
            return upload(values.repeat(2, axis=-1))[..., ::2]
        if self.view == "offset":
            return upload(np.concatenate([values.flat[:1], values.flat]))[1:].reshape(values.shape)
        return upload(values)


def widened(values: Array) -> Array:
    return values.astype(np.promote_types(values.dtype, np.float64))


def noise(random: np.random.Generator, shape: tuple[int, ...], dtype: npt.DTypeLike) -> Array:
    values = random.uniform(-1, 1, shape) + 1j * random.uniform(-1, 1, shape)
    return np.asarray(values if np.dtype(dtype).kind == "c" else values.real, dtype=dtype)


def draw_length(random: np.random.Generator, most: int) -> int:
    bits = random.uniform(2, np.log2(most))
    return int(2 ** (np.floor(bits) if random.random() < 0.25 else bits))


def draw_case(seed: int) -> Case:
    random = np.random.default_rng(seed)
    function = FUNCTIONS[seed % len(FUNCTIONS)]
    rank = int(random.integers(2, 4)) if function.endswith("n") else 1
    lengths = [draw_length(random, {1: 100_000, 2: 400, 3: 48}[rank]) for _ in range(rank)]
    shape = [int(random.integers(1, 6)) for _ in range(rank + int(random.integers(0, 3)))]
    axes = sorted(int(axis) for axis in random.permutation(len(shape))[:rank])
    for axis, length in zip(axes, lengths):
        shape[axis] = length
    if function in GIVE_REALS:
        shape[axes[-1]] = lengths[-1] // 2 + 1
    dtypes = ["float32", "float64"] if function in TAKE_REALS else ["complex64", "complex128"]
    values = noise(random, tuple(shape), dtypes[int(random.random() < 0.3)])
    norm = str(random.choice(["backward", "forward", "ortho"]))
    return Case(function, values, axes, lengths, norm, str(random.choice(VIEWS)))


class Tally:
    """Runs checks one after another, whatever becomes of each. The standard error must be a file
    that takes jitfft's log, and each check must add the first run of a new handle to it."""

    def __init__(self) -> None:
        self.log = open("/proc/self/fd/2", encoding="utf-8", errors="replace")
        self.count = 0
        self.failures = 0

    def check(self, name: object, tolerance: float, compute: Callable[[], tuple[Any, Any]]) -> None:
        """`compute` yields what the library gave and what it should have."""
        self.count += 1
        self.log.read()
        fault: Optional[str]
        try:
            fault = compare(*compute(), tolerance)
        except Exception as error:  # Each library has its own kinds.
            fault = f"{type(error).__name__}: {str(error)[:200]}"
        lines = self.log.read().splitlines()
        if not fault and not any(" first ran on " in line for line in lines):
            fault = "no run reached jitfft"
        if fault:
            self.failures += 1
        if fault and self.failures <= 3:
            said = [line for line in lines if " cuFFT: " in line and " first ran " not in line]
            print(f"{name}: {fault}", *said[-1:], sep="\n  ", flush=True)

    def finish(self) -> None:
        print(f"{self.count} cases, {self.failures} failed")
        sys.exit(1 if self.failures else 0)


def compare(actual: Array, expected: Array, tolerance: float) -> Optional[str]:
    if actual.shape != expected.shape:
        return f"the shape is {actual.shape}, not {expected.shape}"
    error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    return None if error <= tolerance else f"the error is {error:.2g}"
