/* Handles: their numbers, their lives, and the settings that they keep. */
#include "runtime/front/front.h"

#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* Numbers are not reused until they run out, so a destroyed handle stays invalid. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static mufftHandle last_number;

/* A handle starts with its number, so either may be the key. */
static int compare_numbers(const void *first, const void *second)
{
    const mufftHandle a = *(const mufftHandle *)first;
    const mufftHandle b = *(const mufftHandle *)second;
    return (a > b) - (a < b);
}

mufftResult handle_find(mufftHandle number, struct handle **handle)
{
    pthread_mutex_lock(&lock);
    struct handle **node = tfind(&number, &tree, compare_numbers);
    *handle = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    return *handle ? MUFFT_SUCCESS : REFUSE(MUFFT_INVALID_PLAN, "there is no handle %d", number);
}

mufftResult handle_find_planned(mufftHandle number, struct handle **handle)
{
    CHECK(handle_find(number, handle));
    return (*handle)->device ? MUFFT_SUCCESS
                             : REFUSE(MUFFT_INVALID_PLAN, "handle %d has no plan yet", number);
}

static bool give_number(struct handle *handle)
{
    pthread_mutex_lock(&lock);
    struct handle **node = NULL;
    do {
        last_number = last_number % INT_MAX + 1;
        handle->number = last_number;
        node = tsearch(handle, &tree, compare_numbers);
    } while (node && *node != handle);
    pthread_mutex_unlock(&lock);
    return node;
}

mufftResult mufftCreate(mufftHandle *plan)
{
    report_arrival();
    REQUIRE(plan);
    struct handle *handle = malloc(sizeof *handle);
    if (handle) {
        *handle = (struct handle){.work_limit = SIZE_MAX, .allocates = true, .inverse_scale = 1};
    }
    if (!handle || !give_number(handle)) {
        free(handle);
        return REFUSE(MUFFT_ALLOC_FAILED, "out of host memory");
    }
    *plan = handle->number;
    return MUFFT_SUCCESS;
}

void handle_clear(struct handle *handle)
{
    work_area_release(handle);
    for (int i = 0; i < PLACEMENT_COUNT; i++) {
        jitfft_plan_destroy(handle->plans[i]);
        handle->plans[i] = NULL;
    }
    handle->scratch_bytes = 0;
    handle->device = NULL;
}

mufftResult mufftDestroy(mufftHandle plan)
{
    if (plan == MUFFT_PLAN_NULL) {
        return MUFFT_SUCCESS;
    }
    struct handle *handle = NULL;
    CHECK(handle_find(plan, &handle));
    pthread_mutex_lock(&lock);
    (void)tdelete(&plan, &tree, compare_numbers);
    pthread_mutex_unlock(&lock);
    handle_clear(handle);
    free(handle);
    return MUFFT_SUCCESS;
}

/* ---- Settings ---- */

mufftResult mufftSetStream(mufftHandle plan, musaStream_t stream)
{
    struct handle *handle = NULL;
    CHECK(handle_find(plan, &handle));
    handle->stream = stream;
    return MUFFT_SUCCESS;
}

static mufftResult find_property(mufftHandle plan, mufftProperty property, long long **value)
{
    struct handle *handle = NULL;
    CHECK(handle_find(plan, &handle));
    if (property < 1 || (int)property > PROPERTY_COUNT) {
        return REFUSE(MUFFT_NOT_SUPPORTED, "property %d is not supported", (int)property);
    }
    *value = &handle->properties[property - 1];
    return MUFFT_SUCCESS;
}

mufftResult mufftSetPlanPropertyInt64(mufftHandle plan, mufftProperty property, long long value)
{
    long long *kept = NULL;
    CHECK(find_property(plan, property, &kept));
    *kept = value;
    return MUFFT_SUCCESS;
}

mufftResult mufftGetPlanPropertyInt64(mufftHandle plan, mufftProperty property, long long *value)
{
    long long *kept = NULL;
    CHECK(find_property(plan, property, &kept));
    REQUIRE(value);
    *value = *kept;
    return MUFFT_SUCCESS;
}

mufftResult mufftResetPlanProperty(mufftHandle plan, mufftProperty property)
{
    return mufftSetPlanPropertyInt64(plan, property, 0);
}
