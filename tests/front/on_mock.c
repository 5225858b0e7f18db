/* What libcufft asks of the driver, seen through the mock one. This program is linked with NVIDIA's
 * library, and run by `jitfft exec`. */
#include "base/integers.h"
#include "tests/runtime/mock_cuda/mock.h"
#include "tests/suite.h"

#include <cuda.h>
#include <cufftXt.h>
#include <pthread.h>

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);

/* The mock launches PTX without running it, so the arrays are only addresses. */
static cufftComplex arrays[4];

static cufftHandle plan_1d(int length, cufftType type)
{
    cufftHandle plan = 0;
    assert_int_equal(cufftPlan1d(&plan, length, type, 3), CUFFT_SUCCESS);
    return plan;
}

static void expect_to_run(cufftHandle plan, void *in, void *out)
{
    mock_cuda.launch_count = 0;
    assert_int_equal(cufftXtExec(plan, in, out, CUFFT_FORWARD), CUFFT_SUCCESS);
    assert_true(mock_cuda.launch_count > 0);
}

static void *plan_run_and_destroy(void *unused)
{
    const cufftHandle plan = plan_1d(16, CUFFT_C2C);
    expect_to_run(plan, arrays, arrays);
    assert_int_equal(cufftDestroy(plan), CUFFT_SUCCESS);
    return unused;
}

/* How many more of the driver's objects are live after that. */
static int objects_for_a_plan(void)
{
    const int before = mock_cuda.objects;
    plan_run_and_destroy(NULL);
    return mock_cuda.objects - before;
}

static void threads_with_no_context_share_the_primary_one(void **state)
{
    (void)state;
    assert_true(objects_for_a_plan() > 0);
    CUcontext context = NULL;
    assert_int_equal(cuCtxGetCurrent(&context), CUDA_SUCCESS);
    assert_null(context);

    const int objects = mock_cuda.objects;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, plan_run_and_destroy, NULL), 0);
    pthread_join(thread, NULL);
    assert_int_equal(mock_cuda.objects, objects);
}

/* The second context is likely to have the address of the first. */
static void each_context_gets_its_own_kernels(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        CUcontext context = NULL;
        assert_int_equal(cuCtxCreate_v2(&context, 0, 0), CUDA_SUCCESS);
        assert_true(objects_for_a_plan() > 0);
        assert_int_equal(objects_for_a_plan(), 0);
        assert_int_equal(cuCtxDestroy(context), CUDA_SUCCESS);
    }
}

static void no_run_loads_or_allocates(void **state)
{
    (void)state;
    static const int lengths[] = {30, 1 << 22};
    static const cufftType types[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R};
    float *skewed = &arrays[2].y;
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        for (int j = 0; j < COUNT_OF(types); j++) {
            const cufftHandle plan = plan_1d(lengths[i], types[j]);
            const int objects = mock_cuda.objects;
            expect_to_run(plan, &arrays[0], &arrays[1]);
            expect_to_run(plan, &arrays[0], &arrays[0]);
            expect_to_run(plan, types[j] == CUFFT_R2C ? skewed : &arrays[0].x,
                          types[j] == CUFFT_C2R ? skewed : &arrays[1].x);
            assert_int_equal(mock_cuda.objects, objects);
            assert_int_equal(cufftDestroy(plan), CUFFT_SUCCESS);
        }
    }
}

static void a_handle_outlives_a_failed_plan(void **state)
{
    (void)state;
    cufftHandle plan = 0;
    size_t bytes = 0;
    assert_int_equal(cufftCreate(&plan), CUFFT_SUCCESS);
    assert_int_equal(cufftMakePlan1d(plan, 0, CUFFT_R2C, 1, &bytes), CUFFT_INVALID_SIZE);
    assert_int_equal(cufftMakePlan1d(plan, 524309, CUFFT_C2C, 1000, &bytes), CUFFT_ALLOC_FAILED);
    assert_int_equal(cufftMakePlan1d(plan, 16, CUFFT_C2C, 3, &bytes), CUFFT_SUCCESS);
    mock_cuda.calls_until_failure = 1;
    assert_int_equal(cufftXtExec(plan, arrays, arrays, CUFFT_FORWARD), CUFFT_EXEC_FAILED);
    expect_to_run(plan, arrays, arrays);
    assert_int_equal(cufftDestroy(plan), CUFFT_SUCCESS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_with_no_context_share_the_primary_one),
        cmocka_unit_test(each_context_gets_its_own_kernels),
        cmocka_unit_test(no_run_loads_or_allocates),
        cmocka_unit_test(a_handle_outlives_a_failed_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
