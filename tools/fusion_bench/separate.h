/* The kernels that a cuFFT program would run around its transforms. Each moves 16 bytes a thread
 * wherever its arrays allow, and is queued on the stream. Counts are of reals, unless they say. */
#ifndef JITFFT_TOOLS_FUSION_BENCH_SEPARATE_H
#define JITFFT_TOOLS_FUSION_BENCH_SEPARATE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SUMMED_ROWS = 2048, /* at most so many rows of partial sums */
};

/* `length` is a multiple of 4. */
void queue_window(void *stream, const void *in, const void *window, void *out, int64_t length,
                  int64_t count);

/* In place, on that many complex numbers, in members of `bins`. */
void queue_product(void *stream, void *spectra, const void *filter, int64_t bins, int64_t count);

/* The squared magnitudes of that many complex numbers. */
void queue_norms(void *stream, const void *spectra, void *out, int64_t count);

/* The sum of the squared magnitudes over the batch. */
void queue_summed_norms(void *stream, const void *spectra, void *partial, void *out, int64_t bins,
                        int64_t batch);

#ifdef __cplusplus
}
#endif

#endif
