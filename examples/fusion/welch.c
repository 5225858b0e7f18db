/* Estimates the power spectral density of a weak tone in noise by Welch's method: the mean of the
 * power spectra of windowed segments that overlap by half. No spectrum is ever stored. */
#include "example.h"

enum {
    RATE = 8192, /* samples a second */
    HERTZ = 1000,
    SEGMENT = 1024,
    SEGMENTS = 2000,
    BINS = SEGMENT / 2 + 1,
    SAMPLES = (SEGMENTS + 1) * SEGMENT / 2,
};

static float samples[SAMPLES];
static float density[BINS];

int main(void)
{
    const double amplitude = 0.02;
    for (int t = 0; t < SAMPLES; t++) {
        samples[t] = (float)(amplitude * sin(2 * M_PI * HERTZ * t / RATE) + drand48() - 0.5);
    }
    const jitfft_desc desc = {
        .kind = JITFFT_R2C,
        .n = {SEGMENT},
        .batch = SEGMENTS,
        .in.distance = SEGMENT / 2,
        .load = "x * w[i]",
        .store = "norm(x) * weight * (i % 512 ? 2 : 1)", /* the bins within count for two */
        .reduce = JITFFT_SUM,
        .over_batch = true,
        .arrays = {{"w", JITFFT_REAL, SEGMENT}},
        .scalars = {"weight"},
    };
    const double window_energy = 3.0 / 8 * SEGMENT;

    jitfft_device *device = NULL;
    check(jitfft_device_open(NULL, &device));
    void *in = upload(device, samples, sizeof samples);
    void *out = on_device(device, sizeof density);
    void *window = hann_window(device, SEGMENT);
    run_once(device, &desc,
             &(jitfft_args){.in = in,
                            .out = out,
                            .arrays = {window},
                            .scalars = {1 / (window_energy * RATE * SEGMENTS)}});
    download(device, out, density, sizeof density);
    jitfft_buffer_destroy(device, window);
    jitfft_buffer_destroy(device, in);
    jitfft_device_close(device);

    int peak = 0;
    double power = 0;
    for (int bin = 0; bin < BINS; bin++) {
        peak = density[bin] > density[peak] ? bin : peak;
        power += (double)density[bin] * RATE / SEGMENT;
    }
    const double right_power = 1.0 / 12 + amplitude * amplitude / 2;
    printf("peak at %d Hz; power %.5f, of a signal made with %.5f\n", peak * RATE / SEGMENT, power,
           right_power);
    return peak * RATE / SEGMENT == HERTZ && fabs(power / right_power - 1) < 0.005 ? EXIT_SUCCESS
                                                                                   : EXIT_FAILURE;
}
