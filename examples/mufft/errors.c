/* Makes mistakes, and tells them apart by their results. JITFFT_LOG=1 adds each one's reason. */
#include "example.h"

static const char *meaning_of(mufftResult result)
{
    switch (result) {
    case MUFFT_SUCCESS:
        return "success";
    case MUFFT_INVALID_PLAN:
        return "no such plan";
    case MUFFT_INVALID_SIZE:
        return "a bad size";
    case MUFFT_INVALID_TYPE:
        return "a bad type";
    case MUFFT_INVALID_VALUE:
        return "a bad argument";
    case MUFFT_ALLOC_FAILED:
        return "out of memory";
    case MUFFT_EXEC_FAILED:
        return "the device failed";
    default:
        return "another failure";
    }
}

/* Yields 1 for a surprise. */
static int show(const char *attempt, mufftResult result, mufftResult expected)
{
    printf("%s: %s\n", attempt, meaning_of(result));
    return result != expected;
}

int main(void)
{
    mufftHandle plan = 0;
    int surprises = show("a length of 0", mufftPlan1d(&plan, 0, MUFFT_C2C, 1), MUFFT_INVALID_SIZE);

    CHECK(mufftPlan1d(&plan, 240, MUFFT_C2C, 1));
    surprises +=
        show("no data", mufftExecC2C(plan, NULL, NULL, MUFFT_FORWARD), MUFFT_INVALID_VALUE);
    surprises += show("a real run", mufftExecR2C(plan, NULL, NULL), MUFFT_INVALID_TYPE);
    CHECK(mufftDestroy(plan));
    surprises += show("destroying it again", mufftDestroy(plan), MUFFT_INVALID_PLAN);

    const musaError_t error = musaSetDevice(7);
    printf("device 7: %s\n", musaGetErrorString(error));
    surprises += error != musaErrorInvalidDevice;
    return surprises ? EXIT_FAILURE : EXIT_SUCCESS;
}
