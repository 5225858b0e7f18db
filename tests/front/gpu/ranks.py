"""A 3-D transform in slabs over MPI ranks that share one GPU. The local work is the strided
one-dimensional plans that heFFTe makes, and the ranks plan them at the same moment."""

import ctypes
import os
import sys
from importlib import import_module

import numpy as np
from cases import Array, compare, noise

Z2Z, FORWARD, TO_DEVICE, TO_HOST = 0x69, -1, 1, 2

world = import_module("mpi4py.MPI").COMM_WORLD
cufft = ctypes.CDLL("libcufft.so.12")
cudart = ctypes.CDLL(os.environ.get("CUDA_HOME", "/usr/local/cuda") + "/lib64/libcudart.so")


def check(result: int) -> None:
    if result != 0:
        print(f"rank {world.rank}: a call gave {result}", flush=True)
        world.Abort(1)


def transform(box: Array, axis: int) -> None:
    """In place. Pencils of the middle axis are not evenly spaced, so it goes a plane at a time."""
    stride = box.strides[axis] // box.itemsize
    planes = box.shape[0] if axis == 1 else 1
    length = ctypes.byref(ctypes.c_int(box.shape[axis]))
    layout = (length, stride, box.shape[2] if axis == 2 else 1)
    batch = box.size // planes // box.shape[axis]
    plan = ctypes.c_int()
    data, host = ctypes.c_void_p(), ctypes.c_void_p(box.ctypes.data)
    size, work_size = ctypes.c_size_t(box.nbytes), ctypes.byref(ctypes.c_size_t())

    check(cudart.cudaMalloc(ctypes.byref(data), size))
    check(cudart.cudaMemcpy(data, host, size, TO_DEVICE))
    world.Barrier()
    check(cufft.cufftCreate(ctypes.byref(plan)))
    check(cufft.cufftMakePlanMany(plan, 1, length, *layout, *layout, Z2Z, batch, work_size))
    for plane in range(planes):
        start = ctypes.c_void_p((data.value or 0) + plane * box.strides[0])
        check(cufft.cufftExecZ2Z(plan, start, start, FORWARD))
    check(cudart.cudaMemcpy(host, data, size, TO_HOST))
    check(cufft.cufftDestroy(plan))
    check(cudart.cudaFree(data))


def main() -> None:
    whole = noise(np.random.default_rng(0), (12 * world.size, 10 * world.size, 101), "complex128")
    slab = np.split(whole, world.size, axis=0)[world.rank].copy()
    transform(slab, 2)
    transform(slab, 1)
    slab = np.ascontiguousarray(np.concatenate(world.alltoall(np.split(slab, world.size, axis=1))))
    transform(slab, 0)

    expected = np.split(np.fft.fftn(whole), world.size, axis=1)[world.rank]
    faults = [fault for fault in world.allgather(compare(slab, expected, 1e-14)) if fault]
    if world.rank == 0:
        print(f"{world.size} ranks, {len(faults)} wrong", *faults[:1])
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
