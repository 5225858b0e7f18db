/* NVIDIA's libraries: cuFFT as the peer, and cuBLAS to compare whole outputs on the device. */
#include "tools/bench/peer.h"

#include "tools/common/failure.h"
#include "tools/common/reals.h"

#include <cublas_v2.h>
#include <cufftXt.h>
#include <math.h>
#include <string.h>

enum {
    MAX_RANK = 3,
};

static bool worked(int result, const char *call)
{
    return result == 0 || FAILURE("%.*s returned %d", (int)strcspn(call, "("), call, result);
}

#define CALL(call) REQUIRE(worked((int)(call), #call))

/* A layout in cuFFT's terms. */
struct embedding {
    long long lengths[MAX_RANK];
    long long stride, distance;
    cudaDataType type;
};

static bool embed(const struct transform *transform, const struct side *side,
                  struct embedding *embedding)
{
    static const cudaDataType types[2][2] = {{CUDA_R_32F, CUDA_C_32F}, {CUDA_R_64F, CUDA_C_64F}};
    const int64_t *stride = side->layout.stride;
    *embedding = (struct embedding){
        .lengths = {side->lengths[0]},
        .stride = stride[transform->rank - 1],
        .distance = side->layout.distance,
        .type = types[transform->desc.precision == JITFFT_F64][side->is_complex],
    };
    for (int axis = 0; axis < transform->rank; axis++) {
        if (side->layout.split || transform->desc.skip[axis] ||
            (axis > 0 && stride[axis - 1] % stride[axis] != 0)) {
            return FAILURE("cuFFT cannot describe this layout");
        }
        if (axis > 0) {
            embedding->lengths[axis] = stride[axis - 1] / stride[axis];
        }
    }
    return true;
}

/* Such plans are made without embeddings, as a caller who wants cuFFT's best would make them. */
static bool has_default_layout(const struct transform *transform)
{
    const jitfft_desc *desc = &transform->desc;
    jitfft_desc plain = *desc;
    plain.in = plain.out = (jitfft_layout){0};
    jitfft_desc filled;
    return jitfft_desc_complete(&plain, &filled) == JITFFT_OK &&
           memcmp(filled.in.stride, desc->in.stride, sizeof desc->in.stride) == 0 &&
           memcmp(filled.out.stride, desc->out.stride, sizeof desc->out.stride) == 0 &&
           filled.in.distance == desc->in.distance && filled.out.distance == desc->out.distance;
}

bool peer_plan_create(struct peer_plan *plan, const struct transform *transform)
{
    const jitfft_desc *desc = &transform->desc;
    const bool inverse = desc->kind == JITFFT_C2R || desc->inverse;
    *plan = (struct peer_plan){.direction = inverse ? CUFFT_INVERSE : CUFFT_FORWARD};
    if (transform->rank > MAX_RANK || desc->norm != JITFFT_NORM_NONE ||
        real_bytes(desc->precision) < sizeof(float)) {
        return FAILURE("the comparison takes up to 3 axes, in f32 or f64, with no norm");
    }
    struct embedding in;
    struct embedding out;
    REQUIRE(embed(transform, &transform->in, &in) && embed(transform, &transform->out, &out));
    long long lengths[MAX_RANK] = {desc->n[0], desc->n[1], desc->n[2]};
    const bool plain = has_default_layout(transform);

    CALL(cufftCreate(&plan->handle));
    plan->made = true;
    CALL(cufftSetAutoAllocation(plan->handle, 0));
    CALL(cufftXtMakePlanMany(plan->handle, transform->rank, lengths, plain ? NULL : in.lengths,
                             in.stride, in.distance, in.type, plain ? NULL : out.lengths,
                             out.stride, out.distance, out.type, desc->batch, &plan->scratch_bytes,
                             transform->in.is_complex ? in.type : out.type));
    return true;
}

void peer_plan_destroy(struct peer_plan *plan)
{
    if (plan->made) {
        cufftDestroy(plan->handle);
    }
    plan->made = false;
}

bool peer_run_start(struct peer_run *run, const struct peer_plan *plan, void *scratch, void *in,
                    void *out)
{
    *run = (struct peer_run){.plan = plan, .in = in, .out = out};
    if (plan->scratch_bytes > 0) {
        CALL(cufftSetWorkArea(plan->handle, scratch));
    }
    return true;
}

jitfft_status queue_peer_run(void *context, void *stream)
{
    struct peer_run *run = context;
    if (run->stream != stream) {
        run->result = (int)cufftSetStream(run->plan->handle, stream);
        run->stream = stream;
    }
    if (run->result == CUFFT_SUCCESS) {
        run->result = (int)cufftXtExec(run->plan->handle, run->in, run->out, run->plan->direction);
    }
    return run->result == CUFFT_SUCCESS ? JITFFT_OK : JITFFT_ERROR_DEVICE;
}

bool peer_run_outcome(const struct peer_run *run, bool ok)
{
    return worked(run->result, "cufftXtExec") && ok;
}

bool peer_difference(void *stream, jitfft_precision precision, void *actual, const void *expected,
                     size_t bytes, double *difference)
{
    static cublasHandle_t blas;
    if (!blas) {
        CALL(cublasCreate(&blas));
    }
    CALL(cublasSetStream(blas, stream));

    const int64_t count = (int64_t)(bytes / real_bytes(precision));
    double wrong = NAN;
    double total = NAN;
    if (precision == JITFFT_F64) {
        CALL(cublasDaxpy_64(blas, count, &(double){-1}, expected, 1, actual, 1));
        CALL(cublasDdot_64(blas, count, actual, 1, actual, 1, &wrong));
        CALL(cublasDdot_64(blas, count, expected, 1, expected, 1, &total));
    } else {
        float sums[2] = {NAN, NAN};
        CALL(cublasSaxpy_64(blas, count, &(float){-1}, expected, 1, actual, 1));
        CALL(cublasSdot_64(blas, count, actual, 1, actual, 1, &sums[0]));
        CALL(cublasSdot_64(blas, count, expected, 1, expected, 1, &sums[1]));
        wrong = sums[0];
        total = sums[1];
    }
    *difference = sqrt(wrong / total);
    return true;
}
