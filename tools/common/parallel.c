/* Work shared among threads. */
#include "tools/common/parallel.h"

#include "base/integers.h"
#include "tools/common/failure.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

struct loop {
    _Atomic int64_t next;
    int64_t count;
    void (*job)(void *context, int64_t index);
    void *context;
};

int core_count(void)
{
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0) {
        return CPU_COUNT(&mask);
    }
    return (int)max64(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

static void *take_jobs(void *argument)
{
    struct loop *loop = argument;
    for (int64_t index = loop->next++; index < loop->count; index = loop->next++) {
        loop->job(loop->context, index);
    }
    return NULL;
}

void parallel_for(int64_t count, int threads, void (*job)(void *context, int64_t index),
                  void *context)
{
    struct loop loop = {.count = count, .job = job, .context = context};
    const int64_t wanted = max64(min64(threads, count) - 1, 0);
    pthread_t *others = allocate(wanted, sizeof(pthread_t));
    int started = 0;
    while (started < wanted && pthread_create(&others[started], NULL, take_jobs, &loop) == 0) {
        started++;
    }
    take_jobs(&loop);
    while (started > 0) {
        pthread_join(others[--started], NULL);
    }
    free(others);
}
