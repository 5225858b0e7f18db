/* Writes the spectrogram of a rising tone as a PGM picture. One kernel takes the 16-bit samples in
 * overlapping frames, windows and transforms them, and stores grey levels, with time running
 * across.
 *
 * Usage: spectrogram [PICTURE.pgm] */
#include "example.h"

enum {
    FRAME = 400,
    HOP = 160,
    FRAMES = 600,
    BINS = FRAME / 2 + 1,
    SAMPLES = (FRAMES - 1) * HOP + FRAME,
};

static int16_t samples[SAMPLES];
static int16_t greys[BINS][FRAMES];

/* Its frequency rises from 0 to half the sampling rate. */
static void synthesise(void)
{
    for (int t = 0; t < SAMPLES; t++) {
        samples[t] = (int16_t)(20000 * sin(M_PI * t * t / (2 * SAMPLES)) + 400 * (drand48() - 0.5));
    }
}

static bool write_picture(const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file) {
        return false;
    }
    (void)fprintf(file, "P5 %d %d 255\n", FRAMES, BINS);
    for (int bin = BINS - 1; bin >= 0; bin--) {
        for (int frame = 0; frame < FRAMES; frame++) {
            (void)fputc(greys[bin][frame], file);
        }
    }
    const bool is_written = !ferror(file);
    return fclose(file) == 0 && is_written;
}

static bool follows_the_tone(void)
{
    bool follows = true;
    for (int frame = 0; frame < FRAMES; frame++) {
        const int bin = (frame * HOP + FRAME / 2) * (FRAME / 2) / SAMPLES;
        follows &= greys[bin][frame] > 200 && greys[(bin + BINS / 2) % BINS][frame] < 120;
    }
    return follows;
}

int main(int argc, char **argv)
{
    const jitfft_desc desc = {
        .kind = JITFFT_R2C,
        .n = {FRAME},
        .batch = FRAMES,
        .in = {.type = JITFFT_I16, .distance = HOP},
        .out = {.type = JITFFT_I16, .stride = {FRAMES}, .distance = 1},
        .load = "x / 32768 * w[i]",
        .store = "decibels = 10 * log10(norm(x) / 1e4); max(255 + 2.55 * decibels, 0)",
        .arrays = {{"w", JITFFT_REAL, FRAME}},
    };
    synthesise();
    jitfft_device *device = NULL;
    check(jitfft_device_open(NULL, &device));
    void *in = upload(device, samples, sizeof samples);
    void *out = on_device(device, sizeof greys);
    void *window = hann_window(device, FRAME);
    run_once(device, &desc, &(jitfft_args){.in = in, .out = out, .arrays = {window}});
    download(device, out, greys, sizeof greys);
    jitfft_buffer_destroy(device, window);
    jitfft_buffer_destroy(device, in);
    jitfft_device_close(device);

    const char *path = argc > 1 ? argv[1] : "spectrogram.pgm";
    if (!write_picture(path)) {
        perror(path);
        return EXIT_FAILURE;
    }
    printf("wrote %s\n", path);
    return follows_the_tone() ? EXIT_SUCCESS : EXIT_FAILURE;
}
