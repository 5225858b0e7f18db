/* Real numbers as each precision stores them. */
#ifndef JITFFT_TOOLS_REALS_H
#define JITFFT_TOOLS_REALS_H

#include "jitfft.h"

size_t real_bytes(jitfft_precision precision);
double real_load(jitfft_precision precision, const void *array, int64_t index);

/* Rounds to the nearest, ties to even. */
void real_store(jitfft_precision precision, void *array, int64_t index, double value);

/* What `value` becomes when it is stored. */
double real_round(jitfft_precision precision, double value);

#endif
