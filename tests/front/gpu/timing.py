"""Times PyTorch's FFTs by the wall clock, on whichever cuFFT is loaded, and prints JSON.

Usage: timing.py calls         microseconds for each of ten calls, once planned
       timing.py lengths I N   seconds for every Nth of 300 random lengths, planning included
       timing.py both          the lengths, all of them, and then the calls
"""

import json
import statistics
import sys
import time
from typing import Any, Callable

import numpy as np
from agree import TORCH_DEVICE, fresh_torch

torch = fresh_torch()
REAL, COMPLEX, DOUBLE = torch.float32, torch.complex64, torch.float64


def spectrogram(signal: Any) -> Any:
    window = torch.ones(400, device=TORCH_DEVICE)
    return torch.stft(signal, 400, 160, window=window, return_complex=True)


def convolve(signal: Any) -> Any:
    spectrum = torch.fft.rfft(signal, 2 * signal.shape[-1])
    return torch.fft.irfft(spectrum * spectrum)


CALLS: list[tuple[Callable[[Any], Any], str, tuple[int, ...], Any]] = [
    (torch.fft.fft, "fft", (1, 1024), COMPLEX),
    (torch.fft.fft, "fft", (8192, 4096), COMPLEX),
    (torch.fft.fft, "fft", (32768, 1009), COMPLEX),
    (torch.fft.fft, "fft", (32, 1 << 20), COMPLEX),
    (torch.fft.rfft, "rfft", (1024, 44100), REAL),
    (torch.fft.fft2, "fft2", (512, 256, 256), COMPLEX),
    (torch.fft.rfft2, "rfft2", (64, 16, 224, 224), REAL),
    (torch.fft.rfftn, "rfftn", (256, 256, 256), DOUBLE),
    (spectrogram, "stft 400/160", (64, 480000), REAL),
    (convolve, "rfft, square, irfft", (2048, 8192), REAL),
]


def seconds_for(function: Callable[[Any], Any], tensor: Any, repeats: int) -> float:
    torch.get_device_module(TORCH_DEVICE).synchronize()
    start = time.perf_counter()
    for _ in range(repeats):
        function(tensor)
    torch.get_device_module(TORCH_DEVICE).synchronize()
    return (time.perf_counter() - start) / repeats


def time_calls() -> dict[str, float]:
    times = {}
    for function, name, shape, dtype in CALLS:
        tensor = torch.randn(shape, dtype=dtype, device=TORCH_DEVICE)
        seconds_for(function, tensor, 2)
        label = f"{name} {str(dtype).split('.')[1]} {'x'.join(map(str, shape))}"
        times[label] = 1e6 * statistics.median(seconds_for(function, tensor, 10) for _ in range(5))
    return times


def time_lengths(first: int, step: int) -> float:
    lengths = np.random.default_rng(0).choice(np.arange(100, 10001), 300, replace=False)
    data = torch.randn(16 * 10000, dtype=COMPLEX, device=TORCH_DEVICE)
    seconds_for(torch.fft.fft, data[:16], 1)  # Starts the library.
    return sum(
        seconds_for(torch.fft.fft, data[: 16 * length].view(16, length), 1)
        for length in lengths[first::step].tolist()
    )


def main(what: str, first: str = "0", step: str = "1") -> None:
    results: dict[str, Any] = {}
    if what != "calls":
        results["lengths"] = time_lengths(int(first), int(step))
    if what != "lengths":
        results["calls"] = time_calls()
    print(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
