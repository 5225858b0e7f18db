/* Generates butterflies by split radix, prime factors, Cooley-Tukey, symmetry and Rader. */
#include "planner/butterfly.h"

#include "base/integers.h"
#include "planner/convolution.h"

struct point {
    struct scalar re, im;
};

static void dft(struct dag_builder *b, int n, const struct point *in, int stride,
                struct point *out);

static struct point scaled(struct point x, long double factor)
{
    return (struct point){dag_times(x.re, factor), dag_times(x.im, factor)};
}

static struct point conjugate(struct point x)
{
    return (struct point){x.re, dag_times(x.im, -1)};
}

static struct point times_i(struct point x)
{
    return (struct point){dag_times(x.im, -1), x.re};
}

static struct point plus(struct dag_builder *b, struct point x, struct point y)
{
    const struct scalar re = dag_sum(b, x.re, y.re);
    return (struct point){re, dag_sum(b, x.im, y.im)};
}

static struct point minus(struct dag_builder *b, struct point x, struct point y)
{
    return plus(b, x, scaled(y, -1));
}

static struct point times(struct dag_builder *b, struct point x, struct precise w)
{
    return plus(b, scaled(x, w.re), scaled(times_i(x), w.im));
}

/* Each algorithm returns its period: outputs that are equal modulo it share their last butterfly.
 */

static int split_radix(struct dag_builder *b, int n, const struct point *in, int stride,
                       struct point *out)
{
    const int quarter = n / 4;
    struct point ones[MAX_RADIX / 4];
    struct point threes[MAX_RADIX / 4];
    dft(b, n / 2, in, 2 * stride, out);
    dft(b, quarter, &in[stride], 4 * stride, ones);
    dft(b, quarter, &in[3L * stride], 4 * stride, threes);
    for (int k = 0; k < quarter; k++) {
        const struct point one = times(b, ones[k], unit_root(k, n));
        const struct point three = times(b, threes[k], unit_root(3L * k, n));
        const struct point sum = plus(b, one, three);
        const struct point turned = times_i(minus(b, one, three));
        out[k + 2 * quarter] = minus(b, out[k], sum);
        out[k] = plus(b, out[k], sum);
        out[k + 3 * quarter] = plus(b, out[k + quarter], turned);
        out[k + quarter] = minus(b, out[k + quarter], turned);
    }
    return quarter;
}

/* DFTs of length `first`, then of length `second`. Coprime lengths need no twiddles between. */
static int two_factors(struct dag_builder *b, int first, int second, const struct point *in,
                       int stride, struct point *out)
{
    const int n = first * second;
    const bool coprime = gcd(first, second) == 1;
    struct point rows[MAX_RADIX];
    struct point line[MAX_RADIX];
    for (int j = 0; j < second; j++) {
        for (int i = 0; i < first; i++) {
            line[i] = in[(int64_t)((i * second + j * (coprime ? first : 1)) % n) * stride];
        }
        dft(b, first, line, 1, &rows[(int64_t)j * first]);
    }
    for (int k = 0; k < first; k++) {
        for (int j = 1; j < second && !coprime; j++) {
            rows[j * first + k] = times(b, rows[j * first + k], unit_root((int64_t)j * k, n));
        }
        dft(b, second, &rows[k], first, line);
        for (int q = k; q < n; q += first) {
            out[q] = line[coprime ? q % second : q / first];
        }
    }
    return first;
}

/* An odd prime, from the sums and differences of mirrored inputs. */
static int symmetric(struct dag_builder *b, int n, const struct point *in, int stride,
                     struct point *out)
{
    struct point sums[MAX_RADIX / 2];
    struct point differences[MAX_RADIX / 2];
    struct precise roots[MAX_RADIX];
    for (int j = 0; j < n; j++) {
        roots[j] = unit_root(j, n);
    }
    out[0] = in[0];
    for (int64_t j = 1; 2 * j < n; j++) {
        sums[j] = plus(b, in[j * stride], in[(n - j) * stride]);
        differences[j] = minus(b, in[j * stride], in[(n - j) * stride]);
        out[0] = plus(b, out[0], sums[j]);
    }
    for (int k = 1; 2 * k < n; k++) {
        struct point even = in[0];
        struct point odd = {0};
        for (int j = 1; 2 * j < n; j++) {
            even = plus(b, even, scaled(sums[j], roots[j * k % n].re));
            odd = plus(b, odd, scaled(differences[j], roots[j * k % n].im));
        }
        out[k] = plus(b, even, times_i(odd));
        out[n - k] = minus(b, even, times_i(odd));
    }
    return n;
}

