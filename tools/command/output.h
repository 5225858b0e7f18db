/* Writes a result whole or not at all, and never over its input. */
#ifndef JITFFT_TOOLS_COMMAND_OUTPUT_H
#define JITFFT_TOOLS_COMMAND_OUTPUT_H

#include "tools/command/array.h"

/* Fails if `path` names no format, or is the file `input`. "-" is the standard output or input. */
bool output_check(const char *path, const char *input);

/* The format is .npy if the name says so, and otherwise CSV. */
bool output_write(const char *path, const struct array *array);

/* Whether two names are of one file, which need not exist yet. */
bool outputs_are_one(const char *path, const char *other);

#endif
