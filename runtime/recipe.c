/* Requests, and their recipes in the cache. */
#include "runtime/recipe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

jitfft_status request_make(jitfft_device *device, const jitfft_desc *desc, struct request *request)
{
    *request = (struct request){.device = device, .desc = *desc};
    TRY(problem_from_desc(desc, &request->problem, &request->batch));
    if (device->profile.target == TARGET_HOST) {
        problem_class_for_cpu(&request->problem, request->batch);
    }
    return JITFFT_OK;
}

struct key request_key(const struct request *request)
{
    return key_with(request->device->compiler_key, &request->problem, sizeof request->problem);
}

struct profile request_profile(const struct request *request, struct block_limits fits)
{
    struct profile profile = request->device->profile;
    if (fits.threads) {
        profile.block_threads = fits.threads;
        profile.block_local = fits.local_bytes;
        profile.cluster_blocks = fits.cluster_blocks;
        profile.lanes = (int32_t)min64(profile.lanes, profile.block_threads);
    }
    return profile;
}

jitfft_status request_schedule(struct arena *arena, const struct request *request,
                               struct choice choice, const struct schedule **schedule)
{
    const struct schedule *schedules[TUNING_CANDIDATES];
    int count = choice.tuned ? TUNING_CANDIDATES : 1;
    struct profile *profile = NEW(arena, struct profile);
    *profile = request_profile(request, choice.fits);
    TRY(plan_schedules(arena, &request->problem, profile, schedules, &count));
    *schedule = schedules[choice.position < count ? choice.position : 0];
    return JITFFT_OK;
}

jitfft_status recipe_begin(const struct request *request, struct choice choice,
                           const struct schedule *schedule, struct recipe *recipe)
{
    *recipe = (struct recipe){.choice = choice, .program = *schedule_program(schedule)};
    struct label *label = &recipe->label;
    (void)snprintf(label->generator, sizeof label->generator, "%s", generator_hash);
    (void)snprintf(label->target, sizeof label->target, "%s", request->device->profile.name);
    return jitfft_shape_print(&request->desc, label->shape, sizeof label->shape);
}

bool recipe_parse(struct bytes entry, struct recipe *recipe)
{
    *recipe = (struct recipe){0};
    struct label *label = &recipe->label;
    if (entry.size < sizeof *label) {
        return false;
    }
    memcpy(label, entry.data, sizeof *label);
    label->target[sizeof label->target - 1] = '\0';
    label->shape[sizeof label->shape - 1] = '\0';
    if (entry.size != sizeof *recipe ||
        strncmp(label->generator, generator_hash, sizeof label->generator) != 0) {
        return false;
    }
    memcpy(recipe, entry.data, sizeof *recipe);
    return true;
}

/* A recipe that was narrowed to fit one product would only slow the others of its profile. */
static struct entry_name recipe_name(const struct request *request, bool is_narrowed)
{
    const struct key key = request_key(request);
    const char *product = request->device->info.description;
    return entry_name(is_narrowed ? key_with(key, product, strlen(product)) : key, RECIPE_KIND);
}

static bool read_named(const struct request *request, bool is_narrowed, struct recipe *recipe)
{
    const struct entry_name name = recipe_name(request, is_narrowed);
    struct bytes entry = {0};
    (void)cache_read(&request->device->cache, &name, &entry);
    const bool found = recipe_parse(entry, recipe);
    free(entry.data);
    return found;
}

bool recipe_read(const struct request *request, struct recipe *recipe)
{
    return read_named(request, true, recipe) || read_named(request, false, recipe);
}

int recipe_write(const struct request *request, const struct recipe *recipe)
{
    const struct entry_name name = recipe_name(request, recipe->choice.fits.threads != 0);
    return cache_write(&request->device->cache, &name, recipe, sizeof *recipe);
}
