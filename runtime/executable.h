/* An executable: a recipe with its kernels and tables on the device. Plans whose problems are equal
 * share one, and executables share equal kernels and tables. */
#ifndef JITFFT_RUNTIME_EXECUTABLE_H
#define JITFFT_RUNTIME_EXECUTABLE_H

#include "runtime/recipe.h"

struct executable {
    struct recipe recipe;
    struct item *kernels[MAX_LAUNCHES];
    struct item *tables; /* NULL without any */
};

/* From memory, else from the disk, else from the planner. The item's value is the executable. */
jitfft_status executable_obtain(const struct request *request, struct item **executable);

/* The recipe that executable_obtain() would use, if a cache has one. */
bool executable_peek(const struct request *request, struct recipe *recipe);

/* An executable of that schedule, which no other request will find. */
jitfft_status executable_from_schedule(const struct request *request,
                                       const struct schedule *schedule, struct item **executable);

/* Sees that the recipe and all its parts are on disk, and loads nothing. */
jitfft_status executable_warm(const struct request *request);

#endif
