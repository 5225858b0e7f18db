/* Seeded random numbers, and the uniform noise that checks and benchmarks run on. */
#include "tools/common/noise.h"

#include "base/integers.h"
#include "tools/common/failure.h"
#include "tools/common/parallel.h"
#include "tools/common/reals.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    CHUNK_REALS = 1 << 23, /* uploaded at once */
    PIECE_REALS = 1 << 16, /* filled by one thread at once */
};

static double hashed_fraction(uint64_t counter)
{
    return (double)(int64_t)(XXH3_64bits(&counter, sizeof counter) >> 11) * 0x1p-53;
}

double random_fraction(uint64_t *state)
{
    /* A large odd step keeps the sequences of nearby seeds apart. */
    *state += 0x9e3779b97f4a7c15;
    return hashed_fraction(*state);
}

int64_t random_below(uint64_t *state, int64_t limit)
{
    return min64((int64_t)(random_fraction(state) * (double)limit), limit - 1);
}

double noise_at(jitfft_precision precision, int64_t index)
{
    return real_round(precision, 2 * hashed_fraction(index) - 1);
}

struct chunk {
    jitfft_precision precision;
    void *reals;
    int64_t first, count;
};

static void fill_piece(void *context, int64_t piece)
{
    const struct chunk *chunk = context;
    const int64_t end = min64((piece + 1) * PIECE_REALS, chunk->count);
    for (int64_t i = piece * PIECE_REALS; i < end; i++) {
        real_store(chunk->precision, chunk->reals, i, noise_at(chunk->precision, chunk->first + i));
    }
}

bool noise_upload(jitfft_device *device, jitfft_precision precision, void *buffer, size_t bytes)
{
    const size_t size = real_bytes(precision);
    const int64_t total = (int64_t)(bytes / size);
    struct chunk chunk = {.precision = precision,
                          .reals = allocate(min64(total, CHUNK_REALS), size)};
    bool ok = true;
    for (; ok && chunk.first < total; chunk.first += chunk.count) {
        chunk.count = min64(total - chunk.first, CHUNK_REALS);
        parallel_for(ceil_div(chunk.count, PIECE_REALS), core_count(), fill_piece, &chunk);
        ok = succeeded(jitfft_copy(device, (char *)buffer + chunk.first * size, chunk.reals,
                                   chunk.count * size, JITFFT_TO_DEVICE, NULL));
    }
    free(chunk.reals);
    return ok;
}
