/* Jobs run in worker processes, each of which is replaced if it crashes or hangs. */
#include "tools/common/crew.h"

#include "base/integers.h"
#include "tools/common/failure.h"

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
    NO_JOB = -1,
};

struct board {
    int job_count;
    _Atomic int next;
    struct {
        pid_t process;
        int job;
    } seats[MAX_WORKERS];
};

void *crew_share(size_t bytes)
{
    void *memory =
        mmap(NULL, bytes ? bytes : 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        failure_set("cannot share memory with the workers: %s", strerror(errno));
        failure_print();
        exit(EXIT_FAILURE);
    }
    return memory;
}

void crew_unshare(void *memory, size_t bytes)
{
    munmap(memory, bytes ? bytes : 1);
}

static bool work(const struct crew *crew, struct board *board, int seat)
{
    for (int job = board->next++; job < board->job_count; job = board->next++) {
        board->seats[seat].job = job;
        alarm(crew->timeout_seconds);
        const bool is_usable = crew->work(crew->context, job);
        alarm(0);
        board->seats[seat].job = NO_JOB;
        REQUIRE(is_usable);
    }
    if (crew->leave) {
        crew->leave(crew->context);
    }
    return true;
}

static void start_worker(const struct crew *crew, struct board *board, int seat)
{
    board->seats[seat].job = NO_JOB;
    (void)fflush(NULL);
    const pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(work(crew, board, seat) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    board->seats[seat].process = process;
}

static void replace_worker(struct crew *crew, struct board *board, int seat, int status)
{
    if (board->seats[seat].job != NO_JOB) {
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
            failure_set("no result within %d s", crew->timeout_seconds);
        } else {
            failure_set("the process ended: %s",
                        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it called exit");
        }
        crew->lose(crew->context, board->seats[seat].job);
    }
    if (crew->spares-- > 0) {
        start_worker(crew, board, seat);
    }
}

void crew_run(struct crew *crew, int job_count)
{
    struct board *board = crew_share(sizeof *board);
    board->job_count = job_count;
    const int seats = (int)min64(min64(crew->size, MAX_WORKERS), job_count);
    for (int seat = 0; seat < seats; seat++) {
        start_worker(crew, board, seat);
    }
    int status = 0;
    for (pid_t ended = wait(&status); ended > 0; ended = wait(&status)) {
        for (int seat = 0; seat < seats; seat++) {
            if (board->seats[seat].process == ended && status != 0) {
                replace_worker(crew, board, seat, status);
            }
        }
    }
    for (int job = board->next; job < job_count; job++) {
        failure_set("not run: too many workers were lost");
        crew->lose(crew->context, job);
    }
    crew_unshare(board, sizeof *board);
}
