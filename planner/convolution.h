/* The mathematics of a DFT done as a convolution.
 *
 * Both methods turn a DFT of length n into y[q] = sum of x[i] h[i + q], with indices modulo a
 * length m that has only small factors. If F is the DFT of length m, that is F diag(H) F: the way
 * back is the way there transposed, and nothing is reordered or conjugated between them.
 *
 * Rader, for a prime n with primitive root g: m = n - 1, position i holds element g^i, and
 * h[j] = w^(g^j). Element 0 is carried beside them. The order is scattered anyway, so a digit
 * that is coprime to the others is the position modulo its radix, which leaves no twiddles (Good).
 *
 * Bluestein, for any n, with c = n - 1: since 2ik = (i+k-c)^2 - (i-c)^2 - (k-c)^2 + c^2,
 * input and output are multiplied by the chirp w^(-(i-c)^2/2), and h[j] = w^(((j-c)^2 + c^2)/2). */
#ifndef JITFFT_PLANNER_CONVOLUTION_H
#define JITFFT_PLANNER_CONVOLUTION_H

#include "base/integers.h"
#include "planner/numbers.h"

enum method {
    METHOD_DIRECT,
    METHOD_RADER,
    METHOD_BLUESTEIN,
};

/* The least length that Bluestein's method can use, for all outputs or only the first n/2+1. */
static inline int64_t bluestein_minimum(int64_t n, bool only_half)
{
    return only_half ? n + n / 2 : 2 * n - 2;
}

/* Whether a digit of a convolution of length m is the position modulo its radix. Such come first.
 */
static inline bool stands_apart(enum method method, int64_t radix, int64_t m)
{
    return method == METHOD_RADER && gcd(radix, m / radix) == 1;
}

/* Takes the next digit off a position, given the product of the later radices. Rader's element 0
 * gets the radix itself. */
static inline int take_next_digit(int *position, int radix, int span, bool is_apart)
{
    const int whole = *position;
    *position %= span;
    return is_apart && whole < radix * span ? whole % radix : whole / span;
}

/* The n values of the chirp. */
const struct precise *convolution_chirp(struct arena *arena, int64_t n);

/* The m values of H. */
const struct precise *convolution_spectrum(struct arena *arena, enum method method, int64_t n,
                                           int64_t m);

/* For each element of a prime length, its position in Rader's order. Element 0 comes last. */
const int *rader_positions(struct arena *arena, int64_t prime);

#endif
