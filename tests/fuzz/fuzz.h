/* What libFuzzer calls, and how a target says that a property does not hold. */
#ifndef JITFFT_TESTS_FUZZ_H
#define JITFFT_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

#undef NDEBUG
#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
