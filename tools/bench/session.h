/* What a worker keeps from one trial to the next: its device, and buffers that are filled once. */
#ifndef JITFFT_TOOLS_BENCH_SESSION_H
#define JITFFT_TOOLS_BENCH_SESSION_H

#include "tools/bench/trial.h"

struct session {
    const char *device_name;
    const struct trials *trials;
    jitfft_device *device;
    void *stream;
    bool filled;
    void *noise[2]; /* in f32 and f64; never written again */
    void *in, *out, *peer_out;
    void *scratch;
    size_t scratch_bytes;
};

/* Each of these does its work once, and may be called before every trial. */
bool session_open(struct session *session);
bool session_fill(struct session *session);
bool session_reserve_scratch(struct session *session, size_t bytes);

bool session_is_usable(const struct session *session);
void session_close(struct session *session);

#endif
