/* The right answer: FFTW's in long double, or sums by the definition where that is too slow. */
#include "tests/checker/side.h"

#include "tests/random.h"

#include <fftw3.h>
#include <pthread.h>

enum {
    SAMPLES = 2, /* of each side */
    RUN = 1024,  /* elements that share a table of phases */
};

static long double squared(number z)
{
    return creall(z) * creall(z) + cimagl(z) * cimagl(z);
}

static long double rounding_error(enum ir_type storage, long double value)
{
    char stored[sizeof(double)];
    write_real(storage, stored, (double)value);
    return read_real(storage, stored) - value;
}

static void deviate(struct deviation *sums, const struct side *side, int64_t offset, number right)
{
    right = side->im ? right : creall(right);
    sums->signal += squared(right);
    sums->error += squared(side_read(side, offset) - right);
    if (ir_type_bytes(side->storage) == 2) {
        sums->rounding += squared(rounding_error(side->storage, creall(right))) +
                          squared(rounding_error(side->storage, cimagl(right)));
    }
}

/* In a packed array of the full lengths. */
static int64_t packed_position(const struct side *side, const struct cursor *at)
{
    int64_t position = 0;
    for (int axis = 0; axis < side->rank; axis++) {
        position = position * side->axes[axis].full_length + at->index[axis];
    }
    return position;
}

static void transform_packed(const struct side *side, number *data, int sign)
{
    static pthread_mutex_t planning = PTHREAD_MUTEX_INITIALIZER;
    fftwl_iodim64 dims[2][SIDE_AXES]; /* loops, then transformed axes */
    int counts[2] = {0};
    int64_t stride = 1;
    for (int axis = side->rank - 1; axis >= 0; axis--) {
        const bool which = side->axes[axis].is_transformed;
        dims[which][counts[which]++] =
            (fftwl_iodim64){side->axes[axis].full_length, stride, stride};
        stride *= side->axes[axis].full_length;
    }
    pthread_mutex_lock(&planning);
    fftwl_plan plan = fftwl_plan_guru64_dft(counts[1], dims[1], counts[0], dims[0], data, data,
                                            sign, FFTW_ESTIMATE);
    pthread_mutex_unlock(&planning);
    fftwl_execute(plan);
    pthread_mutex_lock(&planning);
    fftwl_destroy_plan(plan);
    pthread_mutex_unlock(&planning);
}

struct deviation compare_with_fftw(struct arena *arena, const struct trial *trial,
                                   const struct side *in, const struct side *out)
{
    int64_t count = 1;
    for (int axis = 0; axis < in->rank; axis++) {
        count *= in->axes[axis].full_length;
    }
    number *data = NEW_ARRAY(arena, number, count);
    const int64_t spoiled = trial->spoiler != 0 ? trial->desc.batch / 2 : -1;
    struct cursor at = {0};
    do {
        if (at.index[0] != spoiled) {
            const int weight = side_weight(in, in->halved_axis, at.index[in->halved_axis]);
            data[packed_position(in, &at)] = weight * side_read(in, at.offset);
        }
    } while (side_advance(in, in->rank, &at));

    transform_packed(in, data, trial_is_inverse(trial) ? FFTW_BACKWARD : FFTW_FORWARD);

    const long double scale = trial_scale(trial);
    struct deviation sums = {0};
    do {
        if (at.index[0] != spoiled) {
            deviate(&sums, out, at.offset, scale * data[packed_position(out, &at)]);
        }
    } while (side_advance(out, out->rank, &at));
    return sums;
}

static long double turns(const struct side *side, int axis, int64_t j, int64_t k)
{
    const int64_t length = side->axes[axis].full_length;
    return (long double)(int64_t)((__int128)j * k % length) / (long double)length;
}

static number phase(int sign, long double turn)
{
    return cexpl(I * (sign * 2 * M_PIl * turn));
}

/* The element at `k` of the side's transform. */
static number sum_directly(const struct side *side, const struct cursor *k, int sign)
{
    const int last = side->rank - 1;
    const int64_t length = side->axes[last].length;
    number phases[RUN];
    for (int j = 0; j < RUN; j++) {
        phases[j] = phase(sign, turns(side, last, j, k->index[last]));
    }
    number sum = 0;
    struct cursor row = {0};
    do {
        for (int64_t first = 0; first < length; first += RUN) {
            number run = 0;
            for (int64_t j = first; j < min64(first + RUN, length); j++) {
                const number x = side_read(side, row.offset + j * side->axes[last].bytes);
                run += side_weight(side, last, j) * x * phases[j - first];
            }
            long double turn = turns(side, last, first, k->index[last]);
            for (int axis = 1; axis < last; axis++) {
                turn += turns(side, axis, row.index[axis], k->index[axis]);
            }
            sum += run * phase(sign, turn);
        }
    } while (side_advance(side, last, &row));
    return sum;
}

/* Any element but those of a half spectrum that are their own mirror. */
static struct cursor pick(const struct side *side, uint64_t *random)
{
    struct cursor at = {0};
    for (int axis = 1; axis < side->rank; axis++) {
        const int64_t length = side->axes[axis].length;
        at.index[axis] = axis == side->halved_axis ? 1 + random_below(random, length - 2)
                                                   : random_below(random, length);
        at.offset += at.index[axis] * side->axes[axis].bytes;
    }
    return at;
}

/* An output summed from the input shows any input that was misread, and an input summed back from
 * the output shows any output that is wrong. */
struct deviation compare_samples(const struct trial *trial, const struct side *in,
                                 const struct side *out)
{
    const int sign = trial_is_inverse(trial) ? 1 : -1;
    const long double scale = trial_scale(trial);
    const long double points = (long double)side_points(in);
    struct deviation forth = {0};
    struct deviation back = {0};
    uint64_t random = trial->seed;
    for (int sample = 0; sample < SAMPLES; sample++) {
        const struct cursor k = pick(out, &random);
        deviate(&forth, out, k.offset, scale * sum_directly(in, &k, sign));
        const struct cursor j = pick(in, &random);
        deviate(&back, in, j.offset, sum_directly(out, &j, -sign) / (scale * points));
    }
    /* The signal's power is known better than from so few samples: 1/3 for each real of noise. */
    return (struct deviation){
        .signal = 2 * SAMPLES * (trial->desc.kind == JITFFT_R2C ? 1 : 2) / 3.0L,
        .error = back.error + forth.error / (scale * scale * points),
    };
}
