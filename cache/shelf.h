/* The cache in memory: a shelf holds counted objects by key, and makes each only once. */
#ifndef JITFFT_CACHE_SHELF_H
#define JITFFT_CACHE_SHELF_H

#include "cache/key.h"
#include "jitfft.h"

enum {
    SHELF_BUCKETS = 1024,
    SHELF_IDLE_BYTES = 64 << 20, /* most weight that a shelf keeps with no user */
};

struct item {
    /* Its maker sets these. */
    void *value;
    void (*destroy)(void *owner, void *value);
    size_t weight; /* bytes that it costs to keep once unused; zero to destroy it then */

    /* The shelf's own. */
    struct shelf *shelf;
    struct key key;
    struct item *next, *older, *newer;
    int users;
    int forks; /* of the process, when its making began */
    bool listed, made;
};

/* Start one as zeros, with an owner if its items need one. */
struct shelf {
    void *owner;
    struct item *buckets[SHELF_BUCKETS];
    struct item *oldest, *newest; /* the unused items */
    size_t idle_bytes;
};

typedef jitfft_status item_maker(void *context, struct item *item);

/* Becomes a user of the item with that key, calling `make` if there is none. Threads that want it
 * meanwhile wait. With a NULL key, the item is always made and nobody else can find it. */
jitfft_status shelf_obtain(struct shelf *shelf, const struct key *key, item_maker *make,
                           void *context, struct item **item);

/* NULL is ignored. */
void shelf_release(struct item *item);

/* The next to ask for that key makes a new item. Users of the old one keep it. */
void shelf_forget(struct shelf *shelf, struct key key);

/* Destroys the unused items, and says whether there were any. */
bool shelf_sweep(struct shelf *shelf);

#endif
