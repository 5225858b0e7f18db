/* What the benchmark does with one shape. */
#ifndef JITFFT_TOOLS_BENCH_STEPS_H
#define JITFFT_TOOLS_BENCH_STEPS_H

#include "tools/bench/session.h"

/* Fills both libraries' caches, and computes the reference. */
bool step_prepare(struct session *session, struct trial *trial);

/* Checks and times the copy, cuFFT and jitfft. */
bool step_compare(struct session *session, struct trial *trial);

/* Times the host's share of a run. */
bool step_call(struct session *session, struct trial *trial);

/* Times planning: with empty caches, and then in another process from those caches. */
bool step_plan_cold(struct session *session, struct trial *trial);
bool step_plan_cached(struct session *session, struct trial *trial);

#endif
