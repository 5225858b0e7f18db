/* The shapes of one run of the benchmark, and what was measured on each. */
#ifndef JITFFT_TOOLS_BENCH_TRIAL_H
#define JITFFT_TOOLS_BENCH_TRIAL_H

#include "tools/common/failure.h"
#include "tools/common/reference.h"

/* The CSV's numeric columns. Each mode fills a run of them. */
enum figure {
    COPY_US,
    CUFFT_US,
    JITFFT_US,
    VKFFT_US, /* recorded on the same kind of card, not measured in this run */
    CUFFT_FLOORS,
    JITFFT_FLOORS,
    SPEEDUP,
    JITFFT_ERROR,
    CUFFT_ERROR,
    ERROR_BOUND,
    DIFFERENCE, /* between the two libraries' whole outputs */
    CUFFT_SCRATCH,
    JITFFT_SCRATCH,

    CUFFT_COLD_MS,
    JITFFT_COLD_MS,
    CUFFT_DISK_MS,
    JITFFT_DISK_MS,
    CUFFT_AGAIN_US,
    JITFFT_AGAIN_US,

    CUFFT_CALL_US,
    JITFFT_CALL_US,

    FIGURE_COUNT,
};

enum {
    CARD_COUNT = 2,
};

/* Words in the names of the cards that the suite has VkFFT's times for. */
extern const char *const recorded_cards[CARD_COUNT];

/* Worker processes fill it in, so it holds no pointer. */
struct trial {
    char class[16];
    char shape[JITFFT_MAX_SHAPE];
    struct transform transform;
    struct reference reference;
    double recorded_us[CARD_COUNT]; /* zero where there is none */
    double figures[FIGURE_COUNT];   /* NaN until measured */
    char kernels[256];
    char card[256];
    char failure[MAX_REASON]; /* empty unless it failed */
};

struct trials {
    struct trial *items;
    int count;
};

/* A shape that cannot be planned is added too, as a failed trial. */
struct trial *trials_add(struct trials *trials, const char *class, const jitfft_desc *desc);

/* Notes the thread's latest failure, unless the trial has failed before. */
void trial_fail(struct trial *trial);

/* The suite's shapes. */
void trials_add_suite(struct trials *trials);

/* That many freshly drawn shapes of each class, and at least 30 of the class "one-kernel". */
void trials_add_drawn(struct trials *trials, int count, uint64_t seed);

#endif
