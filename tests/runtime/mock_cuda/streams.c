/* The mock driver's streams, events and graphs. */
#include "runtime/cuda_driver.h"
#include "tests/runtime/mock_cuda/machine.h"

#include <stdlib.h>
#include <string.h>

/* Version 1 of this call, which every driver still exports, has left the header. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

_Static_assert(sizeof(CUlaunchConfig) == sizeof(struct cuda_launch_config), "cuda.h differs");
_Static_assert(sizeof(CUlaunchAttribute) == sizeof(struct cuda_launch_attribute), "cuda.h differs");

struct operation {
    struct operation *next;
    enum {
        COPY,
        ZERO,
        LAUNCH,
        FREE
    } type;
    CUdeviceptr to, from;
    size_t bytes; /* for a launch, of local memory */
    host_kernel *entry;
    struct host_arguments arguments;
    int32_t blocks;
};

/* A graph is a stream that never runs. */
struct CUstream_st {
    struct CUstream_st *next;
    struct operation *first;
    bool is_blocking;
    bool is_spoiled;
};

static struct CUstream_st default_stream = {.is_blocking = true}; /* heads the list of streams */
static CUstream captured_stream, capture;

static void append(CUstream stream, struct operation operation)
{
    struct operation **link = &stream->first;
    while (*link) {
        link = &(*link)->next;
    }
    operation.next = NULL;
    *link = memcpy(malloc(sizeof operation), &operation, sizeof operation);
}

static CUresult queue(CUstream stream, struct operation operation)
{
    if (stream && stream == captured_stream) {
        append(capture, operation);
    } else {
        append(stream ? stream : &default_stream, operation);
        mock_cuda.queued++;
    }
    return CUDA_SUCCESS;
}

static void launch(const struct operation *operation)
{
    void *local = NULL;
    if (operation->entry && posix_memalign(&local, HOST_LOCAL_ALIGNMENT, operation->bytes) == 0) {
        operation->entry(&operation->arguments, local, 0, operation->blocks);
    }
    free(local);
}

static void run_first(CUstream stream)
{
    struct operation *operation = stream->first;
    switch (operation->type) {
    case COPY:
        memcpy(pointer_to(operation->to), pointer_to(operation->from), operation->bytes);
        break;
    case ZERO:
        memset(pointer_to(operation->to), 0, operation->bytes);
        break;
    case LAUNCH:
        launch(operation);
        break;
    case FREE:
        memory_destroy(operation->to);
    }
    stream->first = operation->next;
    mock_cuda.queued--;
    free(operation);
}

/* Blocking streams take turns, so that runs on several of them overlap. */
static void finish(CUstream stream)
{
    while (stream->first) {
        for (CUstream other = &default_stream; other; other = other->next) {
            if (other->first && (other == stream || (other->is_blocking && stream->is_blocking))) {
                run_first(other);
            }
        }
    }
}

void finish_all_work(void)
{
    for (CUstream stream = &default_stream; stream; stream = stream->next) {
        finish(stream);
    }
}

