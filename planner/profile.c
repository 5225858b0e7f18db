/* The named device profiles. NVIDIA's limits are those of its table of compute capabilities, and
 * AMD's those of ROCm's table of hardware specifications. */
#include "planner/profile.h"

#include "base/integers.h"

#include <stdio.h>
#include <string.h>

#define KIB 1024
#define MIB (1024 * 1024)

// NOLINTBEGIN(bugprone-macro-parentheses): a string that fills an array cannot be in parentheses
#define NVIDIA(name_, processor_, local_kib, threads, blocks)                                      \
    .name = name_, .triple = "nvptx64-nvidia-cuda", .processor = processor_,                       \
    .target = TARGET_NVPTX, .lanes = 32, .block_threads = 1024, .block_local = (local_kib) * KIB,  \
    .thread_registers = 255, .unit_threads = (threads), .unit_blocks = (blocks),                   \
    .unit_local = ((local_kib) + 1) * KIB, .unit_registers = 64 * KIB, .has_f64 = 1,               \
    .has_counters = 1

#define HOST(name_, triple_, lanes_, vector_registers)                                             \
    .name = name_, .triple = triple_, .processor = name_, .target = TARGET_HOST,                   \
    .lanes = (lanes_), .block_threads = (lanes_), .block_local = 2200 * KIB,                       \
    .thread_registers = (vector_registers), .unit_threads = (lanes_), .unit_blocks = 1,            \
    .unit_local = 2200 * KIB, .unit_registers = (lanes_) * (vector_registers),                     \
    .cluster_blocks = 1, .has_f64 = 1, .units = 4, .megahertz = 3000, .f64_slowdown = 1,           \
    .shared_cache = 16 * MIB, .memory_gbps = 40

/* From gfx10 on, a unit is a work-group processor: two compute units with their local memory. */
#define AMD(name_, lanes_, unit_local_kib, unit_register_kib)                                      \
    .name = name_, .triple = "amdgcn-amd-amdhsa", .processor = name_, .target = TARGET_AMDGPU,     \
    .lanes = (lanes_), .block_threads = 1024, .block_local = 64 * KIB, .thread_registers = 256,    \
    .unit_threads = 2048, .unit_blocks = 16, .unit_local = (unit_local_kib) * KIB,                 \
    .unit_registers = (unit_register_kib) * KIB / 4, .cluster_blocks = 1, .has_f64 = 1

#define OPENCL(name_, lanes_, threads, local_kib, registers)                                       \
    .name = name_, .target = TARGET_OPENCL_C, .is_opencl = 1, .lanes = (lanes_),                   \
    .block_threads = (threads), .block_local = (local_kib) * KIB, .thread_registers = (registers), \
    .unit_threads = 4 * (threads), .unit_blocks = 16, .unit_local = (local_kib) * KIB,             \
    .unit_registers = 2 * (threads) * (registers), .cluster_blocks = 1
// NOLINTEND(bugprone-macro-parentheses)

/* NVIDIA's stand oldest first. Cards newer than sm_90 take its PTX, which their driver assembles.
 */
