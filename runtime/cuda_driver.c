/* Loads NVIDIA's driver on first use, so that one build runs with or without it. */
#include "runtime/cuda_driver.h"

#include "base/error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

struct cuda_driver cuda_driver;
struct gpu_functions cuda_shared_functions;
static char absence[256]; /* why there is no driver; empty if there is one */

jitfft_status cuda_failure(int result, const char *function)
{
    const char *name = NULL;
    const char *text = NULL;
    (void)cuda_driver.cuGetErrorName(result, &name);
    (void)cuda_driver.cuGetErrorString(result, &text);
    return FAIL(result == NVDA_ERROR_OUT_OF_MEMORY ? JITFFT_ERROR_OUT_OF_MEMORY
                                                   : JITFFT_ERROR_DEVICE,
                "%s failed with error %d, %s: %s", function, result, name ? name : "unnamed",
                text ? text : "no description");
}

static void *find(void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function) {
        (void)snprintf(absence, sizeof absence,
                       "the NVIDIA driver has no %s: one for CUDA 12 or later is needed", name);
    }
    return function;
}

static void load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        (void)snprintf(absence, sizeof absence, "no NVIDIA driver: %s", dlerror());
        return;
    }
#define X(name, version, parameters)                                                               \
    cuda_driver.name = (__typeof__(cuda_driver.name))find(library, #name version);
    CUDA_FUNCTIONS(X)
#undef X
#define X(function, version, twin, parameters)                                                     \
    cuda_shared_functions.function.name = #function;                                               \
    *(void **)&cuda_shared_functions.function.call = find(library, #function version);
    GPU_FUNCTIONS(X)
#undef X
    if (!absence[0] && CUDA(cuInit, 0) != JITFFT_OK) {
        (void)snprintf(absence, sizeof absence, "%s", jitfft_last_error());
    }
}

jitfft_status cuda_driver_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return absence[0] ? FAIL(JITFFT_ERROR_NO_DEVICE, "%s", absence) : JITFFT_OK;
}
