/* How a file's array becomes a transform's input, and its output an array again.
 *
 * Where a shape gives no strides or distance for a side, the file holds its elements in row-major
 * order, with no padding. Where it does, the file is that side's memory, gaps included. */
#ifndef JITFFT_TOOLS_COMMAND_FIT_H
#define JITFFT_TOOLS_COMMAND_FIT_H

#include "tools/command/array.h"
#include "tools/common/transform.h"

/* The forward complex transform over every axis of the array. */
bool desc_for_array(const struct array *array, jitfft_desc *desc);

/* Checks that the array suits `desc`. A batch that is not given becomes as large as it allows. */
bool fit_transform(struct transform *transform, const jitfft_desc *desc, const struct array *array);

/* `desc` is the one that was fitted, and `buffer` is zeroed and holds transform_bytes(). */
bool fit_input(const struct transform *transform, const jitfft_desc *desc,
               const struct array *array, void *buffer);
struct array fit_output(const struct transform *transform, const jitfft_desc *desc,
                        const struct array *input, const void *buffer);

#endif
