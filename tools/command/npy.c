/* NumPy's .npy format: a header that is a Python dictionary, then the numbers. */
#include "base/integers.h"
#include "tools/command/array.h"
#include "tools/common/failure.h"
#include "tools/common/reals.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";

enum {
    MAGIC_BYTES = sizeof magic - 1,
    VERSION_BYTES = 2,
    MAX_HEADER_BYTES = 1 << 16,
    DATA_ALIGNMENT = 64,
};

static const char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

struct stored {
    char kind; /* NumPy's letter */
    int size;  /* of one real */
    bool big_endian;
    bool column_major;
    const unsigned char *data;
    size_t bytes;
};

bool is_npy(const struct contents *contents)
{
    /* A file that ends within the magic string is a damaged one, not CSV. */
    const size_t size = contents->size < MAGIC_BYTES ? contents->size : MAGIC_BYTES;
    return size > 0 && memcmp(contents->bytes, magic, size) == 0;
}

static uint64_t unsigned_at(const unsigned char *bytes, int size, bool big_endian)
{
    uint64_t value = 0;
    for (int i = 0; i < size; i++) {
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    }
    return value;
}

/* ---- The header ---- */

/* The text of that key's value, or "" if it has none. */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    const char *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static bool parse_type(const char *text, struct stored *stored)
{
    static const char *const types[] = {"f2", "f4", "f8", "c8", "c16", "i1", "i2",
                                        "i4", "i8", "u1", "u2", "u4",  "u8", "b1"};
    const bool quoted = *text == '\'' || *text == '"';
    const char *type = text + (quoted ? 1 + strspn(text + 1, "<>|=") : 0);
    const size_t length = strcspn(type, "'\"");
    for (int i = 0; quoted && i < COUNT_OF(types); i++) {
        if (length == strlen(types[i]) && strncmp(type, types[i], length) == 0) {
            stored->kind = *type;
            stored->size = (int)strtol(type + 1, NULL, 10) / (*type == 'c' ? 2 : 1);
            stored->big_endian = text[1] == '>' || (text[1] != '<' && native_order == '>');
            return true;
        }
    }
    return FAILURE("its dtype is %.*s, not float16 to float64, complex64, complex128, an integer "
                   "or bool",
                   (int)min64((int64_t)strcspn(text, ","), 40), text);
}

static bool parse_lengths(const char *text, struct array *array)
{
    if (*text != '(') {
        return FAILURE("its header has no shape");
    }
    array->elements = 1;
    for (const char *at = text + 1 + strspn(text + 1, " "); *at != ')'; at += strspn(at, "L, ")) {
        char *end = NULL;
        errno = 0;
        const int64_t length = strtoll(at, &end, 10);
        if (end == at || errno != 0 || length < 0 ||
            __builtin_mul_overflow(array->elements, length, &array->elements)) {
            return FAILURE("its shape is damaged or too large");
        }
        if (array->rank == MAX_ARRAY_RANK) {
            return FAILURE("it has more than %d axes", MAX_ARRAY_RANK);
        }
        array->lengths[array->rank++] = length;
        at = end;
    }
    return array->elements > 0 || FAILURE("it holds no numbers");
}

static bool parse_header(const char *header, struct stored *stored, struct array *array)
{
    const char *order = value_of(header, "fortran_order");
    stored->column_major = strncmp(order, "True", strlen("True")) == 0;
    if (!stored->column_major && strncmp(order, "False", strlen("False")) != 0) {
        return FAILURE("its header has no fortran_order");
    }
    return parse_type(value_of(header, "descr"), stored) &&
           parse_lengths(value_of(header, "shape"), array);
}

static bool read_header(const struct contents *contents, struct stored *stored, struct array *array)
{
    const unsigned char *bytes = (const unsigned char *)contents->bytes;
    const int version = contents->size > MAGIC_BYTES ? bytes[MAGIC_BYTES] : 0;
    const int count_bytes = version == 1 ? 2 : 4;
    const size_t start = MAGIC_BYTES + VERSION_BYTES + count_bytes;
    if (contents->size < start) {
        return FAILURE("its header is cut short");
    }
    if (version < 1 || version > 3) {
        return FAILURE("its format version is %d, not 1 to 3", version);
    }
    const size_t length = unsigned_at(bytes + start - count_bytes, count_bytes, false);
    if (length > MAX_HEADER_BYTES || length > contents->size - start) {
        return FAILURE("its header is cut short, or longer than %d bytes", MAX_HEADER_BYTES);
    }
    stored->data = bytes + start + length;
    stored->bytes = contents->size - start - length;
    char *header = allocate_text("%.*s", (int)length, contents->bytes + start);
    const bool ok = parse_header(header, stored, array);
    free(header);
    return ok;
}

