/* The input or the output of a transform, element by element. */
#ifndef JITFFT_TESTS_SIDE_H
#define JITFFT_TESTS_SIDE_H

#include "tests/checker/checker.h"
#include "tests/scalars.h"

#include <complex.h>

enum {
    SIDE_AXES = JITFFT_MAX_AXES + 1,
};

typedef long double complex number;

/* Axis 0 is the batch. */
struct side {
    char *re, *im; /* no `im` on a real side */
    enum ir_type storage;
    int rank;
    int halved_axis; /* on the complex side of a real transform; otherwise 0 */
    struct {
        int64_t length, bytes; /* of this side, and from one element to the next */
        int64_t full_length;   /* of the real side */
        bool is_transformed;
    } axes[SIDE_AXES];
};

struct side side_of(const jitfft_desc *complete, const struct span *data, bool is_output);

/* Points in one transform. */
int64_t side_points(const struct side *side);

struct cursor {
    int64_t index[SIDE_AXES];
    int64_t offset; /* in bytes */
};

/* Moves to the next element of the first `rank` axes. False after the last. */
static inline bool side_advance(const struct side *side, int rank, struct cursor *at)
{
    for (int axis = rank - 1; axis >= 0; axis--) {
        at->offset += side->axes[axis].bytes;
        if (++at->index[axis] < side->axes[axis].length) {
            return true;
        }
        at->offset -= at->index[axis] * side->axes[axis].bytes;
        at->index[axis] = 0;
    }
    return false;
}

static inline number side_read(const struct side *side, int64_t offset)
{
    return __builtin_complex((long double)read_real(side->storage, side->re + offset),
                             side->im ? read_real(side->storage, side->im + offset) : 0.0L);
}

/* How many elements of the whole spectrum that index of that axis stands for. The real part of the
 * inverse of a half spectrum so weighted is NumPy's C2R, be the spectrum Hermitian or not. */
static inline int side_weight(const struct side *side, int axis, int64_t index)
{
    const bool is_halved = axis != 0 && axis == side->halved_axis;
    return is_halved && index != 0 && 2 * index != side->axes[axis].full_length ? 2 : 1;
}

/* Sums of squares. */
struct deviation {
    long double signal, error;
    long double rounding; /* what storing the right answer would cost, in 16 bits only */
};

/* Compares all of `out` with FFTW's transform of `in`, in long double. */
struct deviation compare_with_fftw(struct arena *arena, const struct trial *trial,
                                   const struct side *in, const struct side *out);

/* Estimates the deviation in linear time, for transforms of one member that skip no axis. */
struct deviation compare_samples(const struct trial *trial, const struct side *in,
                                 const struct side *out);

#endif
