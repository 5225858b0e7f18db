/* Finds a plane wave in an image with a 2-D transform, out of place. */
#include "example.h"

enum {
    ROWS = 24,
    COLUMNS = 32,
    WAVES_DOWN = 3,
    WAVES_ACROSS = 5,
};

int main(void)
{
    mufftComplex pixels[ROWS * COLUMNS];
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            pixels[y * COLUMNS + x] =
                phasor((double)WAVES_DOWN * y / ROWS + (double)WAVES_ACROSS * x / COLUMNS);
        }
    }

    mufftComplex *image = NULL;
    mufftComplex *spectrum = NULL;
    mufftHandle plan = 0;
    CHECK(musaMalloc((void **)&image, sizeof pixels));
    CHECK(musaMalloc((void **)&spectrum, sizeof pixels));
    CHECK(musaMemcpy(image, pixels, sizeof pixels, musaMemcpyHostToDevice));
    CHECK(mufftPlan2d(&plan, ROWS, COLUMNS, MUFFT_C2C));
    CHECK(mufftExecC2C(plan, image, spectrum, MUFFT_FORWARD));
    CHECK(musaMemcpy(pixels, spectrum, sizeof pixels, musaMemcpyDeviceToHost));
    CHECK(mufftDestroy(plan));
    CHECK(musaFree(spectrum));
    CHECK(musaFree(image));

    const int peak = peak_of(pixels, ROWS * COLUMNS);
    printf("%d waves down and %d across\n", peak / COLUMNS, peak % COLUMNS);
    return peak == WAVES_DOWN * COLUMNS + WAVES_ACROSS ? EXIT_SUCCESS : EXIT_FAILURE;
}
