/* The text form of a description: KIND:PRECISION:DIMS[:OPTION]... */
#include "base/error.h"
#include "base/integers.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define REFUSE(...) FAIL(JITFFT_ERROR_INVALID, __VA_ARGS__)

/* ---- The vocabulary, shared by both directions ---- */

/* Each list of names is indexed by its enumeration and ends with NULL. */
static const char *const kind_names[] = {"c2c", "r2c", "c2r", NULL};
static const char *const precision_names[] = {"f32", "f64", "f16", "bf16", NULL};
static const char *const norm_names[] = {"none", "backward", "forward", "ortho", NULL};

enum option_type {
    OPTION_FLAG,    /* bool */
    OPTION_NUMBER,  /* int64_t */
    OPTION_NUMBERS, /* an int64_t for each axis */
    OPTION_AXES,    /* a bool for each axis, written as the list of those that are set */
    OPTION_NORM,
};

/* In the order of printing. An option whose field is zero is not printed. */
static const struct shape_option {
    const char *name;
    enum option_type type;
    size_t offset;
} options[] = {
    {"skip", OPTION_AXES, offsetof(jitfft_desc, skip)},
    {"batch", OPTION_NUMBER, offsetof(jitfft_desc, batch)},
    {"inverse", OPTION_FLAG, offsetof(jitfft_desc, inverse)},
    {"inplace", OPTION_FLAG, offsetof(jitfft_desc, inplace)},
    {"norm", OPTION_NORM, offsetof(jitfft_desc, norm)},
    {"istride", OPTION_NUMBERS, offsetof(jitfft_desc, in.stride)},
    {"idist", OPTION_NUMBER, offsetof(jitfft_desc, in.distance)},
    {"isplit", OPTION_FLAG, offsetof(jitfft_desc, in.split)},
    {"ostride", OPTION_NUMBERS, offsetof(jitfft_desc, out.stride)},
    {"odist", OPTION_NUMBER, offsetof(jitfft_desc, out.distance)},
    {"osplit", OPTION_FLAG, offsetof(jitfft_desc, out.split)},
    {"unaligned", OPTION_FLAG, offsetof(jitfft_desc, unaligned)},
};

static int rank_of(const jitfft_desc *desc)
{
    int rank = 0;
    while (rank < JITFFT_MAX_AXES && desc->n[rank] != 0) {
        rank++;
    }
    return rank;
}

/* ---- Printing ---- */

struct line {
    char chars[JITFFT_MAX_SHAPE];
    size_t length;
};

__attribute__((format(printf, 2, 3))) static void put(struct line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line->chars + line->length, sizeof line->chars - line->length, format,
                    arguments);
    va_end(arguments);
    line->length += strlen(line->chars + line->length);
}

/* A value with no name is printed as a number, so that a bad description can be shown too. */
static void put_name(struct line *line, const char *const *names, int value)
{
    for (int i = 0; names[i]; i++) {
        if (i == value) {
            put(line, "%s", names[i]);
            return;
        }
    }
    put(line, "%d", value);
}

static void put_numbers(struct line *line, const int64_t *numbers, int count, const char *separator)
{
    for (int i = 0; i < count; i++) {
        put(line, "%s%" PRId64, i > 0 ? separator : "", numbers[i]);
    }
}

static void put_list_option(struct line *line, const char *name, const int64_t *numbers, int count)
{
    if (count > 0) {
        put(line, ":%s=", name);
        put_numbers(line, numbers, count, ",");
    }
}

static bool any_set(const int64_t *numbers, int count)
{
    bool any = false;
    for (int i = 0; i < count; i++) {
        any |= numbers[i] != 0;
    }
    return any;
}

