/* The chirps, spectra and orders of Rader's and Bluestein's methods. */
#include "planner/convolution.h"

enum {
    LARGEST_FACTOR = 64,
};

static int64_t square_mod(int64_t x, int64_t modulus)
{
    /* Past 2^31 the square overflows, so the high bits of x are multiplied in apart. */
    const int64_t size = x < 0 ? -x : x;
    const int64_t high = (size >> 20) * size % modulus;
    return ((high << 20) + (size & 0xfffff) * size) % modulus;
}

/* h, whose values are computed where they are needed: a long one would fill the memory. */
struct filter {
    int64_t n, m;
    struct roots half_steps; /* of order 2n */
    struct roots roots;      /* of order m */
    const int *elements;     /* for Rader: the element at each position */
    int64_t offset;          /* for Bluestein: c^2 */
};

static struct precise filter_at(const struct filter *h, int64_t j)
{
    if (h->elements) {
        return root_at(&h->half_steps, 2 * (int64_t)h->elements[j]);
    }
    if (j > 2 * h->n - 2) {
        return (struct precise){0};
    }
    const int64_t exponent = square_mod(j - (h->n - 1), 2 * h->n) + h->offset;
    return root_at(&h->half_steps, exponent < 2 * h->n ? exponent : exponent - 2 * h->n);
}

static struct precise plus(struct precise x, struct precise y)
{
    return (struct precise){x.re + y.re, x.im + y.im};
}

static struct precise minus(struct precise x, struct precise y)
{
    return (struct precise){x.re - y.re, x.im - y.im};
}

/* The DFT of a column, whose points go to out[0], out[stride], ... Most of a long spectrum's time
 * is spent in radix 4, which needs no product. */
static void dft_of_four(const struct precise *column, struct precise *out, int64_t stride)
{
    const struct precise evens[] = {plus(column[0], column[2]), minus(column[0], column[2])};
    const struct precise odds = plus(column[1], column[3]);
    const struct precise turned = {column[1].im - column[3].im, column[3].re - column[1].re};
    out[0] = plus(evens[0], odds);
    out[stride] = plus(evens[1], turned);
    out[2 * stride] = minus(evens[0], odds);
    out[3 * stride] = minus(evens[1], turned);
}

/* The same for any radix, given its roots of unity. */
static void dft_of_any(const struct precise *column, struct precise *out, int64_t stride,
                       int64_t radix, const struct precise *turns)
{
    for (int64_t q = 0; q < radix; q++) {
        struct precise sum = column[0];
        for (int64_t j = 1, turn = q; j < radix; j++) {
            sum = plus(sum, turn ? precise_product(column[j], turns[turn]) : column[j]);
            turn += turn + q < radix ? q : q - radix;
        }
        out[q * stride] = sum;
    }
}

/* A plain Cooley-Tukey DFT of h[-first], h[-first - stride], ... where length * stride is m. */
static void precise_dft(const struct filter *h, int64_t first, int64_t stride, int64_t length,
                        struct precise *out)
{
    /* Of the powers of two, those of four are 1 modulo 3. */
    const int64_t prime = largest_prime_factor(length);
    const int64_t radix = prime == 2 && length % 3 == 1 ? 4 : prime;
    const int64_t rest = length / radix;
    struct precise turns[LARGEST_FACTOR];
    for (int64_t j = 0; j < radix; j++) {
        const int64_t at = first + j * stride;
        if (rest > 1) {
            precise_dft(h, at, stride * radix, rest, out + j * rest);
        } else {
            out[j] = filter_at(h, at ? h->m - at : 0);
        }
        turns[j] = radix == 4 ? (struct precise){0} : root_at(&h->roots, j * rest * stride);
    }
    for (int64_t k = 0; k < rest; k++) {
        struct precise column[LARGEST_FACTOR];
        for (int64_t j = 0; j < radix; j++) {
            const struct precise x = out[j * rest + k];
            column[j] = j && k ? precise_product(x, root_at(&h->roots, j * k * stride)) : x;
        }
        if (radix == 4) {
            dft_of_four(column, out + k, rest);
        } else {
            dft_of_any(column, out + k, rest, radix, turns);
        }
    }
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
    struct filter h = {.n = n,
                       .m = m,
                       .half_steps = roots_of(arena, 2 * n),
                       .roots = roots_of(arena, m),
                       .offset = square_mod(n - 1, 2 * n)};
    if (method == METHOD_RADER) {
        const int *positions = rader_positions(arena, n);
        int *elements = NEW_ARRAY(arena, int, n);
        for (int element = 0; element < n; element++) {
            elements[positions[element]] = element;
        }
        h.elements = elements;
    }

    /* H is the inverse DFT of h, which is the forward DFT of h reversed. */
    struct precise *spectrum = NEW_ARRAY(arena, struct precise, m);
    precise_dft(&h, 0, 1, m, spectrum);
    for (int64_t k = 0; k < m; k++) {
        spectrum[k].re /= (long double)m;
        spectrum[k].im /= (long double)m;
    }
    return spectrum;
}
