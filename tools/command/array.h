/* The numbers of a file, and the two formats that they are read from and written in. */
#ifndef JITFFT_TOOLS_COMMAND_ARRAY_H
#define JITFFT_TOOLS_COMMAND_ARRAY_H

#include "tools/common/lines.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_ARRAY_RANK = 32,
};

struct array {
    int rank;
    int64_t lengths[MAX_ARRAY_RANK];
    int64_t elements;
    bool is_complex;
    jitfft_precision precision; /* f32 or f64 */
    bool was_integer;           /* the file that it was read from holds integers, of any width */
    int integer_bytes;          /* 2 or 4 to write it as integers, which it must fit; else 0 */
    void *reals;                /* row-major and interleaved; the caller frees them */
};

bool is_npy(const struct contents *contents);
bool npy_read(const struct contents *contents, struct array *array);

struct csv_options {
    int real_column, imag_column; /* from 1. Default: by the header, else the only one or two */
    bool decimal_comma;
};

/* It cuts the contents up. */
bool csv_read(struct contents *contents, const struct csv_options *options, struct array *array);

/* Reads either format, which it tells by the contents. */
static inline bool array_read(struct contents *contents, const struct csv_options *options,
                              struct array *array)
{
    return is_npy(contents) ? npy_read(contents, array) : csv_read(contents, options, array);
}

static inline bool array_load(const char *path, const struct csv_options *options,
                              struct array *array)
{
    struct contents contents;
    const bool ok = contents_read(&contents, path) && array_read(&contents, options, array);
    free(contents.bytes);
    return ok;
}

/* The caller checks the file for errors. */
void npy_write(FILE *file, const struct array *array);
void csv_write(FILE *file, const struct array *array);

#endif