static void put_option(struct line *line, const jitfft_desc *desc,
                       const struct shape_option *option)
{
    const void *field = (const char *)desc + option->offset;
    const int rank = rank_of(desc);
    int64_t axes[JITFFT_MAX_AXES];
    int count = 0;
    switch (option->type) {
    case OPTION_FLAG:
        if (*(const bool *)field) {
            put(line, ":%s", option->name);
        }
        break;
    case OPTION_NUMBER:
        put_list_option(line, option->name, field, any_set(field, 1) ? 1 : 0);
        break;
    case OPTION_NUMBERS:
        put_list_option(line, option->name, field, any_set(field, rank) ? rank : 0);
        break;
    case OPTION_AXES:
        for (int axis = 0; axis < rank; axis++) {
            if (((const bool *)field)[axis]) {
                axes[count++] = axis;
            }
        }
        put_list_option(line, option->name, axes, count);
        break;
    case OPTION_NORM:
        if (desc->norm != JITFFT_NORM_NONE) {
            put(line, ":%s=", option->name);
            put_name(line, norm_names, (int)desc->norm);
        }
        break;
    }
}

jitfft_status jitfft_shape_print(const jitfft_desc *desc, char *shape, size_t size)
{
    if (!desc || !shape) {
        return REFUSE("%s is NULL", desc ? "shape" : "desc");
    }
    struct line line = {0};
    put_name(&line, kind_names, (int)desc->kind);
    put(&line, ":");
    put_name(&line, precision_names, (int)desc->precision);
    put(&line, ":");
    put_numbers(&line, desc->n, (int)max64(rank_of(desc), 1), "x");
    for (int i = 0; i < COUNT_OF(options); i++) {
        put_option(&line, desc, &options[i]);
    }

    if (line.length >= size) {
        return REFUSE("size is %zu, but %s needs %zu bytes", size, line.chars, line.length + 1);
    }
    memcpy(shape, line.chars, line.length + 1);
    return JITFFT_OK;
}

/* ---- Parsing ---- */

/* The text before the next separator, without its blanks. NULL once `*rest` is used up. */
static char *next_field(char **rest, const char *separators)
{
    static const char blanks[] = " \t\r\n";
    char *field = strsep(rest, separators);
    if (!field) {
        return NULL;
    }
    field += strspn(field, blanks);
    size_t length = strlen(field);
    while (length > 0 && strchr(blanks, field[length - 1])) {
        length--;
    }
    field[length] = '\0';
    return field;
}

static jitfft_status parse_name(const char *what, const char *text, const char *const *names,
                                int *value)
{
    struct line choices = {0};
    for (int i = 0; names[i]; i++) {
        if (strcmp(text, names[i]) == 0) {
            *value = i;
            return JITFFT_OK;
        }
        put(&choices, "%s%s", i > 0 ? ", " : "", names[i]);
    }
    return REFUSE("%s '%s' is not one of %s", what, text, choices.chars);
}

static jitfft_status parse_number(const char *what, const char *text, int64_t least, int64_t *value)
{
    if (!*text || text[strspn(text, "0123456789")]) {
        return REFUSE("%s '%s' is not a whole number of at least %" PRId64, what, text, least);
    }
    *value = 0;
    for (const char *digit = text; *digit; digit++) {
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *digit - '0', value)) {
            return REFUSE("%s '%s' does not fit in 63 bits", what, text);
        }
    }
    if (*value < least) {
        return REFUSE("%s '%s' must be at least %" PRId64, what, text, least);
    }
    return JITFFT_OK;
}

static jitfft_status parse_numbers(const char *what, char *text, const char *separator,
                                   int64_t *numbers, int *count)
{
    *count = 0;
    for (const char *item = next_field(&text, separator); item;
         item = next_field(&text, separator)) {
        if (*count == JITFFT_MAX_AXES) {
            return REFUSE("%s is given for more than %d axes", what, JITFFT_MAX_AXES);
        }
        TRY(parse_number(what, item, 1, &numbers[(*count)++]));
    }
    return JITFFT_OK;
}

static jitfft_status parse_axes(const char *what, char *text, int rank, bool *chosen)
{
    for (const char *item = next_field(&text, ","); item; item = next_field(&text, ",")) {
        int64_t axis = 0;
        TRY(parse_number(what, item, 0, &axis));
        if (axis >= rank) {
            return REFUSE("%s names axis %" PRId64 ", but the axes are 0 to %d", what, axis,
                          rank - 1);
        }
        chosen[axis] = true;
    }
    return JITFFT_OK;
}