static int rader(struct dag_builder *b, int n, const struct point *in, int stride,
                 struct point *out)
{
    const int *positions = rader_positions(b->arena, n);
    const struct precise *spectrum = convolution_spectrum(b->arena, METHOD_RADER, n, n - 1);
    struct point time[MAX_RADIX];
    struct point frequency[MAX_RADIX];
    for (int64_t j = 1; j < n; j++) {
        time[positions[j]] = in[j * stride];
    }
    dft(b, n - 1, time, 1, frequency);
    out[0] = plus(b, in[0], frequency[0]);
    for (int k = 0; k < n - 1; k++) {
        frequency[k] = times(b, frequency[k], spectrum[k]);
    }
    frequency[0] = plus(b, in[0], frequency[0]);
    dft(b, n - 1, frequency, 1, time);
    for (int k = 1; k < n; k++) {
        out[k] = time[positions[k]];
    }
    return n;
}

static int by_best_algorithm(struct dag_builder *b, int n, bool real, const struct point *in,
                             int stride, struct point *out)
{
    const int prime = (int)smallest_prime_factor(n);
    const int prime_power = (int)smooth_part(n, prime);
    if (prime_power != n) {
        return two_factors(b, prime_power, n / prime_power, in, stride, out);
    }
    if (prime != n) {
        return prime == 2 ? split_radix(b, n, in, stride, out)
                          : two_factors(b, n / prime, prime, in, stride, out);
    }
    if (n == 2) {
        out[0] = plus(b, in[0], in[stride]);
        out[1] = minus(b, in[0], in[stride]);
        return n;
    }
    /* Rader saves instructions once n - 1 splits well, but not where symmetry halves them. */
    const bool splits_well = n > 13 && 4 * largest_prime_factor(n - 1) < n;
    return splits_well && !real ? rader(b, n, in, stride, out) : symmetric(b, n, in, stride, out);
}

static void dft(struct dag_builder *b, int n, const struct point *in, int stride, struct point *out)
{
    if (n == 1) {
        out[0] = in[0];
        return;
    }
    bool real = true;
    for (int64_t j = 0; j < n; j++) {
        real &= in[j * stride].im.node == DAG_ZERO;
    }
    const int period = by_best_algorithm(b, n, real, in, stride, out);

    /* Real input gives Hermitian output. Taking half of it from the other half, a whole last
     * butterfly at a time, leaves half of the arithmetic unused. */
    for (int k = 1; real && k < n; k++) {
        const int column = k % period;
        const int mirror_column = (n - k) % period;
        if (column > mirror_column || (column == mirror_column && 2 * k > n)) {
            out[k] = conjugate(out[n - k]);
        }
    }
}

static const struct dag *forward(struct arena *arena, int radix, bool real)
{
    struct dag_builder b = dag_begin(arena, 2 * radix);
    struct point in[MAX_RADIX] = {0};
    struct point out[MAX_RADIX] = {0};
    for (int j = 0; j < radix; j++) {
        in[j] = (struct point){dag_input(2 * j), dag_times(dag_input(2 * j + 1), real ? 0 : 1)};
    }
    dft(&b, radix, in, 1, out);

    struct scalar outputs[2 * MAX_RADIX];
    const int points = real ? radix / 2 + 1 : radix;
    for (int64_t k = 0; k < points; k++) {
        outputs[2 * k] = out[k].re;
        outputs[2 * k + 1] = out[k].im;
    }
    return dag_finish(&b, outputs, 2 * points);
}

/* The transpose, as a real matrix, of the butterfly from real points. That conjugates its input,
 * and a point that also stands for its mirror image counts twice. */
static const struct dag *to_real(struct arena *arena, int radix, const struct dag *from_real)
{
    struct dag_builder b = dag_begin(arena, from_real->output_count);
    struct scalar in[2 * MAX_RADIX];
    struct scalar out[2 * MAX_RADIX];
    for (int i = 0; i < from_real->output_count; i++) {
        const int k = i / 2;
        const int copies = k == 0 || 2 * k == radix ? 1 : 2;
        in[i] = dag_times(dag_input(i), i % 2 ? -copies : copies);
    }
    dag_transposed(&b, from_real, in, out);
    return dag_finish(&b, out, 2 * radix);
}

const struct dag *butterfly(struct butterflies *made, enum butterfly_kind kind, int radix)
{
    const struct dag **dag = &made->dags[kind][radix];
    if (!*dag) {
        *dag = kind == BUTTERFLY_TO_REAL
                   ? to_real(made->arena, radix, butterfly(made, BUTTERFLY_FROM_REAL, radix))
                   : forward(made->arena, radix, kind == BUTTERFLY_FROM_REAL);
    }
    return *dag;
}
