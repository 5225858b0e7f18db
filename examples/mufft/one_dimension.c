/* Finds a tone with a 1-D transform, in place. */
#include "example.h"

enum {
    LENGTH = 240,
    TONE = 37,
};

int main(void)
{
    mufftComplex samples[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        samples[i] = phasor((double)TONE * i / LENGTH);
    }

    mufftComplex *data = NULL;
    mufftHandle plan = 0;
    CHECK(musaMalloc((void **)&data, sizeof samples));
    CHECK(musaMemcpy(data, samples, sizeof samples, musaMemcpyHostToDevice));
    CHECK(mufftPlan1d(&plan, LENGTH, MUFFT_C2C, 1));
    CHECK(mufftExecC2C(plan, data, data, MUFFT_FORWARD));
    CHECK(musaMemcpy(samples, data, sizeof samples, musaMemcpyDeviceToHost));
    CHECK(mufftDestroy(plan));
    CHECK(musaFree(data));

    const int peak = peak_of(samples, LENGTH);
    printf("the tone is in bin %d, with a height of %.1f\n", peak, samples[peak].x);
    return peak == TONE ? EXIT_SUCCESS : EXIT_FAILURE;
}
