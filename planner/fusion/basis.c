/* A DCT or DST of n points is a DFT between two ports. With w(m) = exp(-2 pi i/m):
 *
 * Type I extends the data to an even or odd period, whose DFT is real or imaginary.
 *
 * Type II is Makhoul's. v holds the even elements and then the odd ones in reverse, and if V is its
 * DFT, then 2 w(4n)^k V[k] = y[k] - i y[n-k]. The DST negates the odd elements and reverses y.
 *
 * Type III is the transpose of type II.
 *
 * Type IV takes the complex DFT of v[m] w(2n)^m, and then 2 w(8n)^(2k+1) V[k] has the DCT as its
 * real part, if the odd elements were negated, and else the DST as its negated imaginary part. */
#include "planner/fusion/basis.h"

#include <string.h>

struct setting {
    const struct fuser *f;
    const struct place *p;
    struct maps *m;
    struct port *port;
    const struct map *const *indices;
    const struct map *present;
    int axis;
    int64_t n;
    bool is_sine;
    const struct map *index; /* of the point, in the DFT */
};

/* The element at that position along the axis. */
static struct element *add_element(const struct setting *s, int part, const struct map *position,
                                   const struct map *exists, double gain)
{
    const struct fusion *fusion = s->f->fusion;
    const struct map *indices[MAX_AXES];
    memcpy((void *)indices, (const void *)s->indices, sizeof indices);
    indices[s->axis] = position;
    struct element *element = &s->port->elements[part];
    *element = element_at(s->f, s->port->kind == PORT_LOAD ? &fusion->in : &fusion->out, indices,
                          exists ? map_product(s->m, s->present, exists) : s->present);
    element->gain = gain;
    return element;
}

static void add_rotation(const struct setting *s, int64_t order, const struct map *power,
                         int64_t powers)
{
    const struct table table = {
        .kind = TABLE_POWERS, .length = order, .columns = powers, .rows = 1, .step = 1};
    s->port->rotation = table_access(s->p, &table, power);
    s->port->rotation.present = s->present;
}

/* Where `is_late` holds, `sum` less the position; elsewhere the position itself. */
static const struct map *reflected(struct maps *m, const struct map *position,
                                   const struct map *is_late, int64_t sum)
{
    return map_add(m, position, map_product(m, is_late, map_affine(m, position, -2, sum)), 1);
}

static const struct map *between(const struct setting *s, int64_t first, int64_t end)
{
    return map_product(s->m, map_at_least(s->m, s->index, first), map_less(s->m, s->index, end));
}

static void add_extension(const struct setting *s)
{
    struct maps *m = s->m;
    const int64_t half = s->is_sine ? s->n + 1 : s->n - 1;
    const struct map *is_late = map_at_least(m, s->index, half + 1);
    const struct map *position = reflected(m, s->index, is_late, 2 * half);
    if (!s->is_sine) {
        add_element(s, 0, position, NULL, 1);
        return;
    }
    const struct map *exists = map_add(m, between(s, 1, half), is_late, 1);
    add_element(s, 0, map_affine(m, position, 1, -1), exists, 1)->negated = is_late;
}

static void add_extension_spectrum(const struct setting *s)
{
    if (s->is_sine) {
        add_element(s, 1, map_affine(s->m, s->index, 1, -1), between(s, 1, s->n + 1), -1);
    } else {
        add_element(s, 0, s->index, NULL, 1);
    }
}

static void add_shuffle(const struct setting *s, bool negates_odd)
{
    const struct map *is_odd = map_at_least(s->m, s->index, (s->n + 1) / 2);
    const struct map *position =
        reflected(s->m, map_affine(s->m, s->index, 2, 0), is_odd, 2 * s->n - 1);
    add_element(s, 0, position, NULL, 1)->negated = negates_odd ? is_odd : NULL;
}

