/* A hash table in an arena, from a run of bytes to one record: for hash-consing and memoising. */
#ifndef JITFFT_BASE_INTERN_H
#define JITFFT_BASE_INTERN_H

#include "base/arena.h"

struct interned {
    const void *key; /* the table's own copy, aligned for any type */
    size_t size;
    uint64_t hash;
    union { /* the caller's to set; zero at first */
        int64_t number;
        void *pointer;
    };
};

/* Start one as `struct intern table = {.arena = arena}`. */
struct intern {
    struct arena *arena;
    struct interned **slots;
    size_t count, capacity;
};

/* The record of that key, made on first sight. It never moves. */
struct interned *intern(struct intern *table, const void *key, size_t size);

/* A table with the same records, which can grow apart from this one. */
struct intern intern_copy(struct arena *arena, const struct intern *table);

#endif