/* ---- The numbers ---- */

static double stored_real(const struct stored *stored, int64_t index)
{
    const uint64_t bits =
        unsigned_at(stored->data + index * stored->size, stored->size, stored->big_endian);
    if (stored->kind == 'u' || stored->kind == 'b') {
        return (double)bits;
    }
    if (stored->kind == 'i') {
        const uint64_t sign = UINT64_C(1) << (8 * stored->size - 1);
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (stored->size == 2) {
        return real_load(JITFFT_F16, &(uint16_t){(uint16_t)bits}, 0);
    }
    const union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } full = {bits};
    return stored->size == 4 ? single.value : full.value;
}

static int64_t column_major_index(const struct array *array, int64_t row_major)
{
    int64_t index = 0;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        index = index * array->lengths[axis] + row_major % array->lengths[axis];
        row_major /= array->lengths[axis];
    }
    return index;
}

static bool read_numbers(const struct stored *stored, struct array *array)
{
    array->is_complex = stored->kind == 'c';
    const bool floating = array->is_complex || stored->kind == 'f';
    array->was_integer = !floating;
    array->precision = floating && stored->size <= 4 ? JITFFT_F32 : JITFFT_F64;
    const int parts = array->is_complex ? 2 : 1;
    size_t needed = 0;
    if (__builtin_mul_overflow(array->elements, parts * stored->size, &needed) ||
        needed != stored->bytes) {
        return FAILURE("it has %zu bytes of data, but its header promises %" PRId64
                       " numbers of %d bytes",
                       stored->bytes, array->elements, parts * stored->size);
    }
    array->reals = allocate(array->elements * parts, real_bytes(array->precision));
    for (int64_t i = 0; i < array->elements; i++) {
        const int64_t from = stored->column_major ? column_major_index(array, i) : i;
        for (int part = 0; part < parts; part++) {
            real_store(array->precision, array->reals, i * parts + part,
                       stored_real(stored, from * parts + part));
        }
    }
    return true;
}

bool npy_read(const struct contents *contents, struct array *array)
{
    *array = (struct array){0};
    struct stored stored = {0};
    return (read_header(contents, &stored, array) && read_numbers(&stored, array)) ||
           FAILURE("%s: %s", contents->name, failure_reason());
}

void npy_write(FILE *file, const struct array *array)
{
    const size_t size = array->integer_bytes ? (size_t)array->integer_bytes
                                             : real_bytes(array->precision) << array->is_complex;
    const int floating = array->is_complex ? 'c' : 'f';
    char header[128 + 22 * MAX_ARRAY_RANK];
    int length =
        snprintf(header, sizeof header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                 native_order, array->integer_bytes ? 'i' : floating, size);
    for (int axis = 0; axis < array->rank; axis++) {
        length += snprintf(header + length, sizeof header - length, "%" PRId64 ", ",
                           array->lengths[axis]);
    }
    length += snprintf(header + length, sizeof header - length, "), }");

    const int start = MAGIC_BYTES + VERSION_BYTES + 2;
    const int padded = (int)round_up(start + length + 1, DATA_ALIGNMENT) - start;
    (void)fprintf(file, "%s%c%c%c%c%-*s\n", magic, 1, 0, padded % 256, padded / 256, padded - 1,
                  header);
    if (!array->integer_bytes) {
        (void)fwrite(array->reals, size, array->elements, file);
    }
    for (int64_t i = 0; array->integer_bytes && i < array->elements; i++) {
        int32_t bits = 0;
        scalar_store(array->precision, size == 2 ? JITFFT_I16 : JITFFT_I32, &bits, 0,
                     real_load(array->precision, array->reals, i));
        (void)fwrite(&bits, size, 1, file);
    }
}
