/* Real numbers as each precision stores them. */
#include "tools/common/reals.h"

#include "base/integers.h"

#include <math.h>

/* The two 16-bit formats differ only in how they share 15 bits between exponent and fraction. */
struct narrow_format {
    int fraction_bits, bias, infinity;
};

enum {
    SIGN_BIT = 0x8000,
};

static struct narrow_format narrow_format(jitfft_precision precision)
{
    return precision == JITFFT_F16 ? (struct narrow_format){10, 15, 0x7c00}
                                   : (struct narrow_format){7, 127, 0x7f80};
}

static uint16_t narrow(struct narrow_format format, double value)
{
    const int sign = signbit(value) ? SIGN_BIT : 0;
    if (isnan(value)) {
        return (uint16_t)(sign | format.infinity | 1 << (format.fraction_bits - 1));
    }
    const int exponent = (int)max64(ilogb(value), 1 - format.bias);
    if (exponent > format.bias) {
        return (uint16_t)(sign | format.infinity);
    }
    /* The significand's leading one adds one to the exponent field, and so does a carry. */
    const int significand = (int)rint(ldexp(fabs(value), format.fraction_bits - exponent));
    return (uint16_t)(sign |
                      (((exponent + format.bias - 1) << format.fraction_bits) + significand));
}

static double widen(struct narrow_format format, uint16_t bits)
{
    const int magnitude = bits & ~SIGN_BIT;
    const double sign = (bits & SIGN_BIT) ? -1 : 1;
    if (magnitude >= format.infinity) {
        return magnitude == format.infinity ? sign * INFINITY : NAN;
    }
    const int field = (int)max64(magnitude >> format.fraction_bits, 1);
    const int significand = magnitude - ((field - 1) << format.fraction_bits);
    return sign * ldexp(significand, field - format.bias - format.fraction_bits);
}

size_t real_bytes(jitfft_precision precision)
{
    if (precision == JITFFT_F64) {
        return sizeof(double);
    }
    return precision == JITFFT_F32 ? sizeof(float) : sizeof(uint16_t);
}

double real_load(jitfft_precision precision, const void *array, int64_t index)
{
    switch (precision) {
    case JITFFT_F32:
        return ((const float *)array)[index];
    case JITFFT_F64:
        return ((const double *)array)[index];
    default:
        return widen(narrow_format(precision), ((const uint16_t *)array)[index]);
    }
}

void real_store(jitfft_precision precision, void *array, int64_t index, double value)
{
    switch (precision) {
    case JITFFT_F32:
        ((float *)array)[index] = (float)value;
        break;
    case JITFFT_F64:
        ((double *)array)[index] = value;
        break;
    default:
        ((uint16_t *)array)[index] = narrow(narrow_format(precision), value);
    }
}

int integer_bytes(jitfft_type type)
{
    static const int bytes[] = {
        [JITFFT_I16] = 2, [JITFFT_I32] = 4, [JITFFT_COMPLEX_I16] = 2, [JITFFT_COMPLEX_I32] = 4};
    return bytes[type];
}

size_t scalar_size(jitfft_precision precision, jitfft_type type)
{
    return integer_bytes(type) ? (size_t)integer_bytes(type) : real_bytes(precision);
}

double scalar_load(jitfft_precision precision, jitfft_type type, const void *array, int64_t index)
{
    if (!integer_bytes(type)) {
        return real_load(precision, array, index);
    }
    return integer_bytes(type) == 2 ? ((const int16_t *)array)[index]
                                    : ((const int32_t *)array)[index];
}

void scalar_store(jitfft_precision precision, jitfft_type type, void *array, int64_t index,
                  double value)
{
    if (integer_bytes(type) == 2) {
        ((int16_t *)array)[index] = (int16_t)value;
    } else if (integer_bytes(type) == 4) {
        ((int32_t *)array)[index] = (int32_t)value;
    } else {
        real_store(precision, array, index, value);
    }
}

double real_round(jitfft_precision precision, double value)
{
    switch (precision) {
    case JITFFT_F32:
        return (float)value;
    case JITFFT_F64:
        return value;
    default:
        return widen(narrow_format(precision), narrow(narrow_format(precision), value));
    }
}
