/* The calls that plan a transform or size its work area. Each builds a request, and hands it to
 * one of four actions. */
#include "runtime/front/front.h"

/* ---- The actions ---- */

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static mufftResult estimate(struct request request, size_t *bytes)
{
    report_arrival();
    REQUIRE(bytes);
    jitfft_desc descs[PLACEMENT_COUNT];
    jitfft_device *device = NULL;
    CHECK(request_describe(&request, descs));
    CHECK(result_of(front_device(&device), MUFFT_SETUP_FAILED));
    size_t most = 0;
    for (int i = 0; i < PLACEMENT_COUNT; i++) {
        size_t scratch_bytes = 0;
        if (descs[i].n[0]) {
            CHECK(result_of(jitfft_scratch_size(device, &descs[i], &scratch_bytes),
                            MUFFT_INTERNAL_ERROR));
        }
        most = larger(most, scratch_bytes);
    }
    *bytes = work_bytes_for(most);
    return MUFFT_SUCCESS;
}

static mufftResult get_size(mufftHandle plan, struct request request, size_t *bytes)
{
    CHECK(handle_find(plan, &(struct handle *){NULL}));
    return estimate(request, bytes);
}

/* Every plan that a run can need is made now, so that no run compiles. Often they share kernels. */
static jitfft_status create_plans(struct handle *handle, const jitfft_desc *descs)
{
    jitfft_desc needed[PLACEMENT_COUNT];
    jitfft_plan *plans[PLACEMENT_COUNT];
    int count = 0;
    for (int i = 0; i < PLACEMENT_COUNT; i++) {
        if (descs[i].n[0]) {
            needed[count++] = descs[i];
        }
    }
    const jitfft_status status = jitfft_plan_create_many(handle->device, needed, count, plans);
    for (int i = PLACEMENT_COUNT - 1; i >= 0; i--) {
        handle->plans[i] = descs[i].n[0] ? plans[--count] : NULL;
    }
    return status;
}

static mufftResult equip(struct handle *handle, const struct request *request)
{
    jitfft_desc descs[PLACEMENT_COUNT];
    CHECK(request_describe(request, descs));
    CHECK(result_of(front_device(&handle->device), MUFFT_SETUP_FAILED));
    handle->kind = request->kind;
    handle->precision = request->precision;
    CHECK(result_of(create_plans(handle, descs), MUFFT_SETUP_FAILED));
    for (int i = 0; i < PLACEMENT_COUNT; i++) {
        handle->scratch_bytes =
            larger(handle->scratch_bytes, jitfft_plan_scratch_size(handle->plans[i]));
    }
    CHECK(work_area_allocate(handle));

    char shape[JITFFT_MAX_SHAPE] = "";
    (void)jitfft_shape_print(&descs[PLACEMENT_APART], shape, sizeof shape);
    report("handle %d is %s, with a work area of %zu bytes", handle->number, shape,
           work_bytes(handle));
    return MUFFT_SUCCESS;
}

static mufftResult make_plan(mufftHandle plan, struct request request, size_t *bytes)
{
    struct handle *handle = NULL;
    CHECK(handle_find(plan, &handle));
    if (handle->device) {
        return REFUSE(MUFFT_INVALID_PLAN, "handle %d has a plan already", plan);
    }
    const mufftResult result = equip(handle, &request);
    if (result != MUFFT_SUCCESS) {
        handle_clear(handle);
    } else if (bytes) {
        *bytes = work_bytes(handle);
    }
    return result;
}

static mufftResult create_and_plan(mufftHandle *plan, struct request request)
{
    CHECK(mufftCreate(plan));
    const mufftResult result = make_plan(*plan, request, NULL);
    if (result != MUFFT_SUCCESS) {
        (void)mufftDestroy(*plan);
        *plan = MUFFT_PLAN_NULL;
    }
    return result;
}

/* ---- The requests ---- */

static struct embedding embedded(const long long *lengths, int rank, long long stride,
                                 long long distance)
{
    struct embedding embedding = {.is_given = lengths, .stride = stride, .distance = distance};
    for (int axis = 1; lengths && rank <= MAX_RANK && axis < rank; axis++) {
        embedding.lengths[axis] = lengths[axis];
    }
    return embedding;
}

static struct request many64(struct request request, int rank, const long long *n,
                             const long long *inembed, long long istride, long long idist,
                             const long long *onembed, long long ostride, long long odist,
                             long long batch)
{
    request.rank = rank;
    request.has_lengths = n;
    for (int axis = 0; n && rank <= MAX_RANK && axis < rank; axis++) {
        request.n[axis] = n[axis];
    }
    request.in = embedded(inembed, rank, istride, idist);
    request.out = embedded(onembed, rank, ostride, odist);
    request.batch = batch;
    return request;
}

static const long long *widen(const int *narrow, int rank, long long wide[MAX_RANK])
{
    for (int axis = 0; narrow && rank <= MAX_RANK && axis < rank; axis++) {
        wide[axis] = narrow[axis];
    }
    return narrow ? wide : NULL;
}

static struct request many(mufftType type, int rank, const int *n, const int *inembed, int istride,
                           int idist, const int *onembed, int ostride, int odist, int batch)
{
    long long wide[3][MAX_RANK];
    return many64(request_of_type(type), rank, widen(n, rank, wide[0]),
                  widen(inembed, rank, wide[1]), istride, idist, widen(onembed, rank, wide[2]),
                  ostride, odist, batch);
}

static struct request packed(mufftType type, int rank, const int *n, int batch)
{
    return many(type, rank, n, NULL, 0, 0, NULL, 0, 0, batch);
}

