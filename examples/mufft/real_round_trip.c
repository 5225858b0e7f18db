/* Takes a real signal to its spectrum and back. The scale undoes the factor of n. */
#include "example.h"

enum {
    LENGTH = 64,
    BINS = LENGTH / 2 + 1,
};

int main(void)
{
    float before[LENGTH];
    float after[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        before[i] = phasor(0.01 * i * i).x;
    }

    mufftReal *signal = NULL;
    mufftComplex *spectrum = NULL;
    mufftHandle forward = 0;
    mufftHandle inverse = 0;
    CHECK(musaMalloc((void **)&signal, sizeof before));
    CHECK(musaMalloc((void **)&spectrum, BINS * sizeof *spectrum));
    CHECK(mufftPlan1d(&forward, LENGTH, MUFFT_R2C, 1));
    CHECK(mufftPlan1d(&inverse, LENGTH, MUFFT_C2R, 1));
    CHECK(mufftSetScale(inverse, 1.0F / LENGTH));

    CHECK(musaMemcpy(signal, before, sizeof before, musaMemcpyHostToDevice));
    CHECK(mufftExecR2C(forward, signal, spectrum));
    CHECK(musaMemset(signal, 0, sizeof before));
    CHECK(mufftExecC2R(inverse, spectrum, signal));
    CHECK(musaMemcpy(after, signal, sizeof after, musaMemcpyDeviceToHost));

    CHECK(mufftDestroy(inverse));
    CHECK(mufftDestroy(forward));
    CHECK(musaFree(spectrum));
    CHECK(musaFree(signal));

    int changed = 0;
    for (int i = 0; i < LENGTH; i++) {
        changed += !(fabsf(after[i] - before[i]) < 1e-5F);
    }
    printf("%d samples out of %d changed\n", changed, LENGTH);
    return changed ? EXIT_FAILURE : EXIT_SUCCESS;
}
