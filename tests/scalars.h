/* Real numbers in memory, in each storage type. */
#ifndef JITFFT_TESTS_SCALARS_H
#define JITFFT_TESTS_SCALARS_H

#include "codegen/ir.h"

#include <math.h>
#include <string.h>

union scalar {
    double f64;
    float f32;
    _Float16 f16;
    uint32_t u32;
    uint16_t u16;
};

static inline double read_real(enum ir_type storage, const char *address)
{
    union scalar scalar;
    switch (storage) {
    case IR_F64:
        memcpy(&scalar, address, sizeof scalar.f64);
        return scalar.f64;
    case IR_F32:
        memcpy(&scalar, address, sizeof scalar.f32);
        return scalar.f32;
    case IR_F16:
        memcpy(&scalar, address, sizeof scalar.f16);
        return (double)scalar.f16;
    default:
        memcpy(&scalar, address, sizeof scalar.u16);
        scalar.u32 = (uint32_t)scalar.u16 << 16;
        return scalar.f32;
    }
}

/* Rounds to nearest even. */
static inline void write_real(enum ir_type storage, char *address, double value)
{
    union scalar scalar = {.f32 = (float)value};
    switch (storage) {
    case IR_F64:
        memcpy(address, &value, sizeof value);
        break;
    case IR_F32:
        memcpy(address, &scalar, sizeof scalar.f32);
        break;
    case IR_F16:
        scalar.f16 = (_Float16)scalar.f32;
        memcpy(address, &scalar, sizeof scalar.f16);
        break;
    default:
        scalar.u16 = isnan(value) ? 0x7fc0 : (scalar.u32 + 0x7fff + (scalar.u32 >> 16 & 1)) >> 16;
        memcpy(address, &scalar, sizeof scalar.u16);
    }
}

#endif
