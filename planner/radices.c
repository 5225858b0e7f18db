/* Chooses the radices that make up a length. */
#include "planner/radices.h"

#include "base/integers.h"
#include "planner/numbers.h"

#include <math.h>

enum {
    LARGEST_PADDING_PRIME = 13,
    STAGE_OPERATIONS = 14, /* a point's twiddle and exchange */
};

int64_t radices_product(const struct radices *radices)
{
    int64_t product = 1;
    for (int i = 0; i < radices->count; i++) {
        product *= radices->at[i];
    }
    return product;
}

/* Close to the instructions for each point of a DFT of that length, twiddles between stages aside.
 */
static double operations(int64_t n)
{
    double sum = 0;
    for (int64_t previous = 0; n > 1;) {
        const int64_t prime = smallest_prime_factor(n);
        sum += prime == 2 ? 2 : (double)((prime - 1) * (prime + 3)) / (double)prime;
        sum += prime == previous ? 0.4 : 0;
        previous = prime;
        n /= prime;
    }
    return sum;
}

struct factoring {
    struct radices trial, best;
    double best_score;
    int cap, twiddle_score;
    int64_t least, most;
};

static void offer(struct factoring *f, double score)
{
    if (score < f->best_score) {
        f->best_score = score;
        f->best = f->trial;
    }
}

static void factor_rest(struct factoring *f, int64_t rest, int largest, int score)
{
    enum {
        STAGE_SCORE = 1000
    };
    if (rest == 1) {
        offer(f, score);
        return;
    }
    if (score + STAGE_SCORE >= f->best_score || f->trial.count == MAX_RADICES) {
        return;
    }
    for (int radix = (int)min64(largest, rest); radix > 1; radix--) {
        if (rest % radix == 0 && (radix <= f->cap || smallest_prime_factor(radix) == radix)) {
            f->trial.at[f->trial.count++] = radix;
            const int twiddles = gcd(radix, f->least / radix) > 1 ? f->twiddle_score : 0;
            factor_rest(f, rest / radix, radix, score + STAGE_SCORE + radix + twiddles);
            f->trial.at[--f->trial.count] = 0;
        }
    }
}

static struct radices factor(int64_t n, int cap, int twiddle_score)
{
    struct factoring f = {
        .best_score = INFINITY, .cap = cap, .twiddle_score = twiddle_score, .least = n};
    factor_rest(&f, n, (int)max64(cap, largest_prime_factor(n)), 0);
    return f.best;
}

struct radices factor_evenly(int64_t n, int cap)
{
    return factor(n, cap, 0);
}

struct radices factor_coprimely(int64_t n, int cap)
{
    return factor(n, cap, cap);
}

static void pad_rest(struct factoring *f, int64_t product, int largest, int stages, double cost)
{
    if (product >= f->least) {
        offer(f, (double)product * cost);
        return;
    }
    for (int radix = largest; radix > 1; radix--) {
        if ((double)product * pow(radix, stages) < (double)f->least) {
            return;
        }
        if (product * radix <= f->most && largest_prime_factor(radix) <= LARGEST_PADDING_PRIME) {
            f->trial.at[f->trial.count++] = radix;
            pad_rest(f, product * radix, radix, stages - 1,
                     cost + STAGE_OPERATIONS + operations(radix) + radix / 64.0);
            f->trial.at[--f->trial.count] = 0;
        }
    }
}

struct radices pad_cheaply(int64_t least, int64_t most, int cap)
{
    struct factoring f = {.best_score = INFINITY, .least = least, .most = min64(most, 2 * least)};
    int stages = 1;
    while (pow(cap, stages) < (double)least) {
        stages++;
    }
    pad_rest(&f, 1, cap, stages, 0);
    if (f.best.count == 0) {
        pad_rest(&f, 1, cap, stages + 1, 0);
    }
    return f.best;
}

int64_t pad_for_passes(int64_t least)
{
    /* Odd factors are kept few, so that the powers of two left can align every pass. */
    static const int odd_parts[] = {1, 3, 5, 7, 9, 15, 21, 25, 27, 35, 45, 49, 63, 75, 81, 125};
    int64_t best = 0;
    double best_score = INFINITY;
    for (int i = 0; i < COUNT_OF(odd_parts); i++) {
        int64_t length = odd_parts[i];
        while (length < least) {
            length *= 2;
        }
        const double score = (double)length * (operations(length) + 4 * STAGE_OPERATIONS);
        if (score < best_score && length >= (int64_t)odd_parts[i] * odd_parts[i]) {
            best_score = score;
            best = length;
        }
    }
    return best;
}

bool suits_rader(int64_t n, int largest_prime)
{
    return smooth_part(n - 1, largest_prime) == n - 1 && smallest_prime_factor(n) == n;
}
