/* The shapes of one run of the benchmark, and what was measured on each. */
#include "tools/bench/trial.h"

#include "tools/common/lines.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const recorded_cards[CARD_COUNT] = {"H100", "H200"};

/* The suite is built in, so that the program can be copied to another machine alone. */
extern const char suite_text[];
__asm__(".pushsection .rodata\n"
        "suite_text: .incbin \"" SUITE_PATH "\"\n"
        ".byte 0\n"
        ".popsection");

struct trial *trials_add(struct trials *trials, const char *class, const jitfft_desc *desc)
{
    trials->items = grow(trials->items, trials->count, sizeof *trials->items);
    struct trial *trial = &trials->items[trials->count++];
    *trial = (struct trial){0};
    for (int i = 0; i < FIGURE_COUNT; i++) {
        trial->figures[i] = NAN;
    }
    (void)snprintf(trial->class, sizeof trial->class, "%s", class);
    if (!succeeded(jitfft_shape_print(desc, trial->shape, sizeof trial->shape)) ||
        !transform_init(&trial->transform, desc)) {
        trial_fail(trial);
    }
    return trial;
}

void trial_fail(struct trial *trial)
{
    if (!trial->failure[0]) {
        (void)snprintf(trial->failure, sizeof trial->failure, "%s", failure_reason());
    }
}

void trials_add_suite(struct trials *trials)
{
    char *text = allocate_text("%s", suite_text);
    struct lines lines = {.rest = text};
    lines_next(&lines); /* the header */
    for (char *line = lines_next(&lines); line; line = lines_next(&lines)) {
        const char *class = strsep(&line, ",");
        jitfft_desc desc = {0};
        jitfft_shape_parse(strsep(&line, ","), &desc);
        struct trial *trial = trials_add(trials, class, &desc);
        for (int card = 0; card < CARD_COUNT; card++) {
            trial->recorded_us[card] = strtod(strsep(&line, ","), NULL);
        }
    }
    free(text);
}
