/* Finds accesses that fill vectors only together: those whose lanes lie far apart, and which reach
 * neighbouring scalars in each lane. */
#include "codegen/llvm/host.h"

static bool is_access(const struct ir_instruction *instruction)
{
    return instruction->operation == IR_LOAD || instruction->operation == IR_STORE;
}

static bool are_alike(const struct ir_instruction *a, const struct ir_instruction *b)
{
    return a->operation == b->operation && a->access.buffer == b->access.buffer &&
           a->access.storage == b->access.storage && a->access.width == b->access.width &&
           a->operands[IR_INDEX] == b->operands[IR_INDEX] &&
           a->operands[IR_PREDICATE] == b->operands[IR_PREDICATE];
}

/* Whether `access` and its like must stay on their side of `other`. Like stores may pass each
 * other, for kernels store nothing twice without a load or a barrier between. */
static bool is_fence(const struct ir_instruction *access, const struct ir_instruction *other)
{
    if (!is_access(other)) {
        return ir_describe(other->operation)->has_effect && other->operation != IR_PREFETCH;
    }
    if (access->operation == other->operation) {
        return false;
    }
    return buffers_may_overlap(access->access.buffer, other->access.buffer);
}

static bool fills_vectors_alone(const struct host *h, const struct ir_instruction *access)
{
    const struct pattern *pattern = h->patterns[access->operands[IR_INDEX]];
    if (!pattern) {
        return false;
    }
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (int lane = 0; lane < h->lanes; lane++) {
        least = min64(least, pattern->offsets[lane]);
        most = max64(most, pattern->offsets[lane]);
    }
    return (uint64_t)most - (uint64_t)least < (uint64_t)h->lanes * access->access.width;
}

struct mates {
    ir_value *values;
    int count;
};

static struct mates find_mates(const struct host *h, ir_value first)
{
    const struct ir_kernel *kernel = h->l->kernel;
    const struct ir_instruction *access = &kernel->instructions[first];
    const ir_value end = fills_vectors_alone(h, access) ? first + 1 : kernel->header.count;
    struct mates mates = {0};
    for (ir_value value = first; value < end && !is_fence(access, &kernel->instructions[value]);
         value++) {
        if (!h->tiles[value] && are_alike(access, &kernel->instructions[value])) {
            APPEND(h->l->arena, mates.values, mates.count, value);
        }
    }
    return mates;
}

static ir_value mate_at(const struct host *h, struct mates mates, int64_t offset)
{
    for (int i = 0; i < mates.count; i++) {
        if (h->l->kernel->instructions[mates.values[i]].integer == offset) {
            return mates.values[i];
        }
    }
    return 0;
}

struct tile *find_tile(struct host *h, ir_value access)
{
    if (h->tiles[access]) {
        return h->tiles[access];
    }
    const struct ir_instruction *instruction = &h->l->kernel->instructions[access];
    const struct mates mates = find_mates(h, access);
    const int width = instruction->access.width;
    const int capacity = (int)max64(h->lanes / width, 1);
    int64_t before = 0;
    while (mate_at(h, mates, instruction->integer - (before + 1) * width)) {
        before++;
    }
    /* Tiles are laid from the start of the run. */
    const int64_t start = instruction->integer - before % capacity * width;
    struct tile *tile = NEW(h->l->arena, struct tile);
    tile->moment = access;
    for (ir_value member = 0;
         tile->count < capacity && (member = mate_at(h, mates, start + tile->count * width));) {
        tile->members[tile->count++] = member;
        h->tiles[member] = tile;
        if (instruction->operation == IR_STORE && member > tile->moment) {
            tile->moment = member;
        }
    }
    return tile;
}
