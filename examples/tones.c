/* Finds the tones in a noisy signal with a real transform, on the best device here. The first run
 * compiles the plan, and later runs load it from the cache. */
#include <jitfft.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    RATE = 8000, /* samples a second */
    SAMPLES = 4000,
    BINS = SAMPLES / 2 + 1,
};

static const struct {
    double hertz, amplitude;
} tones[] = {{440, 1.0}, {554, 0.5}, {1318, 0.25}};

static void check(jitfft_status status)
{
    if (status != JITFFT_OK) {
        (void)fprintf(stderr, "tones: %s\n", jitfft_last_error());
        exit(EXIT_FAILURE);
    }
}

static double milliseconds(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static void synthesise(float *samples)
{
    for (int i = 0; i < SAMPLES; i++) {
        double value = drand48() - 0.5;
        for (size_t t = 0; t < sizeof tones / sizeof *tones; t++) {
            value += tones[t].amplitude * sin(2 * M_PI * tones[t].hertz * i / RATE);
        }
        samples[i] = (float)value;
    }
}

int main(void)
{
    static float samples[SAMPLES];
    static float complex spectrum[BINS];
    synthesise(samples);

    jitfft_device *device = NULL;
    jitfft_plan *plan = NULL;
    check(jitfft_device_open(NULL, &device));
    const double start = milliseconds();
    check(jitfft_plan_create(device, &(jitfft_desc){.kind = JITFFT_R2C, .n = {SAMPLES}}, &plan));
    printf("planned on %s in %.2f ms\n", jitfft_device_describe(device)->name,
           milliseconds() - start);

    void *in = NULL;
    void *out = NULL;
    check(jitfft_buffer_create(device, sizeof samples, &in));
    check(jitfft_buffer_create(device, sizeof spectrum, &out));
    check(jitfft_copy(device, in, samples, sizeof samples, JITFFT_TO_DEVICE, NULL));
    /* With this scale, a bin's magnitude is its tone's amplitude. */
    check(jitfft_execute(plan, &(jitfft_args){.in = in, .out = out, .scale = 2.0 / SAMPLES}));
    check(jitfft_copy(device, spectrum, out, sizeof spectrum, JITFFT_FROM_DEVICE, NULL));

    size_t found = 0;
    for (int bin = 1; bin < BINS; bin++) {
        if (cabsf(spectrum[bin]) > 0.1F) {
            printf("%5d Hz, amplitude %.2f\n", bin * RATE / SAMPLES, cabsf(spectrum[bin]));
            found++;
        }
    }

    jitfft_buffer_destroy(device, in);
    jitfft_buffer_destroy(device, out);
    jitfft_plan_destroy(plan);
    jitfft_device_close(device);
    return found == sizeof tones / sizeof *tones ? EXIT_SUCCESS : EXIT_FAILURE;
}
