/* Prints kernel IR as OpenCL C 1.2, for the devices that LLVM has no target for. */
#ifndef JITFFT_CODEGEN_OPENCL_C_H
#define JITFFT_CODEGEN_OPENCL_C_H

#include "codegen/compiler.h"

/* How every source starts, and no driver's binary does. */
#define OPENCL_C_BANNER "/* OpenCL C from jitfft. */\n"

/* Fails for a kernel that needs what the profile or OpenCL 1.2 lacks. */
jitfft_status print_opencl_c(struct text *text, const struct profile *profile,
                             const struct ir_kernel *kernel);

#endif
