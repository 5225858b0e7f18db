/* The controls of a stand-in for NVIDIA's driver, written against the real cuda.h.
 *
 * It has one GPU, whose memory is the host's. Work waits in its stream until something waits for
 * it. Kernels compiled for the host really run, and PTX is only launched. It enforces the driver's
 * rules on contexts, capture and launch attributes. */
#ifndef JITFFT_TESTS_RUNTIME_MOCK_CUDA_MOCK_H
#define JITFFT_TESTS_RUNTIME_MOCK_CUDA_MOCK_H

#include <stdbool.h>
#include <stddef.h>

struct mock_launch {
    unsigned blocks, threads, shared_bytes, cluster_blocks;
    bool starts_early;
};

struct mock_cuda {
    /* Set by tests. */
    int calls_until_failure; /* 0 for none. Calls that only give something back never fail */
    bool is_f64;             /* the type of the kernels' real parameters */
    int refused_loads;       /* so many of the next cubins are refused */
    int driver_version;      /* 0 for the header's */
    int most_cluster_blocks; /* 0 for a whole card's. A slice has another name too */

    /* Read by tests. */
    int objects; /* live ones of any kind */
    int queued;  /* operations that have not run */
    int links;   /* PTX programs assembled */
    int launch_count;
    struct mock_launch launches[64]; /* the first ones since launch_count was zeroed */
};

extern struct mock_cuda mock_cuda;

#endif