/* `text` is what follows the equals sign, or NULL without one. */
static jitfft_status parse_value(const struct shape_option *option, char *text, jitfft_desc *desc)
{
    if (option->type == OPTION_FLAG && text) {
        return REFUSE("%s takes no value, but has '%s'", option->name, text);
    }
    if (option->type != OPTION_FLAG && !text) {
        return REFUSE("%s needs a value, as %s=...", option->name, option->name);
    }

    void *field = (char *)desc + option->offset;
    int number = 0;
    switch (option->type) {
    case OPTION_FLAG:
        *(bool *)field = true;
        break;
    case OPTION_NUMBER:
        return parse_number(option->name, text, 1, field);
    case OPTION_NUMBERS:
        TRY(parse_numbers(option->name, text, ",", field, &number));
        if (number != rank_of(desc)) {
            return REFUSE("%s needs %d values, one for each axis, but has %d", option->name,
                          rank_of(desc), number);
        }
        break;
    case OPTION_AXES:
        return parse_axes(option->name, text, rank_of(desc), field);
    case OPTION_NORM:
        TRY(parse_name(option->name, text, norm_names, &number));
        desc->norm = (jitfft_norm)number;
        break;
    }
    return JITFFT_OK;
}

static jitfft_status parse_options(char *rest, jitfft_desc *desc)
{
    const char *names[COUNT_OF(options) + 1] = {0};
    for (int i = 0; i < COUNT_OF(options); i++) {
        names[i] = options[i].name;
    }

    bool seen[COUNT_OF(options)] = {0};
    for (char *field = next_field(&rest, ":"); field; field = next_field(&rest, ":")) {
        int index = 0;
        TRY(parse_name("option", next_field(&field, "="), names, &index));
        if (seen[index]) {
            return REFUSE("%s is given twice", names[index]);
        }
        seen[index] = true;
        TRY(parse_value(&options[index], next_field(&field, ""), desc));
    }
    return JITFFT_OK;
}

static jitfft_status parse_shape(char *rest, jitfft_desc *desc)
{
    const char *kind = next_field(&rest, ":");
    const char *precision = next_field(&rest, ":");
    char *lengths = next_field(&rest, ":");
    if (!kind || !precision || !lengths) {
        return REFUSE("expected KIND:PRECISION:DIMS[:OPTION]..., such as c2c:f32:1024:batch=8");
    }

    int number = 0;
    TRY(parse_name("kind", kind, kind_names, &number));
    desc->kind = (jitfft_kind)number;
    TRY(parse_name("precision", precision, precision_names, &number));
    desc->precision = (jitfft_precision)number;
    TRY(parse_numbers("length", lengths, "x", desc->n, &number));
    return parse_options(rest, desc);
}

jitfft_status jitfft_shape_parse(const char *shape, jitfft_desc *desc)
{
    if (!shape || !desc) {
        return REFUSE("%s is NULL", shape ? "desc" : "shape");
    }
    char lower[JITFFT_MAX_SHAPE];
    const size_t length = strnlen(shape, sizeof lower);
    if (length == sizeof lower) {
        return REFUSE("shape '%.40s...' is longer than %zu characters", shape, sizeof lower - 1);
    }
    /* Not tolower(), whose answer for 'I' depends on the caller's locale. */
    for (size_t i = 0; i <= length; i++) {
        lower[i] = (char)(shape[i] >= 'A' && shape[i] <= 'Z' ? shape[i] - 'A' + 'a' : shape[i]);
    }

    jitfft_desc parsed = {0};
    if (parse_shape(lower, &parsed) != JITFFT_OK) {
        return REFUSE("shape '%s': %s", shape, jitfft_last_error());
    }
    *desc = parsed;
    return JITFFT_OK;
}
