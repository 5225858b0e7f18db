/* A handle's work area: its own or the caller's, holding the scratch of whichever plan runs. */
#include "runtime/front/front.h"

enum {
    SCRATCH_ALIGNMENT = 256, /* what jitfft asks for, and a caller's work area need not have */
};

size_t work_bytes_for(size_t scratch_bytes)
{
    return scratch_bytes ? scratch_bytes + SCRATCH_ALIGNMENT : 0;
}

size_t work_bytes(const struct handle *handle)
{
    const size_t bytes = work_bytes_for(handle->scratch_bytes);
    return bytes <= handle->work_limit ? bytes : 0;
}

void work_area_release(struct handle *handle)
{
    if (handle->owns_work_area) {
        jitfft_buffer_destroy(handle->device, handle->work_area);
        handle->work_area = NULL;
        handle->owns_work_area = false;
    }
}

mufftResult work_area_allocate(struct handle *handle)
{
    if (!handle->allocates || work_bytes(handle) == 0) {
        return MUFFT_SUCCESS;
    }
    handle->owns_work_area = true;
    return result_of(jitfft_buffer_create(handle->device, work_bytes(handle), &handle->work_area),
                     MUFFT_ALLOC_FAILED);
}

mufftResult work_area_scratch(const struct handle *handle, void **scratch)
{
    *scratch = NULL;
    if (work_bytes(handle) == 0) {
        return MUFFT_SUCCESS;
    }
    if (!handle->work_area) {
        return REFUSE(MUFFT_NO_WORKSPACE, "handle %d needs a work area of %zu bytes",
                      handle->number, work_bytes(handle));
    }
    *scratch = (char *)handle->work_area + -(uintptr_t)handle->work_area % SCRATCH_ALIGNMENT;
    return MUFFT_SUCCESS;
}

mufftResult mufftGetSize(mufftHandle plan, size_t *bytes)
{
    struct handle *handle = NULL;
    CHECK(handle_find_planned(plan, &handle));
    REQUIRE(bytes);
    *bytes = work_bytes(handle);
    return MUFFT_SUCCESS;
}

mufftResult mufftSetAutoAllocation(mufftHandle plan, int allocates)
{
    struct handle *handle = NULL;
    CHECK(handle_find(plan, &handle));
    handle->allocates = allocates;
    return MUFFT_SUCCESS;
}

mufftResult mufftSetWorkArea(mufftHandle plan, void *area)
{
    struct handle *handle = NULL;
    CHECK(handle_find(plan, &handle));
    work_area_release(handle);
    handle->work_area = area;
    return MUFFT_SUCCESS;
}

/* The limit only ever falls, so a work area that was sized before is still large enough. */
mufftResult mufftXtSetWorkAreaPolicy(mufftHandle plan, mufftXtWorkAreaPolicy policy,
                                     const size_t *bytes)
{
    struct handle *handle = NULL;
    CHECK(handle_find(plan, &handle));
    switch (policy) {
    case MUFFT_WORKAREA_MINIMAL:
        handle->work_limit = 0;
        break;
    case MUFFT_WORKAREA_USER:
        REQUIRE(bytes);
        handle->work_limit = *bytes < handle->work_limit ? *bytes : handle->work_limit;
        break;
    case MUFFT_WORKAREA_PERFORMANCE:
        break;
    default:
        return REFUSE(MUFFT_INVALID_VALUE, "there is no work area policy %d", (int)policy);
    }
    if (work_bytes(handle) == 0) {
        work_area_release(handle);
    }
    return MUFFT_SUCCESS;
}
