/* The cache on disk: the user's folder, held under a size cap, and then read-only site folders. */
#ifndef JITFFT_CACHE_CACHE_H
#define JITFFT_CACHE_CACHE_H

#include "cache/folder.h"
#include "jitfft.h"

#include <limits.h>

enum {
    MAX_SITES = 16,
};

struct cache {
    char dir[PATH_MAX]; /* empty if the user has no folder */
    uint64_t cap_bytes;
    bool log;
    int error; /* why the user's folder is not open */
    struct folder own;
    struct folder sites[MAX_SITES];
    int site_count;
};

/* The value of a setting: `given`, else the environment's, else NULL. Empty text counts as none. */
const char *setting(const char *given, const char *variable);

/* Finds the folder's name and cap from these settings or the environment, and opens nothing. */
jitfft_status cache_locate(const char *dir, uint64_t cap_bytes, struct cache *cache);

/* Makes and opens the folders. One that cannot be used is only logged. */
jitfft_status cache_open(struct cache *cache, const char *site_path, bool log);
void cache_close(struct cache *cache);

/* Whatever is wrong with an entry, it is a miss. */
bool cache_read(const struct cache *cache, const struct entry_name *name, struct bytes *bytes);

/* Whether an entry of that size is worth its room under the cap. */
bool cache_admits(const struct cache *cache, size_t size);

/* Returns 0, or an errno value that it has logged. */
int cache_write(const struct cache *cache, const struct entry_name *name, const void *data,
                size_t size);

/* The error for a caller who needed the folder: `action` is what could not be done to it. */
jitfft_status cache_failure(const struct cache *cache, const char *action, int error);

#endif
