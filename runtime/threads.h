/* Two ways to use several cores: fresh threads for slow jobs, and a pool for transforms. */
#ifndef JITFFT_RUNTIME_THREADS_H
#define JITFFT_RUNTIME_THREADS_H

#include "jitfft.h"

enum {
    MAX_THREADS = 1024,
};

/* The cores in the calling thread's affinity mask. */
int usable_cores(void);

/* Calls `job` with each index below `count`, on up to one thread a core. After a failure no more
 * are started, and its status and message become the caller's. */
jitfft_status run_jobs(int count, jitfft_status (*job)(void *context, int index), void *context);

/* Calls `share` on the calling thread as worker 0, and on up to `threads` - 1 others as workers 1,
 * 2 and so on. The others may be busy or come late, so any one call must be able to do it all. */
void pool_run(int threads, void (*share)(void *context, int worker), void *context);

#endif
