/* Work shared among threads. */
#ifndef JITFFT_TOOLS_PARALLEL_H
#define JITFFT_TOOLS_PARALLEL_H

#include <stdint.h>

/* The cores in this process's affinity mask. */
int core_count(void);

/* Calls `job` for every index below `count`, on up to that many threads, this one among them. */
void parallel_for(int64_t count, int threads, void (*job)(void *context, int64_t index),
                  void *context);

#endif
