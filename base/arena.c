/* Memory for one job, freed wholesale. */
#include "base/arena.h"

#include "base/error.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 64 * 1024,
    FIRST_CAPACITY = 4,
};

struct chunk {
    struct chunk *next;
    size_t used, size;
    max_align_t bytes[];
};

struct arena {
    struct chunk *volatile chunks; /* volatile: read after a longjmp */
    jmp_buf exhausted;
};

static jitfft_status run_guarded(struct arena *arena, jitfft_status (*job)(struct arena *, void *),
                                 void *context)
{
    if (setjmp(arena->exhausted)) {
        return FAIL(JITFFT_ERROR_OUT_OF_MEMORY, "out of host memory");
    }
    return job(arena, context);
}

jitfft_status arena_run(jitfft_status (*job)(struct arena *arena, void *context), void *context)
{
    struct arena arena = {0};
    const jitfft_status status = run_guarded(&arena, job, context);
    for (struct chunk *chunk = arena.chunks, *next = NULL; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    return status;
}

void *arena_try_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        return NULL;
    }
    bytes += -bytes % _Alignof(max_align_t);

    struct chunk *chunk = arena->chunks;
    if (!chunk || chunk->size - chunk->used < bytes) {
        const size_t capacity = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        chunk = calloc(1, sizeof *chunk + capacity);
        if (!chunk) {
            return NULL;
        }
        chunk->size = capacity;
        chunk->next = arena->chunks;
        arena->chunks = chunk;
    }
    void *memory = (char *)chunk->bytes + chunk->used;
    chunk->used += bytes;
    return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    void *memory = arena_try_alloc(arena, count, size);
    if (!memory) {
        longjmp(arena->exhausted, 1);
    }
    return memory;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
    if (count == 0) {
        return arena_alloc(arena, FIRST_CAPACITY, size);
    }
    /* The capacity doubles, so an array is full exactly when its count is a power of two. */
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0) {
        return items;
    }
    return memcpy(arena_alloc(arena, 2 * count, size), items, count * size);
}
