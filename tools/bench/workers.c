/* Trials run in worker processes: a kernel that faults ruins its process's GPU context for good. */
#include "tools/bench/workers.h"

#include "base/integers.h"
#include "tools/common/parallel.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_WORKERS = 32, /* each holds a GPU context */
};

/* In memory that all the processes share. */
struct board {
    _Atomic int next;
    struct {
        pid_t process;
        struct trial *current;
    } seats[MAX_WORKERS];
    struct trial items[];
};

struct pass {
    struct workers *workers;
    const struct phase *phase;
    struct board *board;
    struct trials trials; /* the board's */
    int *order;
};

static void finish(const struct pass *pass, const struct trial *trial)
{
    if (pass->workers->finish) {
        pass->workers->finish(pass->workers->context, trial);
    }
    (void)fflush(NULL);
}

/* Returns false if the device became unusable. */
static bool work(const struct pass *pass, struct session *session, int seat)
{
    struct board *board = pass->board;
    for (int i = board->next++; i < pass->trials.count; i = board->next++) {
        struct trial *trial = &board->items[pass->order[i]];
        board->seats[seat].current = trial;
        alarm(pass->workers->timeout_seconds);
        bool usable = true;
        if (!trial->failure[0] && !pass->phase->step(session, trial)) {
            trial_fail(trial);
            usable = session_is_usable(session);
        }
        alarm(0);
        board->seats[seat].current = NULL;
        finish(pass, trial);
        REQUIRE(usable);
    }
    return true;
}

static void start_worker(const struct pass *pass, int seat)
{
    (void)fflush(NULL);
    const pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        struct session session = {.device_name = pass->workers->device_name,
                                  .trials = &pass->trials};
        const bool usable = work(pass, &session, seat);
        if (usable) {
            session_close(&session);
        }
        _exit(usable ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    pass->board->seats[seat].process = process;
}

static void replace_worker(const struct pass *pass, int seat, int status)
{
    struct trial *trial = pass->board->seats[seat].current;
    pass->board->seats[seat].current = NULL;
    if (trial) {
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
            failure_set("no result within %d s", pass->workers->timeout_seconds);
        } else {
            failure_set("the process ended: %s",
                        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it called exit");
        }
        trial_fail(trial);
        finish(pass, trial);
    }
    if (pass->workers->spares-- > 0) {
        start_worker(pass, seat);
    }
}

static void supervise(const struct pass *pass, int seats)
{
    for (int seat = 0; seat < seats; seat++) {
        start_worker(pass, seat);
    }
    int status = 0;
    for (pid_t ended = wait(&status); ended > 0; ended = wait(&status)) {
        for (int seat = 0; seat < seats; seat++) {
            if (pass->board->seats[seat].process == ended && status != 0) {
                replace_worker(pass, seat, status);
            }
        }
    }
    for (int i = pass->board->next; i < pass->trials.count; i++) {
        failure_set("not run: too many workers were lost");
        trial_fail(&pass->board->items[pass->order[i]]);
        finish(pass, &pass->board->items[pass->order[i]]);
    }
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
    struct board *board = mmap(NULL, sizeof *board + item_bytes, PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED) {
        failure_set("cannot share memory with the workers: %s", strerror(errno));
        failure_print();
        exit(EXIT_FAILURE);
    }
    memcpy(board->items, trials->items, item_bytes);

    const struct pass pass = {
        workers, phase, board, {board->items, trials->count}, allocate(trials->count, sizeof(int))};
    for (int i = 0; i < trials->count; i++) {
        pass.order[i] = i;
    }
    if (phase->parallel) {
        qsort_r(pass.order, trials->count, sizeof *pass.order, longest_first, trials->items);
    }
    supervise(&pass,
              phase->parallel ? (int)min64(min64(core_count(), MAX_WORKERS), trials->count) : 1);

    memcpy(trials->items, board->items, item_bytes);
    munmap(board, sizeof *board + item_bytes);
    free(pass.order);
}
