/* The chirps, spectra and orders of Rader's and Bluestein's methods. */
#include "planner/convolution.h"

enum {
    LARGEST_FACTOR = 64,
};

/* A plain Cooley-Tukey DFT of in[0], in[stride], ... where length * stride is the roots' order. */
static void precise_dft(const struct roots *roots, const struct precise *in, int64_t stride,
                        int64_t length, struct precise *out)
{
    if (length == 1) {
        *out = *in;
        return;
    }
    const int64_t radix = smallest_prime_factor(length);
    const int64_t rest = length / radix;
    struct precise turns[LARGEST_FACTOR];
    for (int64_t j = 0; j < radix; j++) {
        precise_dft(roots, in + j * stride, stride * radix, rest, out + j * rest);
        turns[j] = root_at(roots, j * rest * stride);
    }
    for (int64_t k = 0; k < rest; k++) {
        struct precise column[LARGEST_FACTOR];
        column[0] = out[k];
        for (int64_t j = 1; j < radix; j++) {
            column[j] = precise_product(out[j * rest + k], root_at(roots, j * k * stride));
        }
        for (int64_t q = 0; q < radix; q++) {
            struct precise sum = column[0];
            for (int64_t j = 1, turn = q; j < radix; j++) {
                const struct precise term = precise_product(column[j], turns[turn]);
                sum = (struct precise){sum.re + term.re, sum.im + term.im};
                turn += turn + q < radix ? q : q - radix;
            }
            out[q * rest + k] = sum;
        }
    }
}

static int64_t square_mod(int64_t x, int64_t modulus)
{
    /* Past 2^31 the square overflows, so the high bits of x are multiplied in apart. */
    const int64_t size = x < 0 ? -x : x;
    const int64_t high = (size >> 20) * size % modulus;
    return ((high << 20) + (size & 0xfffff) * size) % modulus;
}

const struct precise *convolution_chirp(struct arena *arena, int64_t n)
{
    const struct roots roots = roots_of(arena, 2 * n);
    struct precise *chirp = NEW_ARRAY(arena, struct precise, n);
    for (int64_t i = 0; i < n; i++) {
        chirp[i] = root_at(&roots, square_mod(i - (n - 1), 2 * n));
        chirp[i].im = -chirp[i].im;
    }
    return chirp;
}

const int *rader_positions(struct arena *arena, int64_t prime)
{
    int *positions = NEW_ARRAY(arena, int, prime);
    const int64_t generator = primitive_root(prime);
    int64_t element = 1;
    for (int i = 0; i < prime - 1; i++) {
        positions[element] = i;
        element = element * generator % prime;
    }
    positions[0] = (int)prime - 1;
    return positions;
}

const struct precise *convolution_spectrum(struct arena *arena, enum method method, int64_t n,
                                           int64_t m)
{
    /* H is the inverse DFT of h, which is the forward DFT of h reversed. */
    struct precise *reversed = NEW_ARRAY(arena, struct precise, m);
    const struct roots half_steps = roots_of(arena, 2 * n);
    if (method == METHOD_RADER) {
        const int *positions = rader_positions(arena, n);
        for (int64_t element = 1; element < n; element++) {
            reversed[(m - positions[element]) % m] = root_at(&half_steps, 2 * element);
        }
    } else {
        for (int64_t j = 0; j <= 2 * n - 2 && j < m; j++) {
            const int64_t exponent = square_mod(j - (n - 1), 2 * n) + square_mod(n - 1, 2 * n);
            reversed[(m - j) % m] = root_at(&half_steps, exponent % (2 * n));
        }
    }

    struct precise *spectrum = NEW_ARRAY(arena, struct precise, m);
    const struct roots roots = roots_of(arena, m);
    precise_dft(&roots, reversed, 1, m, spectrum);
    for (int64_t k = 0; k < m; k++) {
        spectrum[k].re /= (long double)m;
        spectrum[k].im /= (long double)m;
    }
    return spectrum;
}