/* ---- Streams ---- */

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    CALL(ORDINARY);
    *stream = object_create(sizeof(struct CUstream_st));
    **stream = (struct CUstream_st){.next = default_stream.next,
                                    .is_blocking = flags != CU_STREAM_NON_BLOCKING};
    default_stream.next = *stream;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream)
{
    CALL(NEEDS_CONTEXT);
    finish(stream);
    CUstream *link = &default_stream.next;
    while (*link != stream) {
        link = &(*link)->next;
    }
    *link = stream->next;
    return object_destroy(stream);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    CALL(ORDINARY | SPOILS_CAPTURE);
    EXPECT(!stream || stream != captured_stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    finish(stream ? stream : &default_stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream)
{
    CALL(MAY_FAIL);
    return (stream ? stream : &default_stream)->first ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    CALL(ORDINARY);
    return queue(stream, (struct operation){.type = COPY, .to = to, .from = from, .bytes = bytes});
}

/* As with pageable memory, the host's side is not touched after the call. */
static CUresult copy_now(void *to, const void *from, size_t bytes, CUstream stream)
{
    CALL(ORDINARY);
    finish(stream ? stream : &default_stream);
    memcpy(to, from, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
{
    return copy_now(pointer_to(to), from, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return copy_now(to, pointer_to(from), bytes, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream)
{
    CALL(ORDINARY);
    (void)value;
    return queue(stream, (struct operation){.type = ZERO, .to = to, .bytes = 4 * count});
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool,
                                 CUstream stream)
{
    CALL(ORDINARY | SPOILS_CAPTURE);
    (void)stream;
    return pool ? memory_create(address, bytes) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
    CALL(NEEDS_CONTEXT);
    return queue(stream, (struct operation){.type = FREE, .to = address});
}

/* ---- Launches ---- */

static struct mock_launch read_config(const CUlaunchConfig *config)
{
    struct mock_launch launch = {
        .blocks = config->gridDimX * config->gridDimY * config->gridDimZ,
        .threads = config->blockDimX * config->blockDimY * config->blockDimZ,
        .shared_bytes = config->sharedMemBytes,
        .cluster_blocks = 1,
    };
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttributeValue *value = &config->attrs[i].value;
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
            launch.cluster_blocks = value->clusterDim.x * value->clusterDim.y * value->clusterDim.z;
        } else if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) {
            launch.starts_early = value->programmaticStreamSerializationAllowed;
        }
    }
    return launch;
}

static bool holds_cluster(CUfunction function, struct mock_launch launch)
{
    return launch.cluster_blocks <= (function->allows_large_clusters ? 16 : 8) &&
           (!mock_cuda.most_cluster_blocks ||
            (int)launch.cluster_blocks <= mock_cuda.most_cluster_blocks);
}

CUresult cuOccupancyMaxActiveClusters(int *count, CUfunction function, const CUlaunchConfig *config)
{
    CALL(ORDINARY);
    const struct mock_launch launch = read_config(config);
    EXPECT(launch.cluster_blocks > 1 && launch.blocks % launch.cluster_blocks == 0 &&
               launch.shared_bytes <= (unsigned)function->most_shared_bytes,
           CUDA_ERROR_INVALID_VALUE);
    *count = holds_cluster(function, launch);
    return CUDA_SUCCESS;
}

static struct host_arguments read_parameters(void **parameters)
{
    struct host_arguments arguments = {.batch = *(int64_t *)parameters[PLAIN_BUFFERS]};
    for (int i = 0; i < PLAIN_BUFFERS; i++) {
        arguments.buffers[i] = *(void **)parameters[i];
    }
    for (int i = 0; i < PLAIN_FACTORS; i++) {
        const void *factor = parameters[PLAIN_BUFFERS + 1 + i];
        arguments.factors[i] = mock_cuda.is_f64 ? *(const double *)factor : *(const float *)factor;
    }
    return arguments;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **extra)
{
    CALL(ORDINARY);
    const struct mock_launch made = read_config(config);
    EXPECT(function->context == current_context(), CUDA_ERROR_INVALID_HANDLE);
    EXPECT(!extra && made.blocks > 0 && made.threads > 0 && made.threads <= 1024 &&
               made.shared_bytes <= (unsigned)function->most_shared_bytes,
           CUDA_ERROR_INVALID_VALUE);
    EXPECT(made.cluster_blocks > 0 && made.blocks % made.cluster_blocks == 0 &&
               holds_cluster(function, made),
           CUDA_ERROR_INVALID_CLUSTER_SIZE);
    if (mock_cuda.launch_count < COUNT_OF(mock_cuda.launches)) {
        mock_cuda.launches[mock_cuda.launch_count++] = made;
    }
    return queue(config->hStream, (struct operation){.type = LAUNCH,
                                                     .bytes = made.shared_bytes,
                                                     .entry = function->entry,
                                                     .arguments = read_parameters(parameters),
                                                     .blocks = (int32_t)made.blocks});
}

/* ---- Events, between any two of which a millisecond passes ---- */

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    CALL(ORDINARY);
    EXPECT(!(flags & CU_EVENT_DISABLE_TIMING), CUDA_ERROR_INVALID_VALUE);
    *event = object_create(1);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    CALL(ORDINARY);
    (void)event, (void)stream;
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event)
{
    CALL(ORDINARY | SPOILS_CAPTURE);
    (void)event;
    finish_all_work();
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    CALL(ORDINARY);
    *milliseconds = 1;
    return start != end ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventDestroy(CUevent event)
{
    CALL(NEEDS_CONTEXT);
    return object_destroy(event);
}

/* ---- Graphs ---- */

bool spoil_capture(void)
{
    if (capture) {
        capture->is_spoiled = true;
    }
    return capture;
}

/* The memory that was allocated under capture goes with it. */
static CUresult destroy_graph(CUstream graph)
{
    finish_all_work();
    for (struct operation *operation = graph->first, *next = NULL; operation; operation = next) {
        next = operation->next;
        if (operation->type == FREE) {
            memory_destroy(operation->to);
        }
        free(operation);
    }
    return object_destroy(graph);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    CALL(ORDINARY);
    (void)mode;
    EXPECT(stream && !capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    captured_stream = stream;
    capture = object_create(sizeof *capture);
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    CALL(NEEDS_CONTEXT);
    EXPECT(stream == captured_stream, CUDA_ERROR_ILLEGAL_STATE);
    *graph = capture->is_spoiled ? NULL : (CUgraph)capture;
    if (!*graph) {
        destroy_graph(capture);
    }
    captured_stream = capture = NULL;
    return *graph ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *instance, CUgraph graph, unsigned long long flags)
{
    CALL(ORDINARY);
    (void)flags;
    CUstream made = object_create(sizeof *made);
    made->first = ((CUstream)graph)->first;
    ((CUstream)graph)->first = NULL;
    *instance = (CUgraphExec)made;
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream)
{
    CALL(ORDINARY);
    for (const struct operation *node = ((CUstream)instance)->first; node; node = node->next) {
        if (node->type != FREE) {
            queue(stream, *node);
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    CALL(0);
    return destroy_graph((CUstream)graph);
}

CUresult cuGraphExecDestroy(CUgraphExec instance)
{
    CALL(0);
    return destroy_graph((CUstream)instance);
}
