/* What the planner and the code generator know of a device: plain data, one per architecture. */
#ifndef JITFFT_PLANNER_PROFILE_H
#define JITFFT_PLANNER_PROFILE_H

#include "jitfft.h"

/* Which consumer of the kernel IR makes this device's code. */
enum target {
    TARGET_HOST,
    TARGET_NVPTX,
    TARGET_AMDGPU,
    TARGET_OPENCL_C, /* source, which takes no LLVM */
};

/* Holds no pointer and no padding, so its bytes can be hashed or sent to another process. A copy
 * with smaller limits or fewer capabilities is a valid profile too. */
struct profile {
    char name[24];
    char triple[32];    /* LLVM's name of the target */
    char processor[24]; /* and of the processor */
    int32_t target;     /* enum target */

    /* Limits. A unit is what runs blocks: a multiprocessor or a core. */
    int32_t lanes;            /* threads in lockstep; on the host, the f32 values in a vector */
    int32_t block_threads;    /* most threads in a block; on the host a block is one vector */
    int32_t block_local;      /* most bytes of local memory for a block */
    int32_t thread_registers; /* most 32-bit registers for a thread */
    int32_t unit_threads, unit_blocks, unit_local, unit_registers;
    int32_t cluster_blocks; /* most blocks in a cluster; 1 without clusters */

    /* Capabilities, 0 or 1. */
    int32_t has_f64;
    int32_t has_counters;     /* blocks of one launch can wait for each other */
    int32_t has_early_launch; /* a kernel can start while the one before it drains */

    /* Shortcomings of small devices, 0 or 1. */
    int32_t lacks_i64; /* so no buffer may reach 2 GiB */
    int32_t emulates_fma;
    int32_t rounds_toward_zero;

    /* OpenCL launches the kernels: see KERNEL_NAME for what that changes. */
    int32_t is_opencl;

    /* A typical device, for the cost model only: kernels are right on any other. */
    int32_t units;
    int32_t megahertz;
    int32_t f64_slowdown; /* an f64 operation's time over an f32 one's */
    int32_t shared_cache; /* bytes of the cache that all units share */
    int32_t memory_gbps;  /* copy bandwidth, reads plus writes */
};

/* The named profiles, by position; NULL past the last. */
const struct profile *profile_at(int position);

/* The profile of that name, or NULL. */
const struct profile *profile_find(const char *name);

/* The profile for an NVIDIA GPU of that compute capability, or NULL if it is too old. */
const struct profile *profile_for_cuda(int major, int minor);

/* The profile for an AMD GPU whose driver names it like "gfx90a:sramecc+:xnack-", or NULL. */
const struct profile *profile_for_amd(const char *architecture);

/* An NVIDIA or AMD profile, for code that its vendor's OpenCL loads. */
struct profile profile_under_opencl(const struct profile *native);

#endif
