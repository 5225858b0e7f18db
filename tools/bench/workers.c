/* Runs a phase of the trials in worker processes, each with a session of its own. */
#include "tools/bench/workers.h"

#include "tools/common/crew.h"
#include "tools/common/parallel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pass {
    struct workers *workers;
    const struct phase *phase;
    struct trials trials; /* in memory that all the processes share */
    int *order;
    struct session session; /* each worker's copy is its own */
};

static void finish(const struct pass *pass, const struct trial *trial)
{
    if (pass->workers->finish) {
        pass->workers->finish(pass->workers->context, trial);
    }
    (void)fflush(NULL);
}

static bool work(void *context, int job)
{
    struct pass *pass = context;
    struct trial *trial = &pass->trials.items[pass->order[job]];
    bool usable = true;
    if (!trial->failure[0] && !pass->phase->step(&pass->session, trial)) {
        trial_fail(trial);
        usable = session_is_usable(&pass->session);
    }
    finish(pass, trial);
    return usable;
}

static void leave(void *context)
{
    session_close(&((struct pass *)context)->session);
}

static void lose(void *context, int job)
{
    const struct pass *pass = context;
    struct trial *trial = &pass->trials.items[pass->order[job]];
    trial_fail(trial);
    finish(pass, trial);
}

static int longest_first(const void *left, const void *right, void *context)
{
    const struct trial *items = context;
    const int64_t a = items[*(const int *)left].transform.points;
    const int64_t b = items[*(const int *)right].transform.points;
    return (a < b) - (a > b);
}

void workers_run(struct workers *workers, const struct phase *phase, struct trials *trials)
{
    const size_t item_bytes = trials->count * sizeof *trials->items;
    struct pass pass = {.workers = workers,
                        .phase = phase,
                        .trials = {crew_share(item_bytes), trials->count},
                        .order = allocate(trials->count, sizeof(int)),
                        .session = {.device_name = workers->device_name, .trials = &pass.trials}};
    memcpy(pass.trials.items, trials->items, item_bytes);
    for (int i = 0; i < trials->count; i++) {
        pass.order[i] = i;
    }
    if (phase->parallel) {
        qsort_r(pass.order, trials->count, sizeof *pass.order, longest_first, trials->items);
    }

    struct crew crew = {.size = phase->parallel ? core_count() : 1,
                        .timeout_seconds = workers->timeout_seconds,
                        .spares = workers->spares,
                        .work = work,
                        .leave = leave,
                        .lose = lose,
                        .context = &pass};
    crew_run(&crew, trials->count);
    workers->spares = crew.spares;

    memcpy(trials->items, pass.trials.items, item_bytes);
    crew_unshare(pass.trials.items, item_bytes);
    free(pass.order);
}
