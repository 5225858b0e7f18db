/* What a worker keeps from one trial to the next: its device, and buffers that are filled once. */
#include "tools/bench/session.h"

#include "base/integers.h"
#include "tools/common/noise.h"

bool session_open(struct session *session)
{
    return session->device ||
           (succeeded(jitfft_device_open(session->device_name, &session->device)) &&
            succeeded(jitfft_stream_create(session->device, &session->stream)));
}

static bool create(const struct session *session, int64_t bytes, void **buffer)
{
    return *buffer || succeeded(jitfft_buffer_create(session->device, bytes, buffer));
}

bool session_fill(struct session *session)
{
    if (session->filled) {
        return true;
    }
    REQUIRE(session_open(session));
    int64_t bytes[COUNT_OF(session->noise)] = {0};
    for (int i = 0; i < session->trials->count; i++) {
        const struct trial *trial = &session->trials->items[i];
        int64_t *most = &bytes[trial->transform.desc.precision == JITFFT_F64];
        *most = max64(*most, trial->failure[0] ? 0 : (int64_t)transform_bytes(&trial->transform));
    }

    for (jitfft_precision precision = JITFFT_F32; precision <= JITFFT_F64; precision++) {
        if (bytes[precision] > 0) {
            REQUIRE(create(session, bytes[precision], &session->noise[precision]));
            REQUIRE(noise_upload(session->device, precision, session->noise[precision],
                                 bytes[precision]));
        }
    }
    const int64_t largest = max64(bytes[JITFFT_F32], bytes[JITFFT_F64]);
    session->filled = create(session, largest, &session->in) &&
                      create(session, largest, &session->out) &&
                      create(session, largest, &session->peer_out);
    return session->filled;
}

bool session_reserve_scratch(struct session *session, size_t bytes)
{
    if (bytes > session->scratch_bytes) {
        REQUIRE(succeeded(jitfft_stream_wait(session->device, session->stream)));
        jitfft_buffer_destroy(session->device, session->scratch);
        session->scratch = NULL;
        session->scratch_bytes = 0;
        REQUIRE(create(session, (int64_t)bytes, &session->scratch));
        session->scratch_bytes = bytes;
    }
    return true;
}

bool session_is_usable(const struct session *session)
{
    return session->device && jitfft_stream_wait(session->device, session->stream) == JITFFT_OK;
}

/* Only the device is closed, for the sake of its compilers. The rest goes with the process. */
void session_close(struct session *session)
{
    jitfft_device_close(session->device);
}
