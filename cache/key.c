/* Keys are xxHash's 128-bit hashes. */
#include "cache/key.h"

#include <xxhash.h>

struct key key_of(const void *bytes, size_t size)
{
    const XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (struct key){.high = hash.high64, .low = hash.low64};
}

struct key key_with(struct key key, const void *bytes, size_t size)
{
    const struct key pair[] = {key, key_of(bytes, size)};
    return key_of(pair, sizeof pair);
}
