/* A developer's entry to the checker: tries the shapes that it is given, and prints each one's
 * error over the bound and what its accesses cost. */
#include "base/error.h"
#include "tests/checker/runners.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] = "usage: try [OPTION]... SHAPE...\n"
                            "  -p PROFILE  plan for it (default sm_90)\n"
                            "  -l BYTES    narrow a block's local memory\n"
                            "  -c COUNT    try that many of the planner's candidates (default 1)\n"
                            "  -s SEED     of the noise and the order of the blocks\n"
                            "  -u          align the arrays as little as the shape allows\n"
                            "  -e          print each schedule\n"
                            "  -k          print each kernel's IR\n"
                            "Costs are bank turns and sectors, over the least possible.\n";

struct options {
    struct trial trial;
    struct choice choice;
    int candidates;
    bool prints_schedule, prints_kernels;
};

static jitfft_status print_listings(struct arena *arena, void *context)
{
    const struct options *options = context;
    struct generated generated;
    TRY(generate_choice(arena, &options->trial.desc, &options->choice, &generated));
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
        options->choice.candidate = candidate;
        options->choice.report = &report;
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
    options->choice.report = NULL;
    return all_pass;
}

static bool parse_options(int argc, char **argv, struct options *options)
{
    const struct profile *profile = profile_find("sm_90");
    int32_t local_bytes = INT32_MAX;
    for (int letter = 0; (letter = getopt(argc, argv, "p:l:c:s:uek")) != -1;) {
        switch (letter) {
        case 'p':
            profile = profile_find(optarg);
            break;
        case 'l':
            local_bytes = (int32_t)strtol(optarg, NULL, 0);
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
    if (profile) {
        options->choice.profile = narrow_local_memory(*profile, local_bytes);
    }
    return profile && optind < argc && options->candidates > 0;
}

int main(int argc, char **argv)
{
    struct options options = {.trial.run = run_interpreted, .candidates = 1};
    options.trial.context = &options.choice;
    if (!parse_options(argc, argv, &options)) {
        (void)fputs(usage, stderr);
        return 2;
    }
    bool all_pass = true;
    for (int i = optind; i < argc; i++) {
        all_pass &= try_shape(&options, argv[i]);
    }
    return !all_pass;
}
