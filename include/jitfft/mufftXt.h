/* muFFT's calls for any precision, half and bfloat16 included, and for limiting the work area. */
#ifndef JITFFT_MUFFT_XT_H
#define JITFFT_MUFFT_XT_H

#include "mufft.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The three types have one precision. Half and bfloat16 are computed in single precision. */
MUSA_API mufftResult mufftXtMakePlanMany(mufftHandle plan, int rank, const long long *n,
                                         const long long *inembed, long long istride,
                                         long long idist, musaDataType in_type,
                                         const long long *onembed, long long ostride,
                                         long long odist, musaDataType out_type, long long batch,
                                         size_t *bytes, musaDataType execution_type);
MUSA_API mufftResult mufftXtGetSizeMany(mufftHandle plan, int rank, const long long *n,
                                        const long long *inembed, long long istride,
                                        long long idist, musaDataType in_type,
                                        const long long *onembed, long long ostride,
                                        long long odist, musaDataType out_type, long long batch,
                                        size_t *bytes, musaDataType execution_type);

/* A real transform ignores the direction. */
MUSA_API mufftResult mufftXtExec(mufftHandle plan, void *in, void *out, int direction);

typedef enum mufftXtWorkAreaPolicy_t {
    MUFFT_WORKAREA_MINIMAL = 0,     /* no work area */
    MUFFT_WORKAREA_USER = 1,        /* one of at most `*bytes` */
    MUFFT_WORKAREA_PERFORMANCE = 2, /* whatever the plan needs */
} mufftXtWorkAreaPolicy;

/* A plan that needs more than the policy allows has no work area. Each run borrows the memory. */
MUSA_API mufftResult mufftXtSetWorkAreaPolicy(mufftHandle plan, mufftXtWorkAreaPolicy policy,
                                              const size_t *bytes);

#ifdef __cplusplus
}
#endif

#endif
