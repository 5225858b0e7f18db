/* What a fused plan should compute, step by step in long double, with FFTW for the transforms. */
#include "tests/fusion/model.h"

#include "base/error.h"
#include "tests/random.h"

#include <fftw3.h>
#include <inttypes.h>

/* A value, and the size of which its rounding errors are a small share. */
struct expected {
    number value;
    long double size;
    bool is_set;
};

struct model {
    const struct rig *rig;
    const jitfft_desc *desc;
    const struct twins *twins;
    int rank;
    int halved; /* the axis of which a real spectrum keeps half, or -1 */
    int64_t points;
    number *grid;                       /* one member, with every axis whole */
    struct expected *outputs, *tallies; /* by offset */
    int64_t output_count;
};

/* One element of a box within the grid. */
struct spot {
    int64_t in_grid, in_array, i0;
    int64_t mirror; /* in the grid */
    bool has_twin;  /* a mirror image that a half spectrum leaves out */
};

number named_element(const struct rig *rig, int which, int64_t index)
{
    return index >= 0 && index < rig->desc.arrays[which].length
               ? rig_read(rig, BUFFER_NAMED + which, index)
               : 0;
}

static int64_t box_size(const struct model *m, const jitfft_layout *box)
{
    int64_t size = 1;
    for (int axis = 0; axis < m->rank; axis++) {
        size *= box->length[axis];
    }
    return size;
}

static struct spot spot_at(const struct model *m, const jitfft_layout *box, int64_t flat)
{
    struct spot spot = {0};
    int64_t weight = 1;
    for (int axis = m->rank - 1; axis >= 0; weight *= m->desc->n[axis--]) {
        const int64_t n = m->desc->n[axis];
        spot.i0 = flat % box->length[axis];
        flat /= box->length[axis];
        const int64_t index = box->start[axis] + spot.i0;
        spot.in_grid += index * weight;
        spot.in_array += spot.i0 * box->stride[axis];
        spot.mirror += (m->desc->skip[axis] ? index : (n - index) % n) * weight;
        spot.has_twin |= axis == m->halved && index > 0 && 2 * index != n;
    }
    return spot;
}

static number apply(const struct model *m, struct twin twin, number x, int64_t i, int64_t i0,
                    int64_t b)
{
    return twin.value ? twin.value((struct point){m->rig, x, i, i0, b}) : x;
}

static long double mean_size(const struct model *m)
{
    long double energy = 0;
    for (int64_t i = 0; i < m->points; i++) {
        energy += creall(m->grid[i] * conjl(m->grid[i]));
    }
    return sqrtl(energy / m->points);
}

/* A transform's errors are spread evenly, so each value is known to a share of the mean one. */
static struct expected expect(const struct model *m, struct twin twin, struct point p,
                              long double mean)
{
    const number value = apply(m, twin, p.x, p.i, p.i0, p.b);
    const number moved = apply(m, twin, p.x + (creall(p.x) < 0 ? -mean : mean), p.i, p.i0, p.b);
    return (struct expected){value, cabsl(value) + cabsl(moved - value), true};
}

static void join(const struct model *m, struct expected *total, struct expected next)
{
    const jitfft_reduction reduce = m->desc->reduce;
    if (!total->is_set) {
        *total = next;
    } else if (reduce == JITFFT_SUM) {
        *total = (struct expected){total->value + next.value, total->size + next.size, true};
    } else {
        total->value =
            (reduce == JITFFT_MIN ? fminl : fmaxl)(creall(total->value), creall(next.value));
        total->size = fmaxl(total->size, next.size);
    }
}

static void begin(const struct model *m, struct expected *total, int64_t i, int64_t i0, int64_t b)
{
    if (!total->is_set && m->twins->initial.value) {
        *total = expect(m, m->twins->initial, (struct point){m->rig, 0, i, i0, b}, 0);
    }
}

/* ---- Transforms ---- */

