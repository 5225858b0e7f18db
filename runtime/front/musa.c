/* libmusart: memory and streams in the MUSA runtime's names, on jitfft's default device. */
#include "runtime/front/musa.h"

#include "jitfft/musa_runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    FILL_BYTES = 16 << 10,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* over both of these */
static jitfft_device *the_device;
static struct stream {
    void *handle;
    struct stream *next;
} *streams;

/* ---- Errors ---- */

static _Thread_local musaError_t last_error;

static musaError_t fail(musaError_t error)
{
    last_error = error;
    return error;
}

static musaError_t error_of(jitfft_status status)
{
    switch (status) {
    case JITFFT_OK:
        return musaSuccess;
    case JITFFT_ERROR_INVALID:
        return fail(musaErrorInvalidValue);
    case JITFFT_ERROR_OUT_OF_MEMORY:
        return fail(musaErrorMemoryAllocation);
    case JITFFT_ERROR_NO_DEVICE:
        return fail(musaErrorNoDevice);
    default:
        return fail(musaErrorUnknown);
    }
}

/* Returns from the calling function if a call of jitfft fails. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        const jitfft_status checked = (call);                                                      \
        if (checked != JITFFT_OK) {                                                                \
            return error_of(checked);                                                              \
        }                                                                                          \
    } while (0)

#define REQUIRE(condition) CHECK((condition) ? JITFFT_OK : JITFFT_ERROR_INVALID)

musaError_t musaGetLastError(void)
{
    const musaError_t error = last_error;
    last_error = musaSuccess;
    return error;
}

const char *musaGetErrorString(musaError_t error)
{
    switch (error) {
    case musaSuccess:
        return "no error";
    case musaErrorInvalidValue:
        return "an argument or a JITFFT_ variable has a bad value";
    case musaErrorMemoryAllocation:
        return "out of memory";
    case musaErrorInvalidMemcpyDirection:
        return "no such kind of copy";
    case musaErrorNoDevice:
        return "the device is unavailable: `jitfft devices` says why";
    case musaErrorInvalidDevice:
        return "the only device is number 0";
    case musaErrorInvalidResourceHandle:
        return "no such stream";
    default:
        return "the device failed";
    }
}

/* ---- The device ---- */

jitfft_status jitfft_musa_device(jitfft_device **device)
{
    pthread_mutex_lock(&lock);
    const jitfft_status status = the_device ? JITFFT_OK : jitfft_device_open(NULL, &the_device);
    *device = the_device;
    pthread_mutex_unlock(&lock);
    return status;
}

musaError_t musaGetDeviceCount(int *count)
{
    REQUIRE(count);
    *count = 0;
    CHECK(jitfft_musa_device(&(jitfft_device *){NULL}));
    *count = 1;
    return musaSuccess;
}

musaError_t musaGetDevice(int *device)
{
    REQUIRE(device);
    *device = 0;
    return musaSuccess;
}

musaError_t musaSetDevice(int device)
{
    return device == 0 ? error_of(jitfft_musa_device(&(jitfft_device *){NULL}))
                       : fail(musaErrorInvalidDevice);
}

/* Opens the device, and waits for every stream. */
static jitfft_status finish_all(jitfft_device **device)
{
    jitfft_status status = jitfft_musa_device(device);
    pthread_mutex_lock(&lock);
    for (struct stream *stream = streams; stream && status == JITFFT_OK; stream = stream->next) {
        status = jitfft_stream_wait(*device, stream->handle);
    }
    pthread_mutex_unlock(&lock);
    return status == JITFFT_OK ? jitfft_stream_wait(*device, NULL) : status;
}

musaError_t musaDeviceSynchronize(void)
{
    return error_of(finish_all(&(jitfft_device *){NULL}));
}

/* ---- Streams ---- */

musaError_t musaStreamCreate(musaStream_t *stream)
{
    REQUIRE(stream);
    jitfft_device *device = NULL;
    void *handle = NULL;
    CHECK(jitfft_musa_device(&device));
    CHECK(jitfft_stream_create(device, &handle));
    struct stream *listed = malloc(sizeof *listed);
    if (!listed) {
        jitfft_stream_destroy(device, handle);
        return fail(musaErrorMemoryAllocation);
    }
    pthread_mutex_lock(&lock);
    *listed = (struct stream){handle, streams};
    streams = listed;
    pthread_mutex_unlock(&lock);
    *stream = handle;
    return musaSuccess;
}

