/* Runs two plans at once, each on its own stream and its own half of one array. */
#include "example.h"

enum {
    LENGTH = 240,
    STREAMS = 2,
};

int main(void)
{
    const int tones[STREAMS] = {11, 200};
    mufftComplex signals[STREAMS][LENGTH];
    mufftComplex *data = NULL;
    musaStream_t streams[STREAMS];
    mufftHandle plans[STREAMS];
    CHECK(musaMalloc((void **)&data, sizeof signals));

    for (int s = 0; s < STREAMS; s++) {
        for (int i = 0; i < LENGTH; i++) {
            signals[s][i] = phasor((double)tones[s] * i / LENGTH);
        }
        CHECK(musaStreamCreate(&streams[s]));
        CHECK(mufftPlan1d(&plans[s], LENGTH, MUFFT_C2C, 1));
        CHECK(mufftSetStream(plans[s], streams[s]));
    }
    for (int s = 0; s < STREAMS; s++) {
        mufftComplex *half = &data[(size_t)s * LENGTH];
        CHECK(musaMemcpyAsync(half, signals[s], sizeof signals[s], musaMemcpyHostToDevice,
                              streams[s]));
        CHECK(mufftExecC2C(plans[s], half, half, MUFFT_FORWARD));
    }
    CHECK(musaDeviceSynchronize());
    CHECK(musaMemcpy(signals, data, sizeof signals, musaMemcpyDeviceToHost));

    int found = 0;
    for (int s = 0; s < STREAMS; s++) {
        const int peak = peak_of(signals[s], LENGTH);
        printf("stream %d found a tone in bin %d\n", s, peak);
        found += peak == tones[s];
        CHECK(mufftDestroy(plans[s]));
        CHECK(musaStreamDestroy(streams[s]));
    }
    CHECK(musaFree(data));
    return found == STREAMS ? EXIT_SUCCESS : EXIT_FAILURE;
}
