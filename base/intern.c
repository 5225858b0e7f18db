/* A hash table in an arena, with linear probing. */
#include "base/intern.h"

#include <string.h>
#include <xxhash.h>

static struct interned **slot_for(const struct intern *table, const struct interned *wanted)
{
    for (size_t probe = wanted->hash;; probe++) {
        struct interned **slot = &table->slots[probe & (table->capacity - 1)];
        if (!*slot || ((*slot)->hash == wanted->hash && (*slot)->size == wanted->size &&
                       memcmp((*slot)->key, wanted->key, wanted->size) == 0)) {
            return slot;
        }
    }
}

static void enlarge(struct intern *table)
{
    const struct intern old = *table;
    table->capacity = old.capacity ? 4 * old.capacity : 64;
    table->slots = NEW_ARRAY(table->arena, struct interned *, table->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i]) {
            *slot_for(table, old.slots[i]) = old.slots[i];
        }
    }
}

struct interned *intern(struct intern *table, const void *key, size_t size)
{
    if (2 * table->count >= table->capacity) {
        enlarge(table);
    }
    struct interned wanted = {.key = key, .size = size, .hash = XXH3_64bits(key, size)};
    struct interned **slot = slot_for(table, &wanted);
    if (!*slot) {
        wanted.key = memcpy(arena_alloc(table->arena, 1, size), key, size);
        *slot = NEW(table->arena, struct interned);
        **slot = wanted;
        table->count++;
    }
    return *slot;
}

struct intern intern_copy(struct arena *arena, const struct intern *table)
{
    struct intern copy = *table;
    copy.arena = arena;
    copy.slots = NEW_ARRAY(arena, struct interned *, table->capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        copy.slots[i] = table->slots[i];
    }
    return copy;
}
