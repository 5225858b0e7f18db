/* What the examples of fusion share: a run on arrays of the host. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <jitfft.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(jitfft_status status)
{
    if (status != JITFFT_OK) {
        (void)fprintf(stderr, "%s\n", jitfft_last_error());
        exit(EXIT_FAILURE);
    }
}

static inline void *on_device(jitfft_device *device, size_t bytes)
{
    void *buffer = NULL;
    check(jitfft_buffer_create(device, bytes, &buffer));
    return buffer;
}

static inline void *upload(jitfft_device *device, const void *from, size_t bytes)
{
    void *buffer = on_device(device, bytes);
    check(jitfft_copy(device, buffer, from, bytes, JITFFT_TO_DEVICE, NULL));
    return buffer;
}

/* Also frees the buffer. */
static inline void download(jitfft_device *device, void *buffer, void *to, size_t bytes)
{
    check(jitfft_copy(device, to, buffer, bytes, JITFFT_FROM_DEVICE, NULL));
    jitfft_buffer_destroy(device, buffer);
}

/* A real program would keep the plan. */
static inline void run_once(jitfft_device *device, const jitfft_desc *desc, const jitfft_args *args)
{
    jitfft_plan *plan = NULL;
    check(jitfft_plan_create(device, desc, &plan));
    check(jitfft_execute(plan, args));
    jitfft_plan_destroy(plan);
}

/* A Hann window, which a plan with no transform and no input makes on the device. */
static inline void *hann_window(jitfft_device *device, int length)
{
    void *window = on_device(device, length * sizeof(float));
    const jitfft_desc desc = {
        .kind = JITFFT_R2R,
        .n = {length},
        .skip = {true},
        .store = "0.5 - 0.5 * cos(2 * pi * i / n)",
        .scalars = {"n"},
    };
    run_once(device, &desc, &(jitfft_args){.out = window, .scalars = {length}});
    return window;
}

#endif
