/* The kernels that a cuFFT program would run around its transforms. */
#include "separate.h"

#include <algorithm>

namespace
{

constexpr unsigned THREADS = 256;

unsigned blocks_for(int64_t items)
{
    return static_cast<unsigned>((items + THREADS - 1) / THREADS);
}

__device__ unsigned position()
{
    return blockIdx.x * THREADS + threadIdx.x;
}

__device__ float norm(float re, float im)
{
    return re * re + im * im;
}

__global__ void window(const float4 *__restrict__ in, const float4 *__restrict__ weights,
                       float4 *__restrict__ out, unsigned length, unsigned count)
{
    const unsigned at = position();
    if (at < count) {
        const float4 x = in[at];
        const float4 w = weights[at % length];
        out[at] = {x.x * w.x, x.y * w.y, x.z * w.z, x.w * w.w};
    }
}

__global__ void product(float4 *__restrict__ spectra, const float2 *__restrict__ filter,
                        unsigned bins, unsigned pairs)
{
    const unsigned at = position();
    if (at < pairs) {
        const float4 x = spectra[at];
        const unsigned bin = 2 * at % bins;
        const float2 g = filter[bin];
        const float2 h = filter[bin + 1 < bins ? bin + 1 : 0];
        spectra[at] = {x.x * g.x - x.y * g.y, x.x * g.y + x.y * g.x, x.z * h.x - x.w * h.y,
                       x.z * h.y + x.w * h.x};
    }
}

__global__ void norms(const float4 *__restrict__ spectra, float4 *__restrict__ out, unsigned quads)
{
    const unsigned at = position();
    if (at < quads) {
        const float4 a = spectra[2 * at];
        const float4 b = spectra[2 * at + 1];
        out[at] = {norm(a.x, a.y), norm(a.z, a.w), norm(b.x, b.y), norm(b.z, b.w)};
    }
}

/* The threads cover whole members, so each stays on its bin as it strides through the batch. */
__global__ void partial_sums(const float2 *__restrict__ spectra, float *__restrict__ partial,
                             unsigned stride, unsigned count)
{
    if (position() < stride) {
        float sum = 0;
#pragma unroll 8
        for (unsigned at = position(); at < count; at += stride) {
            sum += norm(spectra[at].x, spectra[at].y);
        }
        partial[position()] = sum;
    }
}

/* A block for every 32 bins, with a warp for every 32nd row. */
__global__ void final_sums(const float *__restrict__ partial, float *__restrict__ out,
                           unsigned bins, unsigned rows)
{
    __shared__ float sums[32][32];
    const unsigned bin = blockIdx.x * 32 + threadIdx.x;
    float sum = 0;
#pragma unroll 8
    for (unsigned row = threadIdx.y; row < rows && bin < bins; row += 32) {
        sum += partial[row * bins + bin];
    }
    sums[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y == 0 && bin < bins) {
        for (unsigned row = 1; row < 32; row++) {
            sum += sums[row][threadIdx.x];
        }
        out[bin] = sum;
    }
}

} // namespace

void queue_window(void *stream, const void *in, const void *weights, void *out, int64_t length,
                  int64_t count)
{
    window<<<blocks_for(count / 4), THREADS, 0, static_cast<cudaStream_t>(stream)>>>(
        static_cast<const float4 *>(in), static_cast<const float4 *>(weights),
        static_cast<float4 *>(out), length / 4, count / 4);
}

void queue_product(void *stream, void *spectra, const void *filter, int64_t bins, int64_t count)
{
    const int64_t pairs = (count + 1) / 2;
    product<<<blocks_for(pairs), THREADS, 0, static_cast<cudaStream_t>(stream)>>>(
        static_cast<float4 *>(spectra), static_cast<const float2 *>(filter), bins, pairs);
}

void queue_norms(void *stream, const void *spectra, void *out, int64_t count)
{
    const int64_t quads = (count + 3) / 4;
    norms<<<blocks_for(quads), THREADS, 0, static_cast<cudaStream_t>(stream)>>>(
        static_cast<const float4 *>(spectra), static_cast<float4 *>(out), quads);
}

void queue_summed_norms(void *stream, const void *spectra, void *partial, void *out, int64_t bins,
                        int64_t batch)
{
    int units = 0;
    cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0);
    const int64_t rows = std::clamp<int64_t>(units * 2048 / bins, 1, SUMMED_ROWS);
    const auto queue = static_cast<cudaStream_t>(stream);
    partial_sums<<<blocks_for(rows * bins), THREADS, 0, queue>>>(
        static_cast<const float2 *>(spectra), static_cast<float *>(partial), rows * bins,
        bins * batch);
    final_sums<<<(bins + 31) / 32, dim3(32, 32), 0, queue>>>(static_cast<const float *>(partial),
                                                             static_cast<float *>(out), bins, rows);
}
