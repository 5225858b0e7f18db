"""Checks a library's FFTs against NumPy's.

Usage: agree.py torch|cupy|jax FIRST END, for the generated cases with those seeds
       agree.py torch-features|torch-compile
"""

import os
import sys
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from cases import Array, Case, Tally, draw_case, noise, widened

Pair = tuple[Array, Array]

# "cpu" tries out the checks themselves, on a machine with no GPU.
TORCH_DEVICE = os.environ.get("TORCH_DEVICE", "cuda")

# The libraries keep plans, and only a new one shows in the log. So each check drops them first.


def fresh_torch() -> Any:
    torch = import_module("torch")
    if TORCH_DEVICE == "cuda":
        torch.backends.cuda.cufft_plan_cache.clear()
    return torch


def to_torch(values: Array) -> Any:
    return import_module("torch").from_numpy(values).to(TORCH_DEVICE)


def from_torch(tensor: Any) -> Array:
    return np.asarray(tensor.detach().cpu().resolve_conj().resolve_neg().numpy())


# ---- Generated cases ----


def by_torch(case: Case) -> Pair:
    return from_torch(case.apply(fresh_torch().fft, case.place(to_torch))), case.expected()


def torch_gradient(case: Case) -> Pair:
    """NumPy has no gradients, so the reference is PyTorch's own on the host, in f64."""
    torch = fresh_torch()
    gradients = []
    for leaf in (case.place(to_torch), torch.from_numpy(widened(case.values))):
        result = case.apply(torch.fft, leaf.requires_grad_())
        weights = noise(np.random.default_rng(0), result.shape, from_torch(result).dtype)
        result.backward(torch.from_numpy(weights).to(result.device))
        gradients.append(from_torch(leaf.grad))
    return gradients[0], gradients[1]


def by_cupy(case: Case) -> Pair:
    cupy = import_module("cupy")
    cupy.fft.config.get_plan_cache().clear()
    return cupy.asnumpy(case.apply(cupy.fft, case.place(cupy.asarray))), case.expected()


def cupy_in_place(case: Case) -> Pair:
    cupy = import_module("cupy")
    cupy.fft.config.get_plan_cache().clear()
    scipy_fft = import_module("cupyx.scipy.fft")
    result = scipy_fft.fftn(cupy.asarray(case.values), axes=case.axes, overwrite_x=True)
    return cupy.asnumpy(result), np.fft.fftn(widened(case.values), axes=case.axes)


def by_jax(case: Case) -> Pair:
    jax = import_module("jax")
    jax.config.update("jax_enable_x64", True)
    jax.clear_caches()
    result = jax.jit(partial(case.apply, jax.numpy.fft))(case.values)
    return np.asarray(result), case.expected()


def check_generated(tally: Tally, library: str, seeds: range) -> None:
    compute = {"torch": by_torch, "cupy": by_cupy, "jax": by_jax}[library]
    for seed in seeds:
        case = draw_case(seed)
        tally.check(f"{seed}: {case}", case.tolerance, partial(compute, case))
        if library == "torch" and seed % 7 == 0:
            tally.check(f"{seed}: gradient, {case}", case.tolerance, partial(torch_gradient, case))
        if library == "cupy" and case.function == "fftn":
            tally.check(f"{seed}: in place, {case}", case.tolerance, partial(cupy_in_place, case))


# ---- The rest of PyTorch ----


def stft(length: int, hop: int, dtype: str) -> Pair:
    signal = noise(np.random.default_rng(length), (3, 8000), dtype)
    window = np.hanning(length).astype(signal.real.dtype)
    result = fresh_torch().stft(
        to_torch(signal), length, hop, window=to_torch(window), center=False, return_complex=True
    )
    frames = np.lib.stride_tricks.sliding_window_view(widened(signal), length, axis=-1)[:, ::hop]
    spectra = np.fft.fft(frames * window).swapaxes(1, 2)
    return from_torch(result), spectra[:, : result.shape[1]]


def overlapping_frames() -> Pair:
    signal = noise(np.random.default_rng(0), (16000,), "float32")
    result = fresh_torch().fft.rfft(to_torch(signal).unfold(0, 400, 161))
    frames = np.lib.stride_tricks.sliding_window_view(widened(signal), 400)[::161]
    return from_torch(result), np.fft.rfft(frames)


def stft_and_back() -> Pair:
    """The round trip is the identity, so the gradient of half its energy is the signal."""
    torch = fresh_torch()
    signal = noise(np.random.default_rng(0), (2, 4096), "float32")
    leaf = to_torch(signal).requires_grad_()
    window = torch.hann_window(512, device=TORCH_DEVICE)
    spectra = torch.stft(leaf, 512, 128, window=window, return_complex=True)
    (torch.istft(spectra, 512, 128, window=window, length=4096).square().sum() / 2).backward()
    return from_torch(leaf.grad), signal


def half_precision(function: str, shape: tuple[int, ...]) -> Pair:
    torch = fresh_torch()
    pairs = noise(np.random.default_rng(0), (*shape, 2), "float16")
    if function.startswith("rfft"):
        tensor, values = to_torch(pairs[..., 0].copy()), widened(pairs[..., 0])
    else:
        tensor, values = torch.view_as_complex(to_torch(pairs)), widened(pairs) @ np.array([1, 1j])
    result = getattr(torch.fft, function)(tensor)
    if result.is_complex():
        result = torch.view_as_complex(torch.view_as_real(result).float())
    return widened(from_torch(result)), getattr(np.fft, function)(values)


def graph(length: int) -> Pair:
    """Plans under capture, and replays twice, the second time on new values."""
    torch = fresh_torch()
    values = noise(np.random.default_rng(length), (2, length), "float32")
    tensor = to_torch(np.zeros_like(values))
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        result = torch.fft.rfft(tensor)
    captured.replay()
    tensor.copy_(to_torch(values))
    captured.replay()
    return from_torch(result), np.fft.rfft(widened(values))


def check_torch_features(tally: Tally) -> None:
    for length, hop, dtype in [(400, 160, "float32"), (512, 99, "float64"), (63, 7, "complex64")]:
        tally.check(f"stft {length} {dtype}", 2e-6, partial(stft, length, hop, dtype))
    tally.check("overlapping frames", 2e-6, overlapping_frames)
    tally.check("stft, istft and their gradient", 2e-6, stft_and_back)
    halves = {"fft": (3, 1024), "rfft": (3, 256), "irfft": (3, 65), "fft2": (2, 32, 64)}
    for function, shape in halves.items():
        tally.check(f"half {function}", 2e-3, partial(half_precision, function, shape))
    for length in (131, 524309):
        tally.check(f"graph {length}", 2e-6, partial(graph, length))


def compiled() -> Pair:
    torch = fresh_torch()
    values = noise(np.random.default_rng(0), (8, 750), "float32")
    function = torch.compile(lambda x: torch.fft.irfft(torch.fft.rfft(x.sin() + 1)).cos() * 2)
    return from_torch(function(to_torch(values))), np.cos(np.sin(widened(values)) + 1) * 2


def check_torch_compile(tally: Tally) -> None:
    """Triton's LLVM is kept in this process, and jitfft compiles both before and after it."""
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    check_generated(tally, "torch", range(9001, 9002))
    tally.check("torch.compile", 5e-6, compiled)
    check_generated(tally, "torch", range(9003, 9005))


def main(name: str, *seeds: str) -> None:
    tally = Tally()
    if seeds:
        check_generated(tally, name, range(*map(int, seeds)))
    else:
        {"torch-features": check_torch_features, "torch-compile": check_torch_compile}[name](tally)
    tally.finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
