/* Checks one shape with every library, and times them in turns. */
#ifndef JITFFT_TOOLS_HOST_BENCH_RACE_H
#define JITFFT_TOOLS_HOST_BENCH_RACE_H

#include "tools/host_bench/rival.h"

enum library {
    LIBRARY_JITFFT,
    LIBRARY_FFTW,
    LIBRARY_MKL,
    LIBRARY_COUNT,
};

enum crew {
    CREW_ONE, /* thread */
    CREW_ALL,
    CREW_COUNT,
};

struct field {
    jitfft_device *devices[CREW_COUNT]; /* NULL for a crew that does not race */
    struct rival rivals[LIBRARY_COUNT];
    int rounds;
};

/* Zero where a library is absent, or a rival refuses the shape or gets it wrong. */
struct times {
    double seconds[CREW_COUNT][LIBRARY_COUNT];
};

/* Fails if jitfft does. */
bool race(const struct field *field, const struct transform *transform, struct times *times);

#endif
