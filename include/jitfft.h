/* jitfft: fast Fourier transforms, compiled for their shape and device.
 *
 * Arrays are row-major. Forward is exp(-2 pi i jk/n). Nothing is normalised unless asked. In every
 * parameter struct, zero means the default. The library never exits, aborts or prints unasked. */
#ifndef JITFFT_H
#define JITFFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define JITFFT_API __attribute__((visibility("default")))

/* ---- Errors ---- */

typedef enum jitfft_status {
    JITFFT_OK,
    JITFFT_ERROR_INVALID,       /* a bad description or argument */
    JITFFT_ERROR_UNSUPPORTED,   /* valid, but beyond this device or a stated limit */
    JITFFT_ERROR_NO_DEVICE,     /* no such device, or its driver is missing */
    JITFFT_ERROR_OUT_OF_MEMORY, /* nothing was lost: free some memory and call again */
    JITFFT_ERROR_COMPILE,       /* the compiler is missing or failed */
    JITFFT_ERROR_DEVICE,        /* the driver reported a failure */
    JITFFT_ERROR_IO,            /* a file that was asked for could not be read or written */
} jitfft_status;

/* What was wrong in this thread's latest failed call. Valid until its next failure. */
JITFFT_API const char *jitfft_last_error(void);

/* ---- Describing a transform ---- */

#define JITFFT_MAX_AXES 8

typedef enum jitfft_kind {
    JITFFT_C2C,
    JITFFT_R2C, /* forward; the output has n/2+1 elements on the last transformed axis */
    JITFFT_C2R, /* its inverse; keeps its input, and ignores the imaginary parts NumPy ignores */
} jitfft_kind;

typedef enum jitfft_precision {
    JITFFT_F32,
    JITFFT_F64,
    JITFFT_F16,  /* stored as IEEE half, computed in f32 */
    JITFFT_BF16, /* stored as bfloat16, computed in f32 */
} jitfft_precision;

/* Which direction is divided by n, the number of points in one transform. The names are NumPy's. */
typedef enum jitfft_norm {
    JITFFT_NORM_NONE,
    JITFFT_NORM_BACKWARD, /* the inverse */
    JITFFT_NORM_FORWARD,
    JITFFT_NORM_ORTHO, /* both, by sqrt(n) */
} jitfft_norm;

/* Where an array's elements lie, counted in its own elements: reals or complex numbers. */
typedef struct jitfft_layout {
    /* Give every axis a positive stride, or none. Default: packed, and for the real side of an
     * in-place transform, padded to 2(n/2+1) reals on the last transformed axis. */
    int64_t stride[JITFFT_MAX_AXES];
    /* From one member of the batch to the next. Default: the largest length times stride. */
    int64_t distance;
    /* Real and imaginary parts are in two arrays, each with these strides. */
    bool split;
} jitfft_layout;

typedef struct jitfft_desc {
    jitfft_kind kind;
    jitfft_precision precision;
    /* Lengths, outermost first, ended by a zero. For R2C and C2R, those of the real side. */
    int64_t n[JITFFT_MAX_AXES];
    /* Axes that are not transformed: each of their indices is one more batch. */
    bool skip[JITFFT_MAX_AXES];
    int64_t batch;    /* default: 1 */
    jitfft_layout in; /* input elements may overlap each other, as STFT frames do */
    jitfft_layout out;
    jitfft_norm norm;
    bool inverse;   /* for C2C: the direction of runs that name none */
    bool inplace;   /* the output replaces the input */
    bool unaligned; /* complex arrays may be aligned to one real only */
} jitfft_desc;

#ifdef __cplusplus
}
#endif

#endif
