/* The C library's maths, for host kernels, which import nothing. */
#ifndef JITFFT_RUNTIME_HOST_MATHS_H
#define JITFFT_RUNTIME_HOST_MATHS_H

#include "codegen/compiler.h"

host_maths apply_host_maths;

#endif
