/* Every way of making a plan gives the right transform, on every placement that it allows. */
#include "conformance.h"

enum call {
    PLAN,      /* Plan1d, Plan2d or Plan3d */
    MAKE_PLAN, /* likewise */
    PLAN_MANY,
    MAKE_PLAN_MANY,
    MAKE_PLAN_MANY64,
    XT_MAKE_PLAN_MANY,
};

#define C2C JITFFT_C2C, JITFFT_F32
#define R2C JITFFT_R2C, JITFFT_F32
#define C2R JITFFT_C2R, JITFFT_F32
#define Z2Z JITFFT_C2C, JITFFT_F64
#define D2Z JITFFT_R2C, JITFFT_F64
#define Z2D JITFFT_C2R, JITFFT_F64
#define BOTH(...) .in = {__VA_ARGS__}, .out = {__VA_ARGS__}

static const struct example {
    enum call call;
    struct transform transform;
    bool is_only_apart;
} examples[] = {
    {PLAN, .transform = {"length 1", C2C, {1}, .batch = 3}},
    {PLAN, .transform = {"1-D", C2C, {360}, .batch = 5}},
    {PLAN, .transform = {"2-D", Z2Z, {12, 10}, .batch = 1}},
    {PLAN, .transform = {"3-D real", R2C, {4, 6, 10}, .batch = 1}},
    {MAKE_PLAN, .transform = {"1-D real, odd", D2Z, {15}, .batch = 3}},
    {MAKE_PLAN, .transform = {"2-D to real", C2R, {6, 16}, .batch = 1}},
    {MAKE_PLAN, .transform = {"3-D to real, odd", Z2D, {3, 4, 5}, .batch = 1}},
    {PLAN_MANY, .transform = {"12 x 6203, embeds of 0", C2C, {6203}, 12, BOTH({0}, 1, 6203)}},
    {PLAN_MANY, .transform = {"embed[0] too small", C2C, {8, 6}, 2, BOTH({1, 7}, 2, 120)}},
    {PLAN_MANY, .transform = {"one row, embeds of 0", C2C, {1, 16}, 3, BOTH({0, 0}, 1, 16)}},
    {PLAN_MANY, {"other strides", C2C, {16}, 4, {{16}, 1, 16}, {{16}, 4, 1}}, true},
    {PLAN_MANY, {"overlapping frames", R2C, {40}, 9, {{40}, 1, 15}, {{21}, 1, 21}}, true},
    {PLAN_MANY, {"overlapping rows", C2C, {4, 8}, 2, {{4, 3}, 1, 20}, {{4, 8}, 1, 32}}, true},
    {PLAN_MANY, .transform = {"padded rows", R2C, {4, 8}, 2, {{4, 10}, 1, 40}, {{4, 5}, 1, 20}}},
    /* The pencils of a 6 x 10 x 12 box, as heFFTe plans them. The second is run on each plane. */
    {MAKE_PLAN_MANY, .transform = {"fast pencils", Z2Z, {12}, 60, BOTH({12}, 1, 12)}},
    {MAKE_PLAN_MANY, .transform = {"middle pencils", Z2Z, {10}, 12, BOTH({10}, 12, 1)}},
    {MAKE_PLAN_MANY, .transform = {"slow pencils", C2C, {6}, 120, BOTH({6}, 120, 1)}},
    {MAKE_PLAN_MANY, {"real pencils", R2C, {12}, 60, {{12}, 1, 12}, {{12}, 1, 7}}, true},
    {MAKE_PLAN_MANY, {"slow pencils to real", Z2D, {6}, 120, BOTH({6}, 120, 1)}, true},
    {MAKE_PLAN_MANY64, .transform = {"64-bit 3-D", C2C, {3, 4, 5}, 2, BOTH({3, 5, 6}, 1, 95)}},
    {XT_MAKE_PLAN_MANY, .transform = {"Xt f32", C2R, {32}, .batch = 3}},
    {XT_MAKE_PLAN_MANY, .transform = {"Xt f64", Z2Z, {17}, .batch = 2}},
    {XT_MAKE_PLAN_MANY, .transform = {"f16", JITFFT_C2C, JITFFT_F16, {64}, .batch = 4}},
    {XT_MAKE_PLAN_MANY, {"f16 real", JITFFT_R2C, JITFFT_F16, {32}, .batch = 4}, true},
    {XT_MAKE_PLAN_MANY, .transform = {"bf16", JITFFT_C2C, JITFFT_BF16, {8, 16}, .batch = 2}},
    {XT_MAKE_PLAN_MANY, {"bf16 to real", JITFFT_C2R, JITFFT_BF16, {32}, .batch = 4}, true},
};