musaError_t musaStreamCreateWithFlags(musaStream_t *stream, unsigned flags)
{
    REQUIRE(flags <= musaStreamNonBlocking);
    return musaStreamCreate(stream);
}

musaError_t musaStreamSynchronize(musaStream_t stream)
{
    if (!stream) {
        return musaDeviceSynchronize();
    }
    jitfft_device *device = NULL;
    CHECK(jitfft_musa_device(&device));
    return error_of(jitfft_stream_wait(device, stream));
}

static bool unlist(const void *handle)
{
    pthread_mutex_lock(&lock);
    struct stream **link = &streams;
    while (*link && (*link)->handle != handle) {
        link = &(*link)->next;
    }
    struct stream *found = *link;
    *link = found ? found->next : NULL;
    pthread_mutex_unlock(&lock);
    const bool was_listed = found;
    free(found);
    return was_listed;
}

/* It waits, because nothing could wait for the stream's work afterwards. */
musaError_t musaStreamDestroy(musaStream_t stream)
{
    if (!unlist(stream)) {
        return fail(musaErrorInvalidResourceHandle);
    }
    const musaError_t error = musaStreamSynchronize(stream);
    jitfft_stream_destroy(the_device, stream);
    return error;
}

/* ---- Memory ---- */

musaError_t musaMalloc(void **pointer, size_t bytes)
{
    jitfft_device *device = NULL;
    CHECK(jitfft_musa_device(&device));
    return error_of(jitfft_buffer_create(device, bytes, pointer));
}

musaError_t musaFree(void *pointer)
{
    jitfft_device *device = NULL;
    CHECK(finish_all(&device));
    jitfft_buffer_destroy(device, pointer);
    return musaSuccess;
}

musaError_t musaMallocHost(void **pointer, size_t bytes)
{
    REQUIRE(pointer);
    *pointer = bytes ? malloc(bytes) : NULL;
    return *pointer || !bytes ? musaSuccess : fail(musaErrorMemoryAllocation);
}

musaError_t musaFreeHost(void *pointer)
{
    free(pointer);
    return musaSuccess;
}

musaError_t musaMemcpyAsync(void *to, const void *from, size_t bytes, musaMemcpyKind kind,
                            musaStream_t stream)
{
    static const jitfft_copy_kind kinds[] = {[musaMemcpyHostToDevice] = JITFFT_TO_DEVICE,
                                             [musaMemcpyDeviceToHost] = JITFFT_FROM_DEVICE,
                                             [musaMemcpyDeviceToDevice] = JITFFT_ON_DEVICE};
    if ((unsigned)kind > musaMemcpyDeviceToDevice) {
        return fail(musaErrorInvalidMemcpyDirection);
    }
    if (bytes == 0) {
        return musaSuccess;
    }
    REQUIRE(to && from);
    if (kind == musaMemcpyHostToHost) {
        memmove(to, from, bytes);
        return musaSuccess;
    }
    /* The default stream comes after all the others. */
    jitfft_device *device = NULL;
    CHECK(stream ? jitfft_musa_device(&device) : finish_all(&device));
    return error_of(jitfft_copy(device, to, from, bytes, kinds[kind], stream));
}

musaError_t musaMemcpy(void *to, const void *from, size_t bytes, musaMemcpyKind kind)
{
    const musaError_t error = musaMemcpyAsync(to, from, bytes, kind, NULL);
    return error == musaSuccess ? musaDeviceSynchronize() : error;
}

/* A first piece is sent from the host, and then doubled on the device. */
musaError_t musaMemset(void *to, int byte, size_t bytes)
{
    char piece[FILL_BYTES];
    size_t done = bytes < sizeof piece ? bytes : sizeof piece;
    memset(piece, byte, done);
    jitfft_device *device = NULL;
    CHECK(finish_all(&device));
    CHECK(jitfft_copy(device, to, piece, done, JITFFT_TO_DEVICE, NULL));
    while (done < bytes) {
        const size_t more = done < bytes - done ? done : bytes - done;
        CHECK(jitfft_copy(device, (char *)to + done, to, more, JITFFT_ON_DEVICE, NULL));
        done += more;
    }
    return error_of(jitfft_stream_wait(device, NULL));
}
