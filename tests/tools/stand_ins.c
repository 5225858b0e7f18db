/* Stand-ins for cuFFT and cuBLAS, on FFTW and host memory, so that the benchmark can be tested
 * with no GPU. Transforms of certain lengths go wrong on purpose. */
#include <cublas_v2.h>
#include <cufftXt.h>
#include <fftw3.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_RANK = 3,
    MAX_PLANS = 4,
    WRONG_LENGTH = 13,
    CRASHING_LENGTH = 17,
    HANGING_LENGTH = 19,
    SCRATCH_BYTES = 1000,
};

struct array {
    int embedding[MAX_RANK];
    int stride, distance;
};

static struct plan {
    bool used, embedded;
    int rank, batch;
    int lengths[MAX_RANK];
    struct array in, out;
    cudaDataType in_type, out_type;
    void *scratch;
} plans[MAX_PLANS];

cufftResult cufftCreate(cufftHandle *handle)
{
    for (*handle = 0; *handle < MAX_PLANS; ++*handle) {
        if (!plans[*handle].used) {
            plans[*handle] = (struct plan){.used = true};
            return CUFFT_SUCCESS;
        }
    }
    return CUFFT_ALLOC_FAILED;
}

cufftResult cufftDestroy(cufftHandle plan)
{
    plans[plan].used = false;
    return CUFFT_SUCCESS;
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate)
{
    return plans[plan].used && !autoAllocate ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE;
}

cufftResult cufftSetWorkArea(cufftHandle plan, void *workArea)
{
    plans[plan].scratch = workArea;
    return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream)
{
    (void)stream;
    return plans[plan].used ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

// NOLINTBEGIN(readability-non-const-parameter): cuFFT fixes the signature.
cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long *n, long long *inembed,
                                long long istride, long long idist, cudaDataType inputtype,
                                long long *onembed, long long ostride, long long odist,
                                cudaDataType outputtype, long long batch, size_t *workSize,
                                cudaDataType executiontype)
// NOLINTEND(readability-non-const-parameter)
{
    struct plan *made = &plans[plan];
    *made = (struct plan){.used = true,
                          .embedded = inembed,
                          .rank = rank,
                          .batch = (int)batch,
                          .in = {.stride = (int)istride, .distance = (int)idist},
                          .out = {.stride = (int)ostride, .distance = (int)odist},
                          .in_type = inputtype,
                          .out_type = outputtype};
    for (int axis = 0; axis < rank; axis++) {
        made->lengths[axis] = (int)n[axis];
        made->in.embedding[axis] = inembed ? (int)inembed[axis] : 0;
        made->out.embedding[axis] = onembed ? (int)onembed[axis] : 0;
    }
    *workSize = SCRATCH_BYTES;
    return executiontype == CUDA_C_32F || executiontype == CUDA_C_64F ? CUFFT_SUCCESS
                                                                      : CUFFT_INVALID_TYPE;
}

static bool is_real(cudaDataType type)
{
    return type == CUDA_R_32F || type == CUDA_R_64F;
}

static struct array packed(const struct plan *plan, cudaDataType type, bool inplace)
{
    struct array array = {.stride = 1, .distance = 1};
    memcpy(array.embedding, plan->lengths, sizeof array.embedding);
    int *last = &array.embedding[plan->rank - 1];
    if ((is_real(plan->in_type) || is_real(plan->out_type)) && (inplace || !is_real(type))) {
        *last = (*last / 2 + 1) * (is_real(type) ? 2 : 1);
    }
    for (int axis = 0; axis < plan->rank; axis++) {
        array.distance *= array.embedding[axis];
    }
    return array;
}

#define GEOMETRY                                                                                   \
    made->rank, made->lengths, made->batch, input, in.embedding, in.stride, in.distance, output,   \
        out.embedding, out.stride, out.distance

#define TRANSFORM(prefix)                                                                          \
    do {                                                                                           \
        prefix##_plan once = is_real(made->in_type)                                                \
                                 ? prefix##_plan_many_dft_r2c(GEOMETRY, FFTW_ESTIMATE)             \
                             : is_real(made->out_type)                                             \
                                 ? prefix##_plan_many_dft_c2r(GEOMETRY, FFTW_ESTIMATE)             \
                                 : prefix##_plan_many_dft(GEOMETRY, direction, FFTW_ESTIMATE);     \
        prefix##_execute(once);                                                                    \
        prefix##_destroy_plan(once);                                                               \
    } while (0)

cufftResult cufftXtExec(cufftHandle plan, void *input, void *output, int direction)
{
    const struct plan *made = &plans[plan];
    if (!made->scratch) {
        return CUFFT_NO_WORKSPACE;
    }
    memset(made->scratch, 0xff, SCRATCH_BYTES);
    if (made->lengths[0] == CRASHING_LENGTH) {
        (void)raise(SIGKILL);
    }
    if (made->lengths[0] == HANGING_LENGTH) {
        pause();
    }

    const bool inplace = input == output;
    const struct array in = made->embedded ? made->in : packed(made, made->in_type, inplace);
    const struct array out = made->embedded ? made->out : packed(made, made->out_type, inplace);
    if (made->in_type == CUDA_R_64F || made->in_type == CUDA_C_64F) {
        TRANSFORM(fftw);
    } else {
        TRANSFORM(fftwf);
    }
    if (made->lengths[0] == WRONG_LENGTH) {
        memset(output, 0, sizeof(double));
    }
    return CUFFT_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    *handle = (cublasHandle_t)plans;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId)
{
    (void)streamId;
    return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type.
#define DEFINE_BLAS(axpy, dot, real)                                                               \
    cublasStatus_t axpy(cublasHandle_t handle, int64_t n, const real *alpha, const real *x,        \
                        int64_t incx, real *y, int64_t incy)                                       \
    {                                                                                              \
        for (int64_t i = 0; i < n; i++) {                                                          \
            y[i * incy] += *alpha * x[i * incx];                                                   \
        }                                                                                          \
        return cublasSetStream(handle, NULL);                                                      \
    }                                                                                              \
                                                                                                   \
    cublasStatus_t dot(cublasHandle_t handle, int64_t n, const real *x, int64_t incx,              \
                       const real *y, int64_t incy, real *result)                                  \
    {                                                                                              \
        *result = 0;                                                                               \
        for (int64_t i = 0; i < n; i++) {                                                          \
            *result += x[i * incx] * y[i * incy];                                                  \
        }                                                                                          \
        return cublasSetStream(handle, NULL);                                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_BLAS(cublasSaxpy_64, cublasSdot_64, float)
DEFINE_BLAS(cublasDaxpy_64, cublasDdot_64, double)
