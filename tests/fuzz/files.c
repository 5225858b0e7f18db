/* Any bytes are refused with a reason, or are an array that is written and read back unchanged.
 *
 * The first byte chooses how the rest is read, so that each seed is a text file: `n` as the header
 * of a .npy file, with the data after its first line; `d` as CSV with decimal commas; a digit as
 * CSV with that column chosen; and any other as a whole file. */
#include "tests/fuzz/fuzz.h"
#include "tools/command/array.h"
#include "tools/common/failure.h"
#include "tools/common/reals.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static FILE *start_file(struct contents *contents)
{
    *contents = (struct contents){.name = "the file"};
    return open_memstream(&contents->bytes, &contents->size);
}

static bool finish_and_read(FILE *file, struct contents *contents,
                            const struct csv_options *options, struct array *array)
{
    (void)fclose(file);
    const bool ok = array_read(contents, options, array);
    free(contents->bytes);
    return ok;
}

static void check_round_trip(const struct array *array, void (*write)(FILE *, const struct array *))
{
    struct contents contents;
    struct array copy;
    FILE *file = start_file(&contents);
    write(file, array);
    if (!finish_and_read(file, &contents, &(struct csv_options){0}, &copy)) {
        failure_print();
        abort();
    }
    assert(copy.elements == array->elements && copy.is_complex == array->is_complex);
    for (int64_t i = 0; i < array->elements * (array->is_complex ? 2 : 1); i++) {
        const double before = real_load(array->precision, array->reals, i);
        const double after = real_load(copy.precision, copy.reals, i);
        const bool is_single = array->precision == JITFFT_F32;
        assert(isnan(before) ? isnan(after) : before == (is_single ? (float)after : after));
    }
    free(copy.reals);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) {
        return 0;
    }
    const uint8_t manner = *data++;
    size--;
    struct contents contents;
    FILE *file = start_file(&contents);
    const uint8_t *line_end = memchr(data, '\n', size);
    if (manner == 'n' && line_end) {
        const int length = (int)(line_end + 1 - data);
        (void)fprintf(file, "\x93NUMPY%c%c%c%c", 1, 0, length % 256, length / 256);
    }
    (void)fwrite(data, 1, size, file);

    const struct csv_options options = {.real_column = isdigit(manner) ? manner - '0' : 0,
                                        .decimal_comma = manner == 'd'};
    struct array array;
    if (finish_and_read(file, &contents, &options, &array)) {
        check_round_trip(&array, npy_write);
        check_round_trip(&array, csv_write);
    } else {
        assert(strstr(failure_reason(), contents.name));
    }
    free(array.reals);
    return 0;
}
