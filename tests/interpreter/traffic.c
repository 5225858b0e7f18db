/* Counts the bank conflicts and sectors that an access would cost on an NVIDIA GPU. */
#include "tests/interpreter/machine.h"

enum {
    BANK_ROW_BYTES = 128,
    BANK_BYTES = 4,
    SECTOR_BYTES = 32,
};

/* Lists the different units of that size that the threads reach, and returns how many. */
static int list_units(char *const *addresses, int threads, int unit_bytes, uintptr_t *units)
{
    int count = 0;
    for (int t = 0; t < threads; t++) {
        const uintptr_t unit = (uintptr_t)addresses[t] / unit_bytes;
        bool is_new = addresses[t] != NULL;
        for (int i = count - 1; is_new && i >= 0; i--) {
            is_new = units[i] != unit;
        }
        if (is_new) {
            units[count++] = unit;
        }
    }
    return count;
}

/* The banks serve as many threads at a time as fill one row of them. */
static void count_turns(struct cost *cost, char *const *addresses, int threads, int bytes)
{
    const int unit_bytes = (int)max64(bytes, BANK_BYTES);
    const int group = BANK_ROW_BYTES / unit_bytes;
    for (int first = 0; first < threads; first += group) {
        uintptr_t units[WARP];
        const int count =
            list_units(addresses + first, (int)min64(group, threads - first), unit_bytes, units);
        int queues[WARP] = {0};
        int64_t longest = 0;
        for (int i = 0; i < count; i++) {
            longest = max64(longest, ++queues[units[i] % group]);
        }
        cost->spent += longest;
        cost->least += count > 0;
    }
}

static void count_sectors(struct cost *cost, char *const *addresses, int threads, int bytes)
{
    uintptr_t units[WARP];
    cost->spent += list_units(addresses, threads, SECTOR_BYTES, units);
    const int64_t wanted = list_units(addresses, threads, bytes, units);
    cost->least += ceil_div(wanted * bytes, SECTOR_BYTES);
}

void count_access(const struct machine *m, const struct ir_instruction *instruction)
{
    struct traffic *traffic = m->traffic;
    struct cost *data = instruction->operation == IR_LOAD ? &traffic->loads : &traffic->stores;
    const struct ir_access access = instruction->access;
    for (int first = 0; first < m->threads; first += WARP) {
        const int threads = (int)min64(WARP, m->threads - first);
        if (access.buffer == BUFFER_LOCAL) {
            count_turns(&traffic->local, m->addresses + first, threads, ir_access_bytes(access));
        } else {
            count_sectors(access.buffer == BUFFER_TABLES ? &traffic->tables : data,
                          m->addresses + first, threads, ir_access_bytes(access));
        }
    }
}
