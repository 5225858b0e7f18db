/* Transforms many signals with one call. Signal i holds a tone in bin i. */
#include "example.h"

enum {
    LENGTH = 64,
    SIGNALS = 20,
};

int main(void)
{
    mufftComplex signals[SIGNALS][LENGTH];
    for (int signal = 0; signal < SIGNALS; signal++) {
        for (int i = 0; i < LENGTH; i++) {
            signals[signal][i] = phasor((double)signal * i / LENGTH);
        }
    }

    mufftComplex *data = NULL;
    mufftHandle plan = 0;
    CHECK(musaMalloc((void **)&data, sizeof signals));
    CHECK(musaMemcpy(data, signals, sizeof signals, musaMemcpyHostToDevice));
    CHECK(mufftPlan1d(&plan, LENGTH, MUFFT_C2C, SIGNALS));
    CHECK(mufftExecC2C(plan, data, data, MUFFT_FORWARD));
    CHECK(musaMemcpy(signals, data, sizeof signals, musaMemcpyDeviceToHost));
    CHECK(mufftDestroy(plan));
    CHECK(musaFree(data));

    int found = 0;
    for (int signal = 0; signal < SIGNALS; signal++) {
        found += peak_of(signals[signal], LENGTH) == signal;
    }
    printf("found the tones of %d signals out of %d\n", found, SIGNALS);
    return found == SIGNALS ? EXIT_SUCCESS : EXIT_FAILURE;
}
