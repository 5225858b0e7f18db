/* A fusion: all that a description asks for around its transform, in canonical form. */
#ifndef JITFFT_PLANNER_FUSION_FUSION_H
#define JITFFT_PLANNER_FUSION_FUSION_H

#include "planner/description.h"
#include "planner/fusion/expression.h"

enum formula {
    FORMULA_LOAD,
    FORMULA_PRODUCT,
    FORMULA_TALLY,
    FORMULA_STORE,
    FORMULA_INITIAL,
    FORMULA_COUNT,
};

/* The input or the output. Axes are the description's, and the batch's stride is at INDEX_BATCH. */
struct end {
    int32_t buffer;    /* enum buffer */
    int32_t type;      /* jitfft_type */
    int32_t precision; /* jitfft_precision, of a type that holds reals */
    int32_t is_split;
    int64_t full[JITFFT_MAX_AXES]; /* the transform's lengths on this side */
    int64_t start[JITFFT_MAX_AXES], length[JITFFT_MAX_AXES];
    int64_t stride[MAX_AXES];
};

/* Holds no pointer and no padding. A plain transform has only zeros here. */
struct fusion {
    int32_t is_used;
    int32_t kind; /* jitfft_kind: the description's, which need not be the problem's */
    int32_t axis_count;
    int32_t reduce; /* jitfft_reduction */
    int32_t over_batch;
    int32_t reads_input, stores_complex; /* the store's x is complex */
    int32_t is_followed;                 /* by another part of the plan, which will scale */
    int32_t skip[JITFFT_MAX_AXES];
    int32_t basis[JITFFT_MAX_AXES]; /* jitfft_basis */
    int64_t origins[MAX_AXES];      /* for each axis of the problem, the description's */
    int64_t n[JITFFT_MAX_AXES];
    struct end in, out;
    char texts[FORMULA_COUNT][JITFFT_MAX_EXPRESSION];
    jitfft_named_array arrays[JITFFT_MAX_NAMED];
    char scalars[JITFFT_MAX_NAMED][JITFFT_MAX_NAME];
};

struct problem;

/* Whether the description asks for more than a plain transform. */
bool desc_is_fused(const jitfft_desc *desc);

/* Whether its output holds only what the stored values reduce to. */
static inline bool desc_reduces_output(const jitfft_desc *desc)
{
    return desc->reduce != JITFFT_NO_REDUCTION && !desc->tally[0];
}

/* Checks what is fused, and fills in the types and lengths of the layouts. */
jitfft_status complete_fusion(jitfft_desc *desc);

/* Of a description whose layouts have their lengths. It leaves the origins. */
jitfft_status fusion_from_desc(const jitfft_desc *desc, struct fusion *fusion);

/* An empty load or store is x, and any other empty text gives no nodes. `batch` is the largest. */
jitfft_status parse_formula(const struct fusion *fusion, enum formula formula, int64_t batch,
                            struct expression *expression);

/* Sets the kind, the axes and the placement of a problem that has only its fusion and flags. */
void take_fused_axes(struct problem *problem, int64_t batch);

/* The lengths of a convolution's spectrum, as a packed array. */
struct end fusion_spectrum(const struct fusion *fusion);

/* Makes the end a packed array of its lengths. Returns the elements of one member. */
int64_t pack_end(const struct fusion *fusion, struct end *end);

/* The last transformed axis, or -1. */
int fusion_last_axis(const struct fusion *fusion);

/* Whether the output holds the whole transform, as reals of the precision that kernels compute in,
 * so that it can hold the data between passes too. */
bool output_is_whole(const struct fusion *fusion, jitfft_type type);

static inline bool fusion_convolves(const struct fusion *fusion)
{
    return fusion->texts[FORMULA_PRODUCT][0];
}

static inline bool fusion_reduces_output(const struct fusion *fusion)
{
    return fusion->reduce && !fusion->texts[FORMULA_TALLY][0];
}

/* Whether the output has room for the plain transform's spectrum, as it has without fusion. */
static inline bool output_is_spectrum(const struct fusion *fusion)
{
    return !fusion->is_used || (fusion->kind != JITFFT_R2R && !fusion_convolves(fusion) &&
                                output_is_whole(fusion, JITFFT_COMPLEX));
}

/* The basis of the last transformed axis. */
static inline jitfft_basis fusion_basis(const struct fusion *fusion)
{
    const int axis = fusion_last_axis(fusion);
    return axis < 0 ? JITFFT_FOURIER : (jitfft_basis)fusion->basis[axis];
}

/* From 1 to 4 for a DCT or DST; else 0. */
static inline int basis_type(const struct fusion *fusion)
{
    return fusion_basis(fusion) ? ((int)fusion_basis(fusion) - JITFFT_DCT1) % 4 + 1 : 0;
}

#endif
