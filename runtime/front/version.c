/* The release of cuFFT that the library stands for. The build gives it, for each soname. */
#include "runtime/front/front.h"

static const int parts[] = {FRONT_VERSION};

mufftResult mufftGetVersion(int *version)
{
    REQUIRE(version);
    *version = 1000 * parts[MAJOR_VERSION] + 100 * parts[MINOR_VERSION] + parts[PATCH_LEVEL];
    return MUFFT_SUCCESS;
}

mufftResult mufftGetProperty(libraryPropertyType part, int *value)
{
    REQUIRE(value);
    if ((unsigned)part > PATCH_LEVEL) {
        return REFUSE(MUFFT_INVALID_TYPE, "there is no library property %d", (int)part);
    }
    *value = parts[part];
    return MUFFT_SUCCESS;
}
