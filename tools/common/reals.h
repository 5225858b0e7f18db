/* Real numbers as each precision stores them. */
#ifndef JITFFT_TOOLS_REALS_H
#define JITFFT_TOOLS_REALS_H

#include "jitfft.h"

size_t real_bytes(jitfft_precision precision);
double real_load(jitfft_precision precision, const void *array, int64_t index);

/* Rounds to the nearest, ties to even. */
void real_store(jitfft_precision precision, void *array, int64_t index, double value);

/* The same for the reals or the integers of an element of that type. An integer must fit. */
int integer_bytes(jitfft_type type); /* 0 for reals */
size_t scalar_size(jitfft_precision precision, jitfft_type type);
double scalar_load(jitfft_precision precision, jitfft_type type, const void *array, int64_t index);
void scalar_store(jitfft_precision precision, jitfft_type type, void *array, int64_t index,
                  double value);

/* What `value` becomes when it is stored. */
double real_round(jitfft_precision precision, double value);

#endif
