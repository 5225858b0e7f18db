/* A key: 128 bits that stand for the bytes they were hashed from. */
#ifndef JITFFT_CACHE_KEY_H
#define JITFFT_CACHE_KEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct key {
    uint64_t high, low;
};

struct key key_of(const void *bytes, size_t size);

/* The key of all that `key` stands for, followed by these bytes. */
struct key key_with(struct key key, const void *bytes, size_t size);

static inline bool key_equal(struct key a, struct key b)
{
    return a.high == b.high && a.low == b.low;
}

#endif