static void transform_axis(const struct model *m, int axis, int sign)
{
    static const fftwl_r2r_kind kinds[] = {
        [JITFFT_DCT1] = FFTW_REDFT00,
        FFTW_REDFT10,
        FFTW_REDFT01,
        FFTW_REDFT11,
        FFTW_RODFT00,
        FFTW_RODFT10,
        FFTW_RODFT01,
        FFTW_RODFT11,
    };
    const jitfft_basis basis = m->desc->basis[axis];
    const int n = (int)m->desc->n[axis];
    int inner = 1;
    for (int later = axis + 1; later < m->rank; later++) {
        inner *= (int)m->desc->n[later];
    }
    const int unit = basis ? 2 : 1;
    const fftwl_iodim line = {n, unit * inner, unit * inner};
    const fftwl_iodim loops[] = {{inner, unit, unit},
                                 {(int)m->points / inner / n, unit * inner * n, unit * inner * n}};
    long double *reals = (long double *)m->grid;
    fftwl_plan plan =
        basis ? fftwl_plan_guru_r2r(1, &line, 2, loops, reals, reals, &kinds[basis], FFTW_ESTIMATE)
              : fftwl_plan_guru_dft(1, &line, 2, loops, m->grid, m->grid, sign, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

static void transform(const struct model *m, int sign)
{
    for (int axis = 0; axis < m->rank; axis++) {
        if (!m->desc->skip[axis]) {
            transform_axis(m, axis, sign);
        }
    }
}

static void multiply(const struct model *m, int64_t b)
{
    jitfft_layout box = {0};
    for (int axis = 0; axis < m->rank; axis++) {
        box.length[axis] = axis == m->halved ? m->desc->n[axis] / 2 + 1 : m->desc->n[axis];
    }
    const long double mean = mean_size(m);
    begin(m, &m->tallies[b], 0, 0, b);
    for (int64_t i = 0; i < box_size(m, &box); i++) {
        const struct spot spot = spot_at(m, &box, i);
        const struct point p = {m->rig, m->grid[spot.in_grid], i, spot.i0, b};
        for (int copy = 0; copy <= spot.has_twin && m->twins->tally.value; copy++) {
            join(m, &m->tallies[b], expect(m, m->twins->tally, p, mean));
        }
        m->grid[spot.in_grid] = m->twins->product.value(p);
        if (spot.has_twin) {
            m->grid[spot.mirror] = conjl(m->grid[spot.in_grid]);
        }
    }
}

/* ---- One member ---- */

static void load_member(const struct model *m, int64_t b)
{
    const jitfft_layout *in = &m->desc->in;
    memset(m->grid, 0, m->points * sizeof *m->grid);
    for (int64_t i = 0; i < box_size(m, in); i++) {
        const struct spot spot = spot_at(m, in, i);
        const number x = rig_read(m->rig, BUFFER_IN, spot.in_array + b * in->distance);
        m->grid[spot.in_grid] = apply(m, m->twins->load, x, i, spot.i0, b);
        if (spot.has_twin && m->desc->kind == JITFFT_C2R) {
            m->grid[spot.mirror] = conjl(m->grid[spot.in_grid]);
        }
    }
}

static void store_member(const struct model *m, int64_t b)
{
    const jitfft_desc *desc = m->desc;
    const bool is_real =
        desc->kind == JITFFT_C2R || (desc->kind == JITFFT_R2R && desc_real_axis(desc) >= 0);
    const bool reduces = desc_reduces_output(desc);
    const long double mean = mean_size(m) * fabsl(m->rig->scale);
    for (int64_t i = 0; i < box_size(m, &desc->out); i++) {
        const struct spot spot = spot_at(m, &desc->out, i);
        const number x = m->grid[spot.in_grid] * m->rig->scale;
        struct expected *output = &m->outputs[(reduces && !desc->over_batch ? 0 : spot.in_array) +
                                              (desc->over_batch ? 0 : b * desc->out.distance)];
        if (reduces) {
            begin(m, output, i, spot.i0, b);
        }
        const struct point p = {m->rig, is_real ? creall(x) : x, i, spot.i0, b};
        join(m, output, expect(m, m->twins->store, p, mean));
    }
}

static void model_member(const struct model *m, int64_t b)
{
    load_member(m, b);
    transform(m, m->desc->inverse || m->desc->kind == JITFFT_C2R ? FFTW_BACKWARD : FFTW_FORWARD);
    if (m->desc->product[0]) {
        multiply(m, b);
        transform(m, FFTW_BACKWARD);
    }
    store_member(m, b);
}

/* ---- Checking ---- */

static number noise(uint64_t *random)
{
    return __builtin_complex(4.0L * random_fraction(random) - 2,
                             4.0L * random_fraction(random) - 2);
}

static void fill_with_noise(const struct model *m, uint64_t random)
{
    const jitfft_desc *desc = m->desc;
    const int64_t size = box_size(m, &desc->in);
    for (int64_t i = 0; i < size * desc->batch; i++) {
        rig_write(m->rig, BUFFER_IN,
                  spot_at(m, &desc->in, i % size).in_array + i / size * desc->in.distance,
                  noise(&random));
    }
    for (int which = 0; which < MAX_NAMED; which++) {
        const int64_t length = desc->arrays[which].length;
        for (int64_t i = 0; i < length; i++) {
            rig_write(m->rig, BUFFER_NAMED + which, i,
                      which == ARRAY_P ? random_below(&random, length + 4) - 2 : noise(&random));
        }
    }
}

static number held(number value, jitfft_type type)
{
    const long double most = type_integer_bytes(type) == 2 ? INT16_MAX : INT32_MAX;
    return type_integer_bytes(type)
               ? __builtin_complex(fmaxl(fminl(creall(value), most), -most - 1),
                                   fmaxl(fminl(cimagl(value), most), -most - 1))
               : value;
}

static jitfft_status compare(const struct model *m, enum buffer buffer,
                             const struct expected *expected, int64_t count)
{
    static const long double shares[] = {
        [JITFFT_F32] = 3e-6, [JITFFT_F64] = 6e-15, [JITFFT_F16] = 1e-3, [JITFFT_BF16] = 8e-3};
    const jitfft_type type = buffer == BUFFER_OUT ? m->desc->out.type : JITFFT_REAL;
    const long double least = m->desc->precision == JITFFT_F16 ? 1e-7 : 0;
    for (int64_t at = 0; at < count; at++) {
        if (!expected[at].is_set) {
            continue;
        }
        const number found = rig_read(m->rig, buffer, at);
        const number right = held(expected[at].value, type);
        const long double rounding = type_integer_bytes(type) ? 0.7072L : least;
        if (!(cabsl(found - right) <= shares[m->desc->precision] * expected[at].size + rounding)) {
            return FAIL(JITFFT_ERROR_DEVICE, "%s[%" PRId64 "] is %.9Lg%+.9Lgi, not %.9Lg%+.9Lgi",
                        ir_buffer_name(buffer), at, creall(found), cimagl(found), creall(right),
                        cimagl(right));
        }
        rig_erase(m->rig, buffer, at);
    }
    const bool is_tidy = rig_is_dirty(m->rig, buffer) &&
                         (buffer != BUFFER_OUT || rig_is_dirty(m->rig, BUFFER_OUT_IMAG));
    return is_tidy || (buffer == BUFFER_OUT && m->desc->inplace)
               ? JITFFT_OK
               : FAIL(JITFFT_ERROR_DEVICE, "a gap or a guard of %s was written",
                      ir_buffer_name(buffer));
}

jitfft_status check_fused(struct rig *rig, const struct twins *twins, const struct venue *venue,
                          uint64_t seed)
{
    const jitfft_desc *desc = &rig->desc;
    struct model m = {rig, desc, twins, .points = 1};
    m.halved = desc->kind == JITFFT_C2C ? -1 : desc_real_axis(desc);
    for (; m.rank < JITFFT_MAX_AXES && desc->n[m.rank]; m.rank++) {
        m.points *= desc->n[m.rank];
    }
    m.output_count =
        (int64_t)rig->data[BUFFER_OUT].bytes / scalar_bytes(desc->precision, desc->out.type);
    m.grid = NEW_ARRAY(rig->arena, number, m.points);
    m.outputs = NEW_ARRAY(rig->arena, struct expected, m.output_count);
    m.tallies = NEW_ARRAY(rig->arena, struct expected, desc->batch);
    fill_with_noise(&m, seed);
    for (int64_t b = 0; b < desc->batch; b++) {
        model_member(&m, b);
    }
    const struct span input = rig->guarded[BUFFER_IN];
    const char *before = memcpy(NEW_ARRAY(rig->arena, char, input.bytes), input.start, input.bytes);
    TRY(rig_run(rig, venue));
    if (!desc->inplace && memcmp(before, input.start, input.bytes) != 0) {
        return FAIL(JITFFT_ERROR_DEVICE, "the input was changed");
    }
    TRY(desc->tally[0] ? compare(&m, BUFFER_TALLIES, m.tallies, desc->batch) : JITFFT_OK);
    return compare(&m, BUFFER_OUT, m.outputs, m.output_count);
}