static cufftType type_of(const struct transform *transform)
{
    static const cufftType types[][3] = {
        [JITFFT_F32] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R},
        [JITFFT_F64] = {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D},
    };
    return types[transform->precision][transform->kind];
}

/* Each of these plans, after asking for the size by the matching call where there is one. */

static cufftResult plan_packed(const struct transform *transform, cufftHandle *plan, size_t *bound)
{
    const int x = (int)transform->n[0];
    const int y = (int)transform->n[1];
    const int z = (int)transform->n[2];
    const cufftType type = type_of(transform);
    switch (rank_of(transform)) {
    case 1:
        EXPECT_OK(cufftEstimate1d(x, type, (int)transform->batch, bound));
        return cufftPlan1d(plan, x, type, (int)transform->batch);
    case 2:
        EXPECT_OK(cufftEstimate2d(x, y, type, bound));
        return cufftPlan2d(plan, x, y, type);
    default:
        EXPECT_OK(cufftEstimate3d(x, y, z, type, bound));
        return cufftPlan3d(plan, x, y, z, type);
    }
}

static cufftResult make_packed(const struct transform *transform, cufftHandle plan, size_t *bound,
                               size_t *bytes)
{
    const int x = (int)transform->n[0];
    const int y = (int)transform->n[1];
    const int z = (int)transform->n[2];
    const cufftType type = type_of(transform);
    switch (rank_of(transform)) {
    case 1:
        EXPECT_OK(cufftGetSize1d(plan, x, type, (int)transform->batch, bound));
        return cufftMakePlan1d(plan, x, type, (int)transform->batch, bytes);
    case 2:
        EXPECT_OK(cufftGetSize2d(plan, x, y, type, bound));
        return cufftMakePlan2d(plan, x, y, type, bytes);
    default:
        EXPECT_OK(cufftGetSize3d(plan, x, y, z, type, bound));
        return cufftMakePlan3d(plan, x, y, z, type, bytes);
    }
}

static cufftResult make_many(const struct example *example, cufftHandle *plan, size_t *bound,
                             size_t *bytes)
{
    const struct transform *t = &example->transform;
    int n[3];
    int inembed[3];
    int onembed[3];
    for (int axis = 0; axis < 3; axis++) {
        n[axis] = (int)t->n[axis];
        inembed[axis] = (int)t->in.embed[axis];
        onembed[axis] = (int)t->out.embed[axis];
    }
#define MANY                                                                                       \
    rank_of(t), n, inembed, (int)t->in.stride, (int)t->in.distance, onembed, (int)t->out.stride,   \
        (int)t->out.distance, type_of(t), (int)t->batch
    if (example->call == PLAN_MANY) {
        EXPECT_OK(cufftEstimateMany(MANY, bound));
        return cufftPlanMany(plan, MANY);
    }
    EXPECT_OK(cufftGetSizeMany(*plan, MANY, bound));
    return cufftMakePlanMany(*plan, MANY, bytes);
}

static cufftResult make_many64(struct transform t, cufftHandle plan, size_t *bound, size_t *bytes)
{
#define MANY64                                                                                     \
    plan, rank_of(&t), t.n, t.in.embed, t.in.stride, t.in.distance, t.out.embed, t.out.stride,     \
        t.out.distance, type_of(&t), t.batch
    EXPECT_OK(cufftGetSizeMany64(MANY64, bound));
    return cufftMakePlanMany64(MANY64, bytes);
}

/* With no embeddings, the strides and distances of 7 must be ignored. */
static cufftResult make_xt(struct transform t, cufftHandle plan, size_t *bound, size_t *bytes)
{
    static const cudaDataType types[][2] = {
        [JITFFT_F32] = {CUDA_C_32F, CUDA_R_32F},
        [JITFFT_F64] = {CUDA_C_64F, CUDA_R_64F},
        [JITFFT_F16] = {CUDA_C_16F, CUDA_R_16F},
        [JITFFT_BF16] = {CUDA_C_16BF, CUDA_R_16BF},
    };
    const cudaDataType *type = types[t.precision];
#define XT_MANY                                                                                    \
    plan, rank_of(&t), t.n, NULL, 7, 7, type[t.kind == JITFFT_R2C], NULL, 7, 7,                    \
        type[t.kind == JITFFT_C2R], t.batch
    EXPECT_OK(cufftXtGetSizeMany(XT_MANY, bound, type[0]));
    return cufftXtMakePlanMany(XT_MANY, bytes, type[0]);
}