static const struct profile profiles[] = {
    {NVIDIA("sm_75", "sm_75", 63, 1024, 16), .cluster_blocks = 1, .units = 40, .megahertz = 1590,
     .f64_slowdown = 32, .shared_cache = 4 * MIB, .memory_gbps = 260},
    {NVIDIA("sm_80", "sm_80", 163, 2048, 32), .cluster_blocks = 1, .units = 108, .megahertz = 1410,
     .f64_slowdown = 2, .shared_cache = 40 * MIB, .memory_gbps = 1600},
    {NVIDIA("sm_86", "sm_86", 99, 1536, 16), .cluster_blocks = 1, .units = 72, .megahertz = 1700,
     .f64_slowdown = 64, .shared_cache = 6 * MIB, .memory_gbps = 650},
    {NVIDIA("sm_89", "sm_89", 99, 1536, 24), .cluster_blocks = 1, .units = 76, .megahertz = 2400,
     .f64_slowdown = 64, .shared_cache = 48 * MIB, .memory_gbps = 650},
    {NVIDIA("sm_90", "sm_90", 227, 2048, 32), .cluster_blocks = 16, .has_early_launch = 1,
     .units = 132, .megahertz = 1980, .f64_slowdown = 2, .shared_cache = 50 * MIB,
     .memory_gbps = 3000},
    {NVIDIA("sm_100", "sm_90", 227, 2048, 32), .cluster_blocks = 8, .has_early_launch = 1,
     .units = 148, .megahertz = 1900, .f64_slowdown = 2, .shared_cache = 126 * MIB,
     .memory_gbps = 6500},
    {NVIDIA("sm_120", "sm_90", 99, 1536, 24), .cluster_blocks = 1, .has_early_launch = 1,
     .units = 84, .megahertz = 2600, .f64_slowdown = 64, .shared_cache = 64 * MIB,
     .memory_gbps = 850},
    {AMD("gfx90a", 64, 64, 512), .units = 104, .megahertz = 1700, .f64_slowdown = 1,
     .shared_cache = 8 * MIB, .memory_gbps = 1300},
    {AMD("gfx942", 64, 64, 512), .units = 304, .megahertz = 2100, .f64_slowdown = 1,
     .shared_cache = 256 * MIB, .memory_gbps = 4000},
    {AMD("gfx1100", 32, 128, 768), .units = 48, .megahertz = 2500, .f64_slowdown = 32,
     .shared_cache = 96 * MIB, .memory_gbps = 800},
    {AMD("gfx1201", 32, 128, 768), .units = 32, .megahertz = 2970, .f64_slowdown = 32,
     .shared_cache = 64 * MIB, .memory_gbps = 550},
    {OPENCL("opencl", 32, 256, 64, 128), .has_f64 = 1, .units = 16, .megahertz = 1500,
     .f64_slowdown = 16, .shared_cache = 4 * MIB, .memory_gbps = 200},
    /* The least that a board like the i.MX 8M may offer. */
    {OPENCL("opencl-embedded", 16, 16, 4, 128), .lacks_i64 = 1, .emulates_fma = 1,
     .rounds_toward_zero = 1, .units = 1, .megahertz = 800, .f64_slowdown = 1,
     .shared_cache = 64 * KIB, .memory_gbps = 4},
    {HOST("x86-64", "x86_64-unknown-linux-gnu", 4, 16)},
    {HOST("x86-64-v3", "x86_64-unknown-linux-gnu", 8, 16)},
    {HOST("x86-64-v4", "x86_64-unknown-linux-gnu", 16, 32)},
    {HOST("cortex-a53", "aarch64-unknown-linux-gnu", 4, 32)},
};

const struct profile *profile_at(int position)
{
    return position < COUNT_OF(profiles) ? &profiles[position] : NULL;
}

const struct profile *profile_find(const char *name)
{
    for (int i = 0; i < COUNT_OF(profiles); i++) {
        if (strcmp(profiles[i].name, name) == 0) {
            return &profiles[i];
        }
    }
    return NULL;
}

const struct profile *profile_for_cuda(int major, int minor)
{
    /* Later members of a family can do what the earlier ones can. */
    for (int earlier = minor; earlier >= 0; earlier--) {
        char name[sizeof profiles[0].name];
        (void)snprintf(name, sizeof name, "sm_%d%d", major, earlier);
        if (profile_find(name)) {
            return profile_find(name);
        }
    }
    /* An unknown family gets the smallest limits among the recent ones. */
    return major > 9 ? profile_find("sm_120") : NULL;
}

const struct profile *profile_for_amd(const char *architecture)
{
    char name[sizeof profiles[0].name];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(architecture, ":"), architecture);
    const struct profile *profile = profile_find(name);
    return profile && profile->target == TARGET_AMDGPU ? profile : NULL;
}

struct profile profile_under_opencl(const struct profile *native)
{
    struct profile profile = *native;
    (void)snprintf(profile.name, sizeof profile.name, "%.16s-opencl", native->name);
    if (profile.target == TARGET_NVPTX) {
        /* PTX for CUDA builds and launches there too, and writes nothing. */
        (void)strncpy(profile.triple, "nvptx64-nvidia-nvcl", sizeof profile.triple);
    }
    profile.is_opencl = 1;
    profile.cluster_blocks = 1;
    profile.has_early_launch = 0;
    return profile;
}
