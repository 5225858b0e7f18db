/* What only libcufft has: a device for each CUDA context, and the calls that it refuses. */
#include "runtime/front/front.h"

#include <pthread.h>
#include <stdlib.h>

const char front_name[] = "cuFFT";

/* ---- Devices ---- */

/* None is ever closed: nothing says when a context ends, and after that it is too late. */
static struct opened {
    jitfft_device *device;
    struct opened *next;
} *latest;

static jitfft_status find_or_open(jitfft_device **device)
{
    for (const struct opened *opened = latest; opened; opened = opened->next) {
        if (jitfft_device_is_current(opened->device)) {
            *device = opened->device;
            return JITFFT_OK;
        }
    }
    /* Named, so that neither JITFFT_DEVICE nor a missing driver can lead to another kind. */
    const jitfft_status status = jitfft_device_open("cuda", device);
    struct opened *opened = status == JITFFT_OK ? malloc(sizeof *opened) : NULL;
    if (opened) {
        *opened = (struct opened){*device, latest};
        latest = opened;
    }
    return status;
}

jitfft_status front_device(jitfft_device **device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const jitfft_status status = find_or_open(device);
    pthread_mutex_unlock(&lock);
    return status;
}

/* ---- Refusals ----
 *
 * These exist so that any program loads. They read no argument, so they declare none. */

#define UNSUPPORTED(name)                                                                          \
    MUSA_API mufftResult name(void);                                                               \
    mufftResult name(void)                                                                         \
    {                                                                                              \
        report_arrival();                                                                          \
        return REFUSE(MUFFT_NOT_SUPPORTED, #name " is not supported");                             \
    }

/* One transform on several GPUs. */
UNSUPPORTED(cufftXtSetGPUs)
UNSUPPORTED(cufftXtSetDistribution)
UNSUPPORTED(cufftXtMalloc)
UNSUPPORTED(cufftXtMemcpy)
UNSUPPORTED(cufftXtFree)
UNSUPPORTED(cufftXtSetWorkArea)
UNSUPPORTED(cufftXtQueryPlan)
UNSUPPORTED(cufftXtExecDescriptor)
UNSUPPORTED(cufftXtExecDescriptorC2C)
UNSUPPORTED(cufftXtExecDescriptorR2C)
UNSUPPORTED(cufftXtExecDescriptorC2R)
UNSUPPORTED(cufftXtExecDescriptorZ2Z)
UNSUPPORTED(cufftXtExecDescriptorD2Z)
UNSUPPORTED(cufftXtExecDescriptorZ2D)

/* Compiled callbacks. */
UNSUPPORTED(cufftXtSetCallback)
UNSUPPORTED(cufftXtSetCallbackSharedSize)
UNSUPPORTED(cufftXtClearCallback)
UNSUPPORTED(cufftXtSetJITCallback)
UNSUPPORTED(__cufftXtSetJITCallback_12_7) // NOLINT(bugprone-reserved-identifier,cert-dcl*)

/* Device functions for other kernels to call. */
UNSUPPORTED(cufftDescriptionCreate)
UNSUPPORTED(cufftDescriptionDestroy)
UNSUPPORTED(cufftDescriptionGetTraitInt64)
UNSUPPORTED(cufftDescriptionSetTraitInt64)
UNSUPPORTED(cufftDeviceCreate)
UNSUPPORTED(cufftDeviceDestroy)
UNSUPPORTED(cufftDeviceGetDatabaseStr)
UNSUPPORTED(cufftDeviceGetDatabaseStrSize)
UNSUPPORTED(cufftDeviceGetDeviceFunctionTraitInt64)
UNSUPPORTED(cufftDeviceGetDeviceFunctions)
UNSUPPORTED(cufftDeviceGetLTOIRSizes)
UNSUPPORTED(cufftDeviceGetLTOIRs)
UNSUPPORTED(cufftDeviceGetNumDeviceFunctions)
UNSUPPORTED(cufftDeviceGetNumLTOIRs)
UNSUPPORTED(cufftDeviceGetSemanticVersion)
UNSUPPORTED(cufftDeviceGetVersion)
UNSUPPORTED(cufftDeviceIsSupported)

/* Exported by cuFFT, but in none of its headers. */
UNSUPPORTED(cufftDebug)
UNSUPPORTED(cufftEnterCS)
UNSUPPORTED(cufftLeaveCS)
UNSUPPORTED(cufftMakePlanGuru64)
UNSUPPORTED(cufftXtMakePlanGuru64)
