/* What each mistake and each odd but lawful call returns. */
#include "conformance.h"

#include <limits.h>

enum {
    LENGTH = 16,
};

/* Of two 4 x 4 transforms, unless a field says otherwise. */
struct attempt {
    int rank, length, batch, type;
    bool lacks_inembed, lacks_onembed;
    int istride, idist, ostride, odist;
};

static const struct attempt lawful = {2, 4, 2, CUFFT_C2C, false, false, 1, 16, 1, 16};

static cufftResult try_planning(struct attempt attempt)
{
    int n[] = {attempt.length, 4, 4, 4};
    int embed[] = {4, 4, 4, 4};
    cufftHandle plan = 0;
    const cufftResult result =
        cufftPlanMany(&plan, attempt.rank, n, attempt.lacks_inembed ? NULL : embed, attempt.istride,
                      attempt.idist, attempt.lacks_onembed ? NULL : embed, attempt.ostride,
                      attempt.odist, (cufftType)attempt.type, attempt.batch);
    if (result == CUFFT_SUCCESS) {
        EXPECT_OK(cufftDestroy(plan));
    }
    return result;
}

#define EXPECT_WITH(change, expected)                                                              \
    do {                                                                                           \
        struct attempt attempt = lawful;                                                           \
        attempt.change;                                                                            \
        expect_result(try_planning(attempt), expected, #change, __FILE__, __LINE__);               \
    } while (0)

static void check_planning(void)
{
    EXPECT_OK(try_planning(lawful));
    EXPECT_WITH(lacks_inembed = true, CUFFT_INVALID_VALUE);
    EXPECT_WITH(lacks_onembed = true, CUFFT_INVALID_VALUE);
    EXPECT_WITH(istride = 0, CUFFT_INVALID_VALUE);
    EXPECT_WITH(ostride = 0, CUFFT_INVALID_VALUE);
    EXPECT_WITH(istride = -1, CUFFT_INVALID_VALUE);
    EXPECT_WITH(idist = 0, CUFFT_INVALID_VALUE);
    EXPECT_WITH(odist = 0, CUFFT_INVALID_VALUE);
    EXPECT_WITH(rank = 0, CUFFT_INVALID_VALUE);
    EXPECT_WITH(rank = 4, CUFFT_INVALID_VALUE);
    EXPECT_WITH(type = 1, CUFFT_INVALID_TYPE);
    EXPECT_WITH(odist = 3, is_jitfft ? CUFFT_INVALID_VALUE : CUFFT_SUCCESS);

    cufftHandle plan = 0;
    EXPECT_RESULT(cufftPlan1d(&plan, 0, CUFFT_C2C, 1), CUFFT_INVALID_SIZE);
    EXPECT_RESULT(cufftPlan1d(&plan, -4, CUFFT_C2C, 1), CUFFT_INVALID_SIZE);
    EXPECT_RESULT(cufftPlan1d(&plan, LENGTH, CUFFT_C2C, 0), CUFFT_INVALID_SIZE);
    EXPECT_RESULT(cufftPlan1d(NULL, LENGTH, CUFFT_C2C, 1), CUFFT_INVALID_VALUE);
    EXPECT_RESULT(cufftCreate(NULL), CUFFT_INVALID_VALUE);
    if (is_jitfft) {
        EXPECT_WITH(length = 0, CUFFT_INVALID_SIZE);
        EXPECT_WITH(rank = INT_MAX, CUFFT_INVALID_VALUE);
        EXPECT(cufftPlan3d(&plan, INT_MAX, INT_MAX, INT_MAX, CUFFT_Z2Z) != CUFFT_SUCCESS);
    }
}

static void check_life_of_a_handle(cufftComplex *data)
{
    cufftHandle plan = 0;
    size_t bytes = 1;
    EXPECT_OK(cufftCreate(&plan));
    EXPECT(plan == 1);
    EXPECT_OK(cufftSetStream(plan, NULL));
    EXPECT_RESULT(cufftGetSize(plan, &bytes), CUFFT_INVALID_PLAN);
    EXPECT_RESULT(cufftExecC2C(plan, data, data, CUFFT_FORWARD), CUFFT_INVALID_PLAN);
    EXPECT_OK(cufftMakePlan1d(plan, LENGTH, CUFFT_C2C, 1, &bytes));
    EXPECT(bytes == 0);
    EXPECT_OK(cufftSetWorkArea(plan, NULL));
    EXPECT_RESULT(cufftExecC2C(plan, data, data, 0), CUFFT_INVALID_VALUE);
    EXPECT_OK(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    EXPECT_RESULT(cufftMakePlan1d(plan, LENGTH, CUFFT_C2C, 1, &bytes), CUFFT_INVALID_PLAN);
    EXPECT_OK(cufftDestroy(plan));

    EXPECT_RESULT(cufftExecC2C(plan, data, data, CUFFT_FORWARD), CUFFT_INVALID_PLAN);
    EXPECT_RESULT(cufftDestroy(plan), CUFFT_INVALID_PLAN);
    EXPECT_RESULT(cufftDestroy(0), CUFFT_INVALID_PLAN);
    EXPECT_OK(cufftDestroy(-1));
}

/* NVIDIA's library accepts most of these, and then faults or computes nonsense. */
static void check_bad_runs(cufftComplex *data)
{
    cufftHandle plan = 0;
    size_t bytes = 0;
    EXPECT_OK(cufftCreate(&plan));
    EXPECT_RESULT(cufftXtMakePlanMany(plan, 1, (long long[]){LENGTH}, NULL, 1, 1, CUDA_C_32F, NULL,
                                      1, 1, CUDA_C_64F, 1, &bytes, CUDA_C_32F),
                  CUFFT_INVALID_TYPE);
    EXPECT_OK(cufftMakePlan1d(plan, LENGTH, CUFFT_C2C, 1, &bytes));
    EXPECT_RESULT(cufftExecC2C(plan, NULL, data, CUFFT_FORWARD), CUFFT_INVALID_VALUE);
    EXPECT_RESULT(cufftExecC2C(plan, data, NULL, CUFFT_FORWARD), CUFFT_INVALID_VALUE);
    EXPECT_RESULT(cufftXtExec(plan, (float *)data + 1, data, CUFFT_FORWARD), CUFFT_INVALID_VALUE);
    EXPECT_RESULT(cufftExecR2C(plan, (void *)data, data), CUFFT_INVALID_TYPE);
    EXPECT_RESULT(cufftExecZ2Z(plan, (void *)data, (void *)data, CUFFT_FORWARD),
                  CUFFT_INVALID_TYPE);
    EXPECT_OK(cufftDestroy(plan));
}

static void check_properties(void)
{
    const cufftProperty patience = (cufftProperty)1;
    cufftHandle plan = 0;
    long long value = -1;
    EXPECT_OK(cufftCreate(&plan));
    EXPECT_OK(cufftSetPlanPropertyInt64(plan, patience, 1));
    EXPECT_OK(cufftGetPlanPropertyInt64(plan, patience, &value));
    EXPECT(value == 1);
    EXPECT_OK(cufftResetPlanProperty(plan, patience));
    EXPECT_OK(cufftGetPlanPropertyInt64(plan, patience, &value));
    EXPECT(value == 0);
    EXPECT_OK(cufftDestroy(plan));

    int version = 0;
    int parts[3] = {0};
    EXPECT_OK(cufftGetVersion(&version));
    EXPECT_OK(cufftGetProperty(MAJOR_VERSION, &parts[0]));
    EXPECT_OK(cufftGetProperty(MINOR_VERSION, &parts[1]));
    EXPECT_OK(cufftGetProperty(PATCH_LEVEL, &parts[2]));
    EXPECT(version >= 10000 && version == 1000 * parts[0] + 100 * parts[1] + parts[2]);
}

void check_results(void)
{
    cufftComplex *data = NULL;
    EXPECT_OK(cudaMalloc((void **)&data, LENGTH * sizeof *data));
    EXPECT_OK(cudaMemset(data, 0, LENGTH * sizeof *data));
    check_life_of_a_handle(data);
    check_planning();
    check_properties();
    if (is_jitfft) {
        check_bad_runs(data);
    }
    EXPECT_OK(cudaFree(data));
}
