/* The C library's maths, for host kernels, which import nothing. */
#include "runtime/host_maths.h"

#include <math.h>

#define CALL_1(function, x, y) function(x)
#define CALL_2(function, x, y) function(x, y)

#define APPLY(function, operands)                                                                  \
    for (int lane = 0; lane < lanes && type == IR_F32; lane++) {                                   \
        narrow[lane] = CALL_##operands(function##f, narrow[lane], ((const float *)y)[lane]);       \
    }                                                                                              \
    for (int lane = 0; lane < lanes && type == IR_F64; lane++) {                                   \
        wide[lane] = CALL_##operands(function, wide[lane], ((const double *)y)[lane]);             \
    }

void apply_host_maths(void *x, const void *y, int32_t lanes, int32_t type, int32_t function)
{
    float *narrow = x;
    double *wide = x;
    switch (function) {
#define X(name, text, operands)                                                                    \
    case IR_##name:                                                                                \
        APPLY(text, operands)                                                                      \
        break;
        IR_MATHS(X)
#undef X
    default:
        break;
    }
}
