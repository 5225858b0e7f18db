/* One shape on an OpenCL device, by jitfft and by its rivals. */
#ifndef JITFFT_TOOLS_OPENCL_BENCH_CONTEST_H
#define JITFFT_TOOLS_OPENCL_BENCH_CONTEST_H

#include "tools/common/reference.h"
#include "tools/opencl_bench/rival.h"

enum {
    RIVAL_COUNT = 3,
};

extern const struct rival *const rivals[RIVAL_COUNT];

/* Zero for a library that cannot do the shape, or does it wrong. */
struct result {
    double seconds;
    double rival_seconds[RIVAL_COUNT];
};

struct contest {
    jitfft_device *device;
    jitfft_plan *plan;
    void *noise, *in, *out;
    struct task task;
    struct reference reference;
    bool takes_part[RIVAL_COUNT];
};

/* All that needs no quiet device. `chosen` has a bit for each rival. */
bool contest_prepare(struct contest *contest, const char *device_name, const jitfft_desc *desc,
                     unsigned chosen);

/* Fails if jitfft does. */
bool contest_run(struct contest *contest, struct result *result);

#endif
