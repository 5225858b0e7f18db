/* Fresh shapes of each class, which show whether the planner has merely learned the suite. */
#include "tools/bench/trial.h"

#include "base/integers.h"
#include "tools/common/noise.h"
#include "tools/common/reals.h"

#include <math.h>

enum {
    MIB = 1 << 20,
    FULL_BYTES = 512 * MIB,
    ONE_KERNEL_COUNT = 30,
    /* In place of a largest prime factor: */
    PRIME = -1,
    ANY_FACTORS = 0,
};

static const double f64_share = 0.25;

/* The ranges follow those of the suite's classes. */
static const struct recipe {
    const char *class;
    int64_t min_points, max_points; /* of one f32 transform: the draw is log-uniform */
    bool bounds_bytes;              /* f64 transforms then have half as many */
    int min_rank, max_rank;
    int largest_factor;
    double pow2_share, real_share;
    int64_t min_bytes, max_bytes; /* of the batch's input; zero for a single transform */
} recipes[] = {
    {"pow2", 8, 1 << 14, true, 1, 1, 2, 1, 0, FULL_BYTES, FULL_BYTES},
    {"large", 1 << 15, 1 << 26, true, 1, 1, 2, 1, 0, FULL_BYTES, FULL_BYTES},
    {"smooth", 12, 1000000, false, 1, 1, 7, 0, 0, FULL_BYTES, FULL_BYTES},
    {"prime", 17, 1000003, false, 1, 1, PRIME, 0, 0, FULL_BYTES, FULL_BYTES},
    {"any", 256, 65536, false, 1, 1, ANY_FACTORS, 0, 0, FULL_BYTES, FULL_BYTES},
    {"real", 128, 1 << 20, false, 1, 1, 13, 0.65, 1, FULL_BYTES, FULL_BYTES},
    {"2d", 1 << 10, 1 << 25, false, 2, 2, 7, 0.7, 0.35, FULL_BYTES, FULL_BYTES},
    {"3d", 1 << 12, 1 << 25, false, 3, 3, 7, 0.6, 0.35, FULL_BYTES, FULL_BYTES},
    {"latency", 256, 1 << 21, false, 1, 3, 7, 0.7, 0.3, 0, 0},
    {"apps", 400, 1 << 24, false, 1, 3, 13, 0.2, 0.65, MIB, FULL_BYTES},
    /* Up to 128 KiB with no factor above 31: what one kernel should do at the floor. */
    {"one-kernel", 4, 1 << 14, true, 1, 1, 31, 0, 0, FULL_BYTES, FULL_BYTES},
};

static double log_uniform(uint64_t *random, double low, double high)
{
    return low * pow(high / low, random_fraction(random));
}

static int64_t largest_prime_factor(int64_t n)
{
    for (int64_t factor = 2; factor * factor <= n; factor++) {
        while (n % factor == 0 && n > factor) {
            n /= factor;
        }
    }
    return n;
}

static bool admits(int largest_factor, int64_t length)
{
    const int64_t factor = largest_prime_factor(length);
    return largest_factor == ANY_FACTORS ||
           (largest_factor == PRIME ? factor == length : factor <= largest_factor);
}

static int64_t length_near(double wanted, bool pow2, int largest_factor)
{
    if (pow2) {
        return INT64_C(1) << max64(lround(log2(wanted)), 1);
    }
    int64_t length = max64(lround(wanted), 2);
    while (!admits(largest_factor, length)) {
        length++;
    }
    return length;
}

static jitfft_desc draw(const struct recipe *recipe, uint64_t *random)
{
    jitfft_desc desc = {.precision = random_fraction(random) < f64_share ? JITFFT_F64 : JITFFT_F32};
    if (random_fraction(random) < recipe->real_share) {
        desc.kind = random_below(random, 4) == 0 ? JITFFT_C2R : JITFFT_R2C;
    }
    const int rank =
        recipe->min_rank + (int)random_below(random, recipe->max_rank - recipe->min_rank + 1);
    const bool pow2 = random_fraction(random) < recipe->pow2_share;
    const double shrink = recipe->bounds_bytes && desc.precision == JITFFT_F64 ? 0.5 : 1;
    const double points =
        shrink * log_uniform(random, (double)recipe->min_points, (double)recipe->max_points);

    int64_t bytes = (int64_t)real_bytes(desc.precision) * (desc.kind == JITFFT_C2C ? 2 : 1);
    for (int axis = 0; axis < rank; axis++) {
        const double aspect = rank > 1 ? log_uniform(random, 0.75, 1 / 0.75) : 1;
        desc.n[axis] = length_near(aspect * pow(points, 1.0 / rank), pow2, recipe->largest_factor);
        bytes *= desc.n[axis];
    }
    const double total = recipe->max_bytes > 0 ? log_uniform(random, (double)recipe->min_bytes,
                                                             (double)recipe->max_bytes)
                                               : 0;
    desc.batch = max64((int64_t)total / bytes, 1);
    return desc;
}

void trials_add_drawn(struct trials *trials, int count, uint64_t seed)
{
    for (int i = 0; i < COUNT_OF(recipes); i++) {
        /* A sequence for each class, so that a larger count only adds shapes. */
        uint64_t random = seed * COUNT_OF(recipes) + i;
        const bool last = i == COUNT_OF(recipes) - 1;
        for (int64_t left = last ? max64(count, ONE_KERNEL_COUNT) : count; left > 0; left--) {
            const jitfft_desc desc = draw(&recipes[i], &random);
            trials_add(trials, recipes[i].class, &desc);
        }
    }
}