bool tile_pairs_lanes(const struct problem *problem, const struct tile *tile)
{
    const struct pass *pass = tile->pass;
    const struct outline *stage = &tile->stages[0];
    if (basis_type(&problem->fusion) != 3 || !tile_halves(tile) || tile->lanes.count ||
        stage->digit != 0 || pass->pieces[0].length != problem->axes[0].length ||
        pass->pieces[0].hard > 1 || pass->consumes) {
        return false;
    }
    int span = 1;
    for (int i = 0; i < stage->order_count && span < tile->digits[0].span;
         span *= stage->sizes[i++]) {
        if (tile->digits[stage->order[i]].piece != 0 ||
            tile->digits[stage->order[i]].span != span) {
            return false;
        }
    }
    return span > 1;
}

const struct map *paired_item(struct maps *m, const struct tile *tile, const struct map *item)
{
    const int span = tile->digits[0].span;
    const struct map *half = map_take_digit(m, &item, span);
    const struct map *is_odd = map_take_digit(m, &half, 2);
    const struct map *time =
        map_add(m, half, map_product(m, is_odd, map_affine(m, half, -2, span - 1)), 1);
    return map_add(m, time, item, span);
}

/* With its points reversed, an odd thread's elements each follow its even neighbour's. */
static void add_paired_shuffle(const struct setting *s)
{
    struct maps *m = s->m;
    const struct digit *digit = s->p->tile->digits;
    const struct map *item = map_variable(m, VARIABLE_ITEM, s->p->outline->items);
    const struct map *lane = map_take_digit(m, &item, digit->span);
    const struct map *twice = map_add(m, lane, s->p->digits[0], INT64_C(2) * digit->span);
    const struct map *is_late = map_at_least(m, twice, s->n);
    const struct map *is_odd = s->port->reversed = map_take_digit(m, &lane, 2);
    add_element(s, 0, reflected(m, twice, is_late, 2 * s->n - 1), NULL, 1)->negated =
        s->is_sine ? reflected(m, is_odd, is_late, 1) : NULL;
}

static void add_pair(const struct setting *s)
{
    struct maps *m = s->m;
    const bool is_load = s->port->kind == PORT_LOAD;
    const int sign = s->is_sine ? -1 : 1;
    add_element(s, 0, map_affine(m, s->index, sign, s->is_sine ? s->n - 1 : 0), NULL,
                is_load ? 1 : 2);
    add_element(s, 1, map_affine(m, s->index, -sign, s->is_sine ? -1 : s->n),
                is_load ? map_at_least(m, s->index, 1) : between(s, 1, (s->n + 1) / 2),
                is_load ? 1 : -2);
    add_rotation(s, 4 * s->n, s->index, s->n / 2 + 1);
    if (is_load) { /* this gives the conjugate of the spectrum, which a C2R would take itself */
        s->port->conjugated = toggled(m, s->port->conjugated);
    }
}

static void add_fourth(const struct setting *s)
{
    if (s->port->kind == PORT_LOAD) {
        add_shuffle(s, !s->is_sine);
        add_rotation(s, 2 * s->n, s->index, s->n);
    } else {
        add_element(s, s->is_sine, s->index, NULL, s->is_sine ? -2 : 2);
        add_rotation(s, 8 * s->n, map_affine(s->m, s->index, 2, 1), 2 * s->n);
    }
}

void add_basis(const struct fuser *f, const struct place *p, const struct map *const *indices,
               const struct map *present, struct port *port)
{
    const jitfft_basis basis = fusion_basis(f->fusion);
    const int axis = fusion_last_axis(f->fusion);
    const struct setting s = {
        .f = f,
        .p = p,
        .m = p->m,
        .port = port,
        .indices = indices,
        .present = present,
        .axis = axis,
        .n = f->fusion->n[axis],
        .is_sine = basis >= JITFFT_DST1,
        .index = indices[axis],
    };
    const int type = basis_type(f->fusion);
    const bool is_load = port->kind == PORT_LOAD;
    if (type == 1) {
        (is_load ? add_extension : add_extension_spectrum)(&s);
    } else if (type == 4) {
        add_fourth(&s);
    } else if (!is_load && tile_pairs_lanes(p->schedule->problem, p->tile)) {
        add_paired_shuffle(&s);
    } else if (is_load == (type == 2)) {
        add_shuffle(&s, s.is_sine);
    } else {
        add_pair(&s);
    }
}
