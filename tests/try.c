/* A developer's entry to the checker: tries the shapes that it is given, and prints each one's
 * error over the bound and what its accesses cost. */
#include "base/error.h"
#include "runtime/internal.h"
#include "tests/checker/runners.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: try [OPTION]... SHAPE...\n"
    "  -p PROFILE  plan for it (default sm_90)\n"
    "  -d DEVICE   run there, by default with its profile, instead of in the interpreter\n"
    "  -t THREADS  narrow a block's threads\n"
    "  -b LOG2     plan a batch as if it had 2^LOG2 points in all\n"
    "  -l BYTES    narrow a block's local memory\n"
    "  -c COUNT    try that many of the planner's candidates (default 1)\n"
    "  -s SEED     of the noise and the order of the blocks\n"
    "  -u          align the arrays as little as the shape allows\n"
    "  -e          print each schedule\n"
    "  -k          print each kernel's IR\n"
    "Costs are bank turns and sectors, over the least possible.\n";

struct options {
    struct trial trial;
    struct venue venue;
    int candidates;
    bool prints_schedule, prints_kernels;
};

static jitfft_status print_listings(struct arena *arena, void *context)
{
    const struct options *options = context;
    struct generated generated;
    TRY(generate_for_venue(arena, &options->trial.desc, &options->venue, &generated));
    struct text text = {.arena = arena};
    if (options->prints_schedule) {
        schedule_print(&text, generated.schedule);
    }
    for (int i = 0; options->prints_kernels && i < generated.program->launch_count; i++) {
        ir_print(&text, &generated.kernels[i]);
    }
    printf("%s", text.length ? text.chars : "");
    return JITFFT_OK;
}

static void print_cost(const char *name, struct cost cost)
{
    if (cost.least) {
        printf(", %s %.2f (%" PRId64 ")", name, (double)cost.spent / (double)cost.least,
               cost.spent);
    }
}

static void print_traffic(const struct report *report)
{
    for (int i = 0; i < report->program.launch_count && report->traffic[i].instructions; i++) {
        const struct launch *launch = &report->program.launches[i];
        const struct traffic *traffic = &report->traffic[i];
        printf("  %d threads x %d, %d B: %" PRId64 " warp instructions", launch->threads,
               launch->cluster_blocks, launch->local_bytes, traffic->instructions);
        print_cost("banks", traffic->local);
        print_cost("loads", traffic->loads);
        print_cost("stores", traffic->stores);
        print_cost("tables", traffic->tables);
        printf("\n");
    }
}

static bool try_shape(struct options *options, const char *shape)
{
    if (jitfft_shape_parse(shape, &options->trial.desc) != JITFFT_OK) {
        printf("FAILED %s\n", jitfft_last_error());
        return false;
    }
    bool all_pass = true;
    for (int candidate = 0; candidate < options->candidates; candidate++) {
        struct report report = {0};
        options->venue.candidate = candidate;
        options->venue.report = &report;
        if (arena_run(print_listings, options) == JITFFT_OK && report.candidates <= candidate) {
            break;
        }
        double error = 0;
        if (check_trial(&options->trial, &error) == JITFFT_OK) {
            printf("ok %s #%d: error %.2f of its bound\n", shape, candidate, error);
            print_traffic(&report);
        } else {
            printf("FAILED #%d %s\n", candidate, jitfft_last_error());
            all_pass = false;
        }
        (void)fflush(stdout);
    }
    options->venue.report = NULL;
    return all_pass;
}

/* The arguments of the options that settle the venue; NULL for those not given. */
struct wishes {
    const char *device, *profile, *local_bytes, *threads;
};

static bool settle_venue(const struct wishes *wishes, struct venue *venue)
{
    const struct profile *profile = profile_find(wishes->profile ? wishes->profile : "sm_90");
    if (!profile) {
        return false;
    }
    const jitfft_device_options named = {.name = wishes->device};
    if (wishes->device &&
        (wishes->profile ? device_open_narrowed(&named, profile, &venue->device)
                         : jitfft_device_open_with(&named, &venue->device)) != JITFFT_OK) {
        (void)fprintf(stderr, "%s\n", jitfft_last_error());
        return false;
    }
    venue->profile = venue->device ? *device_profile(venue->device) : *profile;
    if (wishes->local_bytes) {
        venue->profile.block_local = (int32_t)strtol(wishes->local_bytes, NULL, 0);
    }
    if (wishes->threads) {
        venue->profile.block_threads = (int32_t)strtol(wishes->threads, NULL, 0);
    }
    return true;
}

static bool parse_options(int argc, char **argv, struct options *options)
{
    struct wishes wishes = {0};
    for (int letter = 0; (letter = getopt(argc, argv, "p:d:t:b:l:c:s:uek")) != -1;) {
        switch (letter) {
        case 'p':
            wishes.profile = optarg;
            break;
        case 'd':
            wishes.device = optarg;
            break;
        case 't':
            wishes.threads = optarg;
            break;
        case 'l':
            wishes.local_bytes = optarg;
            break;
        case 'b':
            options->venue.planned_points = INT64_C(1) << strtoul(optarg, NULL, 0) % 63;
            break;
        case 'c':
            options->candidates = (int)strtol(optarg, NULL, 0);
            break;
        case 's':
            options->trial.seed = strtoull(optarg, NULL, 0);
            break;
        case 'u':
            options->trial.is_skewed = true;
            break;
        case 'e':
            options->prints_schedule = true;
            break;
        case 'k':
            options->prints_kernels = true;
            break;
        default:
            return false;
        }
    }
    return optind < argc && options->candidates > 0 && settle_venue(&wishes, &options->venue);
}

int main(int argc, char **argv)
{
    struct options options = {.trial.run = run_at_venue, .candidates = 1};
    options.trial.context = &options.venue;
    if (!parse_options(argc, argv, &options)) {
        (void)fputs(usage, stderr);
        return 2;
    }
    bool all_pass = true;
    for (int i = optind; i < argc; i++) {
        all_pass &= try_shape(&options, argv[i]);
    }
    jitfft_device_close(options.venue.device);
    return !all_pass;
}
