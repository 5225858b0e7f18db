/* How the blocks of a launch share a unit's registers and local memory. */
#include "planner/occupancy.h"

#include <math.h>

enum {
    REGISTER_STEP = 8,
    REGISTER_BANKS = 4,   /* a unit's registers are divided among so many schedulers */
    LOCAL_RESERVE = 1024, /* of a GPU's local memory, for each block */
    LOCAL_STEP = 128,
    RESERVE_STEP = 32 * 1024, /* in which a unit trades local memory for cache */
};

static int block_reserve(const struct profile *profile)
{
    return profile->unit_local > profile->block_local ? LOCAL_RESERVE : 0;
}

int64_t local_share(const struct profile *profile, int64_t bytes, int resident)
{
    return min64(profile->block_local,
                 (bytes / resident - block_reserve(profile)) / LOCAL_STEP * LOCAL_STEP);
}

int64_t local_reserved(const struct profile *profile, const struct load *load)
{
    const int64_t each = round_up((int64_t)load->local_bytes, LOCAL_STEP) + block_reserve(profile);
    const int64_t spare = profile->unit_local - (int64_t)load->resident * each;
    return profile->unit_local - spare / RESERVE_STEP * RESERVE_STEP;
}

int registers_granted(const struct profile *profile, const struct load *load)
{
    int64_t warps = (int64_t)load->resident * ceil_div((int64_t)load->threads, profile->lanes);
    warps = warps > REGISTER_BANKS ? round_up(warps, REGISTER_BANKS) : warps;
    const int64_t each = profile->unit_registers / (warps * profile->lanes);
    return (int)min64(each / REGISTER_STEP * REGISTER_STEP, profile->thread_registers);
}

int resident_blocks(const struct profile *profile, int threads, int registers, int64_t local_bytes)
{
    const int64_t each = min64(round_up(registers, REGISTER_STEP), profile->thread_registers);
    int64_t warps = profile->unit_registers / (each * profile->lanes);
    warps -= warps > REGISTER_BANKS ? warps % REGISTER_BANKS : 0;
    warps = min64(warps, profile->unit_threads / profile->lanes);
    int resident = (int)min64(profile->unit_blocks, warps / ceil_div(threads, profile->lanes));
    while (resident > 0 && local_bytes > local_share(profile, profile->unit_local, resident)) {
        resident--;
    }
    return resident;
}

/* A cluster's members lie within one set of LARGEST_CLUSTER units. */
double busiest_blocks(const struct profile *profile, const struct load *load)
{
    const double places = LARGEST_CLUSTER * load->resident;
    const double usable = load->members > 0 ? 1 - fmod(places, load->members) / places : 1;
    return ceil(load->work.blocks / (usable * profile->units));
}

bool fits_one_wave(const struct profile *profile, const struct load *load)
{
    return busiest_blocks(profile, load) <= load->resident;
}
