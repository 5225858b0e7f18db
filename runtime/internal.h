/* What tests and surveys can do beyond the public interface. */
#ifndef JITFFT_RUNTIME_INTERNAL_H
#define JITFFT_RUNTIME_INTERNAL_H

#include "planner/planner.h"

const struct profile *device_profile(const jitfft_device *device);

/* Like jitfft_device_open_with(), but plans for `profile`: a narrowed copy of the device's own. */
jitfft_status device_open_narrowed(const jitfft_device_options *options,
                                   const struct profile *profile, jitfft_device **device);

/* How many kernels have been compiled for the device, rather than found in a cache. */
int device_compile_count(const jitfft_device *device);

/* A plan that runs `schedule`, which was planned for the problem of `desc` and the device's
 * profile. Its kernels are cached, but the choice is not, and the schedule may be freed afterwards.
 * Many threads may call it at once. */
jitfft_status plan_from_schedule(jitfft_device *device, const jitfft_desc *desc,
                                 const struct schedule *schedule, jitfft_plan **plan);

#endif
