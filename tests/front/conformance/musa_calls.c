/* The part of the conformance test that only muFFT has: its scale, and the runtime's calls. */
#include "conformance.h"

#include <math.h>
#include <string.h>

static void check_scale(void)
{
    static const struct transform rows = {"scaled", JITFFT_C2C, JITFFT_F32, {16}, .batch = 1};
    mufftHandle plan = 0;
    EXPECT_OK(mufftPlan1d(&plan, 16, MUFFT_C2C, 1));
    EXPECT_OK(mufftSetScale(plan, 0.125F));
    EXPECT_RESULT(mufftSetScale(plan, 0), MUFFT_INVALID_VALUE);
    EXPECT_RESULT(mufftSetScale(plan, NAN), MUFFT_INVALID_VALUE);
    trial_run((struct trial){&rows, .is_inverse = true, .scale = 0.125}, plan);
    trial_run((struct trial){&rows, .scale = 1}, plan);
    EXPECT_OK(mufftDestroy(plan));
    EXPECT_RESULT(mufftSetScale(plan, 1), MUFFT_INVALID_PLAN);
}

static void check_memory(void)
{
    enum {
        BYTES = 100003,
    };
    static char expected[2 * BYTES];
    char *device = NULL;
    char *host = NULL;
    EXPECT_OK(musaMalloc((void **)&device, sizeof expected));
    EXPECT_OK(musaMallocHost((void **)&host, sizeof expected));
    EXPECT_OK(musaMemset(device, 0, BYTES));
    EXPECT_OK(musaMemset(device + 1, 7, BYTES - 2));
    EXPECT_OK(musaMemcpy(device + BYTES, device, BYTES, musaMemcpyDeviceToDevice));
    EXPECT_OK(musaMemcpy(host, device, sizeof expected, musaMemcpyDeviceToHost));
    memset(expected + 1, 7, BYTES - 2);
    EXPECT_OK(musaMemcpy(expected + BYTES, expected, BYTES, musaMemcpyHostToHost));
    EXPECT(host && memcmp(host, expected, sizeof expected) == 0);
    EXPECT_OK(musaFreeHost(host));
    EXPECT_OK(musaFree(device));
}

static void check_errors(void)
{
    musaStream_t stream = NULL;
    EXPECT_OK(musaStreamCreate(&stream));
    EXPECT_OK(musaStreamSynchronize(stream));
    EXPECT_OK(musaStreamDestroy(stream));
    EXPECT_RESULT(musaStreamDestroy(stream), musaErrorInvalidResourceHandle);
    EXPECT_RESULT(musaMalloc(NULL, 1), musaErrorInvalidValue);
    EXPECT_RESULT(musaMemcpy(NULL, "", 1, musaMemcpyHostToDevice), musaErrorInvalidValue);
    EXPECT_RESULT(musaGetLastError(), musaErrorInvalidValue);
    EXPECT_OK(musaGetLastError());
}

void check_own_calls(void)
{
    check_scale();
    check_memory();
    check_errors();
}
