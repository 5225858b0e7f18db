/* muFFT's interface, on jitfft. Each function behaves as cuFFT's of the same name, and the
 * constants have cuFFT's values. docs/moving.md lists the differences. */
#ifndef JITFFT_MUFFT_H
#define JITFFT_MUFFT_H

#include "musa_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum mufftResult_t {
    MUFFT_SUCCESS = 0,
    MUFFT_INVALID_PLAN = 1,
    MUFFT_ALLOC_FAILED = 2,
    MUFFT_INVALID_TYPE = 3,
    MUFFT_INVALID_VALUE = 4,
    MUFFT_INTERNAL_ERROR = 5,
    MUFFT_EXEC_FAILED = 6,
    MUFFT_SETUP_FAILED = 7,
    MUFFT_INVALID_SIZE = 8,
    MUFFT_UNALIGNED_DATA = 9,
    MUFFT_INVALID_DEVICE = 11,
    MUFFT_NO_WORKSPACE = 13,
    MUFFT_NOT_IMPLEMENTED = 14,
    MUFFT_NOT_SUPPORTED = 16,
} mufftResult_t, mufftResult;

/* R and C are real and complex in single precision, D and Z in double. */
typedef enum mufftType_t {
    MUFFT_C2C = 41,
    MUFFT_R2C = 42,
    MUFFT_C2R = 44,
    MUFFT_Z2Z = 105,
    MUFFT_D2Z = 106,
    MUFFT_Z2D = 108,
} mufftType_t, mufftType;

enum {
    MUFFT_FORWARD = -1,
    MUFFT_INVERSE = 1,
    MUFFT_PLAN_NULL = -1,
};

typedef int mufftHandle;
typedef float mufftReal;
typedef double mufftDoubleReal;
typedef float2 mufftComplex;
typedef double2 mufftDoubleComplex;

/* ---- A handle and its plan, in one call ----
 *
 * In the Many forms, element (y, x) of transform b is at b * dist + (y * embed[1] + x) * stride.
 * With both embeddings NULL the arrays are packed, and real rows in place take 2(n/2+1) reals. */

MUSA_API mufftResult mufftPlan1d(mufftHandle *plan, int nx, mufftType type, int batch);
MUSA_API mufftResult mufftPlan2d(mufftHandle *plan, int nx, int ny, mufftType type);
MUSA_API mufftResult mufftPlan3d(mufftHandle *plan, int nx, int ny, int nz, mufftType type);
MUSA_API mufftResult mufftPlanMany(mufftHandle *plan, int rank, const int *n, const int *inembed,
                                   int istride, int idist, const int *onembed, int ostride,
                                   int odist, mufftType type, int batch);
MUSA_API mufftResult mufftDestroy(mufftHandle plan);

/* ---- In two calls, with settings between ---- */

MUSA_API mufftResult mufftCreate(mufftHandle *plan);
MUSA_API mufftResult mufftMakePlan1d(mufftHandle plan, int nx, mufftType type, int batch,
                                     size_t *bytes);
MUSA_API mufftResult mufftMakePlan2d(mufftHandle plan, int nx, int ny, mufftType type,
                                     size_t *bytes);
MUSA_API mufftResult mufftMakePlan3d(mufftHandle plan, int nx, int ny, int nz, mufftType type,
                                     size_t *bytes);
MUSA_API mufftResult mufftMakePlanMany(mufftHandle plan, int rank, const int *n, const int *inembed,
                                       int istride, int idist, const int *onembed, int ostride,
                                       int odist, mufftType type, int batch, size_t *bytes);
MUSA_API mufftResult mufftMakePlanMany64(mufftHandle plan, int rank, const long long *n,
                                         const long long *inembed, long long istride,
                                         long long idist, const long long *onembed,
                                         long long ostride, long long odist, mufftType type,
                                         long long batch, size_t *bytes);

/* ---- The size of the work area ----
 *
 * mufftGetSize() gives that of a plan. The others compile nothing, and give no less. */