static cufftResult make_plan(const struct example *example, cufftHandle *plan, size_t *bound,
                             size_t *bytes)
{
    switch (example->call) {
    case PLAN:
        return plan_packed(&example->transform, plan, bound);
    case MAKE_PLAN:
        return make_packed(&example->transform, *plan, bound, bytes);
    case MAKE_PLAN_MANY64:
        return make_many64(example->transform, *plan, bound, bytes);
    case XT_MAKE_PLAN_MANY:
        return make_xt(example->transform, *plan, bound, bytes);
    default:
        return make_many(example, plan, bound, bytes);
    }
}

static void run_every_way(const struct example *example, cufftHandle plan)
{
    const struct transform *transform = &example->transform;
    const bool is_c2c = transform->kind == JITFFT_C2C;
    /* Each placement comes twice, since a plan has been seen to work only once. */
    for (int way = 0; way < 4; way++) {
        trial_run((struct trial){transform, .is_inverse = is_c2c && way / 2,
                                 .is_in_place = way % 2 && !example->is_only_apart},
                  plan);
    }
    if (is_jitfft && !is_c2c) {
        trial_run((struct trial){transform, .is_skewed = true, .is_arbitrary = true}, plan);
    }
}

static void check_example(const struct example *example, cudaStream_t stream)
{
    const bool is_in_two_calls = example->call != PLAN && example->call != PLAN_MANY;
    cufftHandle plan = 0;
    if (is_in_two_calls) {
        EXPECT_OK(cufftCreate(&plan));
        EXPECT_OK(cufftSetStream(plan, stream));
    }
    size_t bound = 0;
    size_t reported = 0;
    size_t bytes = 0;
    const cufftResult result = make_plan(example, &plan, &bound, &reported);
    if (!expect(result == CUFFT_SUCCESS, "%s: planning gave %d", example->transform.name, result)) {
        return;
    }
    EXPECT_OK(cufftGetSize(plan, &bytes));
    EXPECT(!is_in_two_calls || bytes == reported);
    EXPECT(!is_jitfft || bytes <= bound);
    run_every_way(example, plan);
    EXPECT_OK(cufftDestroy(plan));
}

/* A caller may hand over a different, dirty work area for each run. */
static void check_work_areas(void)
{
    static const struct transform prime = {"a long prime", C2C, {SCRATCH_LENGTH}, .batch = 1};
    cufftHandle plan = 0;
    size_t bytes = 0;
    EXPECT_OK(cufftCreate(&plan));
    EXPECT_OK(cufftSetAutoAllocation(plan, 0));
    EXPECT_OK(cufftMakePlan1d(plan, SCRATCH_LENGTH, CUFFT_C2C, 1, &bytes));
    EXPECT(bytes > 0);

    const size_t skew = is_jitfft ? sizeof(cufftComplex) : 0;
    char *areas[2] = {NULL, NULL};
    for (int i = 0; i < 2; i++) {
        struct trial trial = {&prime, .is_in_place = i};
        trial_begin(&trial);
        if (i == 0) {
            EXPECT_RESULT(trial_exec(&trial, plan), CUFFT_NO_WORKSPACE);
        }
        EXPECT_OK(cudaMalloc((void **)&areas[i], bytes + skew));
        EXPECT_OK(cudaMemset(areas[i], 0xff, bytes + skew));
        EXPECT_OK(cufftSetWorkArea(plan, areas[i] + skew));
        EXPECT_OK(trial_exec(&trial, plan));
        trial_end(&trial);
    }
    EXPECT_OK(cufftDestroy(plan));
    EXPECT_OK(cudaFree(areas[0]));
    EXPECT_OK(cudaFree(areas[1]));

    EXPECT_OK(cufftPlan1d(&plan, SCRATCH_LENGTH, CUFFT_C2C, 1));
    trial_run((struct trial){&prime, .is_inverse = true}, plan);
    if (is_jitfft) {
        EXPECT_OK(cufftXtSetWorkAreaPolicy(plan, CUFFT_WORKAREA_MINIMAL, &bytes));
        EXPECT_OK(cufftGetSize(plan, &bytes));
        EXPECT(bytes == 0);
        trial_run((struct trial){.transform = &prime}, plan);
    }
    EXPECT_OK(cufftDestroy(plan));
}

void check_transforms(void)
{
    cudaStream_t stream = NULL;
    EXPECT_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int i = 0; i < COUNT_OF(examples); i++) {
        check_example(&examples[i], stream);
    }
    EXPECT_OK(cudaStreamDestroy(stream));
    check_work_areas();
}