/* ---- The calls ---- */

/* The parameters that every Many call has under these names. */
#define GEOMETRY rank, n, inembed, istride, idist, onembed, ostride, odist, batch

mufftResult mufftPlan1d(mufftHandle *plan, int nx, mufftType type, int batch)
{
    return create_and_plan(plan, packed(type, 1, &nx, batch));
}

mufftResult mufftPlan2d(mufftHandle *plan, int nx, int ny, mufftType type)
{
    return create_and_plan(plan, packed(type, 2, (int[]){nx, ny}, 1));
}

mufftResult mufftPlan3d(mufftHandle *plan, int nx, int ny, int nz, mufftType type)
{
    return create_and_plan(plan, packed(type, 3, (int[]){nx, ny, nz}, 1));
}

mufftResult mufftPlanMany(mufftHandle *plan, int rank, const int *n, const int *inembed,
                          int istride, int idist, const int *onembed, int ostride, int odist,
                          mufftType type, int batch)
{
    return create_and_plan(plan, many(type, GEOMETRY));
}

mufftResult mufftMakePlan1d(mufftHandle plan, int nx, mufftType type, int batch, size_t *bytes)
{
    return make_plan(plan, packed(type, 1, &nx, batch), bytes);
}

mufftResult mufftMakePlan2d(mufftHandle plan, int nx, int ny, mufftType type, size_t *bytes)
{
    return make_plan(plan, packed(type, 2, (int[]){nx, ny}, 1), bytes);
}

mufftResult mufftMakePlan3d(mufftHandle plan, int nx, int ny, int nz, mufftType type, size_t *bytes)
{
    return make_plan(plan, packed(type, 3, (int[]){nx, ny, nz}, 1), bytes);
}

mufftResult mufftMakePlanMany(mufftHandle plan, int rank, const int *n, const int *inembed,
                              int istride, int idist, const int *onembed, int ostride, int odist,
                              mufftType type, int batch, size_t *bytes)
{
    return make_plan(plan, many(type, GEOMETRY), bytes);
}

mufftResult mufftMakePlanMany64(mufftHandle plan, int rank, const long long *n,
                                const long long *inembed, long long istride, long long idist,
                                const long long *onembed, long long ostride, long long odist,
                                mufftType type, long long batch, size_t *bytes)
{
    return make_plan(plan, many64(request_of_type(type), GEOMETRY), bytes);
}

mufftResult mufftXtMakePlanMany(mufftHandle plan, int rank, const long long *n,
                                const long long *inembed, long long istride, long long idist,
                                musaDataType in_type, const long long *onembed, long long ostride,
                                long long odist, musaDataType out_type, long long batch,
                                size_t *bytes, musaDataType execution_type)
{
    const struct request typed = request_of_data(in_type, out_type, execution_type);
    return make_plan(plan, many64(typed, GEOMETRY), bytes);
}

mufftResult mufftGetSize1d(mufftHandle plan, int nx, mufftType type, int batch, size_t *bytes)
{
    return get_size(plan, packed(type, 1, &nx, batch), bytes);
}

mufftResult mufftGetSize2d(mufftHandle plan, int nx, int ny, mufftType type, size_t *bytes)
{
    return get_size(plan, packed(type, 2, (int[]){nx, ny}, 1), bytes);
}

mufftResult mufftGetSize3d(mufftHandle plan, int nx, int ny, int nz, mufftType type, size_t *bytes)
{
    return get_size(plan, packed(type, 3, (int[]){nx, ny, nz}, 1), bytes);
}

mufftResult mufftGetSizeMany(mufftHandle plan, int rank, const int *n, const int *inembed,
                             int istride, int idist, const int *onembed, int ostride, int odist,
                             mufftType type, int batch, size_t *bytes)
{
    return get_size(plan, many(type, GEOMETRY), bytes);
}

mufftResult mufftGetSizeMany64(mufftHandle plan, int rank, const long long *n,
                               const long long *inembed, long long istride, long long idist,
                               const long long *onembed, long long ostride, long long odist,
                               mufftType type, long long batch, size_t *bytes)
{
    return get_size(plan, many64(request_of_type(type), GEOMETRY), bytes);
}

mufftResult mufftXtGetSizeMany(mufftHandle plan, int rank, const long long *n,
                               const long long *inembed, long long istride, long long idist,
                               musaDataType in_type, const long long *onembed, long long ostride,
                               long long odist, musaDataType out_type, long long batch,
                               size_t *bytes, musaDataType execution_type)
{
    const struct request typed = request_of_data(in_type, out_type, execution_type);
    return get_size(plan, many64(typed, GEOMETRY), bytes);
}

mufftResult mufftEstimate1d(int nx, mufftType type, int batch, size_t *bytes)
{
    return estimate(packed(type, 1, &nx, batch), bytes);
}

mufftResult mufftEstimate2d(int nx, int ny, mufftType type, size_t *bytes)
{
    return estimate(packed(type, 2, (int[]){nx, ny}, 1), bytes);
}

mufftResult mufftEstimate3d(int nx, int ny, int nz, mufftType type, size_t *bytes)
{
    return estimate(packed(type, 3, (int[]){nx, ny, nz}, 1), bytes);
}

mufftResult mufftEstimateMany(int rank, const int *n, const int *inembed, int istride, int idist,
                              const int *onembed, int ostride, int odist, mufftType type, int batch,
                              size_t *bytes)
{
    return estimate(many(type, GEOMETRY), bytes);
}