MUSA_API mufftResult mufftGetSize(mufftHandle plan, size_t *bytes);
MUSA_API mufftResult mufftGetSize1d(mufftHandle plan, int nx, mufftType type, int batch,
                                    size_t *bytes);
MUSA_API mufftResult mufftGetSize2d(mufftHandle plan, int nx, int ny, mufftType type,
                                    size_t *bytes);
MUSA_API mufftResult mufftGetSize3d(mufftHandle plan, int nx, int ny, int nz, mufftType type,
                                    size_t *bytes);
MUSA_API mufftResult mufftGetSizeMany(mufftHandle plan, int rank, const int *n, const int *inembed,
                                      int istride, int idist, const int *onembed, int ostride,
                                      int odist, mufftType type, int batch, size_t *bytes);
MUSA_API mufftResult mufftGetSizeMany64(mufftHandle plan, int rank, const long long *n,
                                        const long long *inembed, long long istride,
                                        long long idist, const long long *onembed,
                                        long long ostride, long long odist, mufftType type,
                                        long long batch, size_t *bytes);
MUSA_API mufftResult mufftEstimate1d(int nx, mufftType type, int batch, size_t *bytes);
MUSA_API mufftResult mufftEstimate2d(int nx, int ny, mufftType type, size_t *bytes);
MUSA_API mufftResult mufftEstimate3d(int nx, int ny, int nz, mufftType type, size_t *bytes);
MUSA_API mufftResult mufftEstimateMany(int rank, const int *n, const int *inembed, int istride,
                                       int idist, const int *onembed, int ostride, int odist,
                                       mufftType type, int batch, size_t *bytes);

/* ---- Settings ---- */

MUSA_API mufftResult mufftSetStream(mufftHandle plan, musaStream_t stream);

/* With zero, planning allocates no work area, and the caller must set one. */
MUSA_API mufftResult mufftSetAutoAllocation(mufftHandle plan, int allocates);
MUSA_API mufftResult mufftSetWorkArea(mufftHandle plan, void *area);

/* Multiplies the output of inverse and complex-to-real transforms. It must be finite and not 0. */
MUSA_API mufftResult mufftSetScale(mufftHandle plan, float scale);

/* These are kept and given back, and change nothing. */
typedef enum mufftProperty_t {
    MUFFT_PLAN_PROPERTY_INT64_PATIENT_JIT = 1,
    MUFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS = 2,
} mufftProperty;

MUSA_API mufftResult mufftSetPlanPropertyInt64(mufftHandle plan, mufftProperty property,
                                               long long value);
MUSA_API mufftResult mufftGetPlanPropertyInt64(mufftHandle plan, mufftProperty property,
                                               long long *value);
MUSA_API mufftResult mufftResetPlanProperty(mufftHandle plan, mufftProperty property);

/* ---- Running, in place if `in` is `out` ---- */

MUSA_API mufftResult mufftExecC2C(mufftHandle plan, mufftComplex *in, mufftComplex *out,
                                  int direction);
MUSA_API mufftResult mufftExecR2C(mufftHandle plan, mufftReal *in, mufftComplex *out);
MUSA_API mufftResult mufftExecC2R(mufftHandle plan, mufftComplex *in, mufftReal *out);
MUSA_API mufftResult mufftExecZ2Z(mufftHandle plan, mufftDoubleComplex *in, mufftDoubleComplex *out,
                                  int direction);
MUSA_API mufftResult mufftExecD2Z(mufftHandle plan, mufftDoubleReal *in, mufftDoubleComplex *out);
MUSA_API mufftResult mufftExecZ2D(mufftHandle plan, mufftDoubleComplex *in, mufftDoubleReal *out);

/* ---- The version of cuFFT's interface that is followed ---- */

MUSA_API mufftResult mufftGetVersion(int *version);
MUSA_API mufftResult mufftGetProperty(libraryPropertyType part, int *value);

#ifdef __cplusplus
}
#endif

#endif
