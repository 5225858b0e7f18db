/* What only libmufft has: the MUSA runtime's device, and a scale. */
#include "runtime/front/front.h"
#include "runtime/front/musa.h"

#include <math.h>

const char front_name[] = "muFFT";

jitfft_status front_device(jitfft_device **device)
{
    return jitfft_musa_device(device);
}

mufftResult mufftSetScale(mufftHandle plan, float scale)
{
    struct handle *handle = NULL;
    CHECK(handle_find(plan, &handle));
    if (!isfinite(scale) || scale == 0) {
        return REFUSE(MUFFT_INVALID_VALUE, "scale is %g, but must be finite and not 0", scale);
    }
    handle->inverse_scale = scale;
    return MUFFT_SUCCESS;
}
