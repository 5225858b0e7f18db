/* Finds the echo of a chirp in each of a radar's pulses, below the noise. One kernel reads the
 * converter's 16-bit pairs, correlates them with the chirp, and stores the power at each delay. */
#include "example.h"

#include <complex.h>

enum {
    PULSES = 16,
    SAMPLES = 4000, /* of each pulse */
    CHIRP = 500,
    DELAYS = SAMPLES - CHIRP + 1,
    LENGTH = 4096, /* of the transforms */
};

static float complex chirp[CHIRP];
static int16_t samples[PULSES][SAMPLES][2];
static float powers[PULSES][DELAYS];

static int true_delay(int pulse)
{
    return 300 + 211 * pulse;
}

static void synthesise(void)
{
    for (int t = 0; t < CHIRP; t++) {
        chirp[t] = (float complex)cexp(I * M_PI * t * t / CHIRP);
    }
    for (int pulse = 0; pulse < PULSES; pulse++) {
        for (int t = 0; t < SAMPLES; t++) {
            const int since = t - true_delay(pulse);
            const float complex echo = since >= 0 && since < CHIRP ? 300 * chirp[since] : 0;
            samples[pulse][t][0] = (int16_t)(crealf(echo) + 2000 * (drand48() - 0.5));
            samples[pulse][t][1] = (int16_t)(cimagf(echo) + 2000 * (drand48() - 0.5));
        }
    }
}

int main(void)
{
    const jitfft_desc prepare = {.n = {LENGTH}, .in.length = {CHIRP}};
    const jitfft_desc correlate = {
        .n = {LENGTH},
        .batch = PULSES,
        .norm = JITFFT_NORM_BACKWARD,
        .in = {.type = JITFFT_COMPLEX_I16, .length = {SAMPLES}},
        .out.length = {DELAYS},
        .product = "x * conj(h[i])",
        .store = "norm(x)",
        .arrays = {{"h", JITFFT_COMPLEX, LENGTH}},
    };
    synthesise();
    jitfft_device *device = NULL;
    check(jitfft_device_open(NULL, &device));
    void *taps = upload(device, chirp, sizeof chirp);
    void *spectrum = on_device(device, LENGTH * sizeof(float complex));
    run_once(device, &prepare, &(jitfft_args){.in = taps, .out = spectrum});
    void *in = upload(device, samples, sizeof samples);
    void *out = on_device(device, sizeof powers);
    run_once(device, &correlate, &(jitfft_args){.in = in, .out = out, .arrays = {spectrum}});
    download(device, out, powers, sizeof powers);
    jitfft_buffer_destroy(device, in);
    jitfft_buffer_destroy(device, spectrum);
    jitfft_buffer_destroy(device, taps);
    jitfft_device_close(device);

    int found = 0;
    for (int pulse = 0; pulse < PULSES; pulse++) {
        int best = 0;
        for (int delay = 0; delay < DELAYS; delay++) {
            best = powers[pulse][delay] > powers[pulse][best] ? delay : best;
        }
        printf("pulse %2d: echo after %4d samples\n", pulse, best);
        found += best == true_delay(pulse);
    }
    return found == PULSES ? EXIT_SUCCESS : EXIT_FAILURE;
}
