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
static const char *const kind_names[] = {"c2c", "r2c", "c2r", "r2r", NULL};
static const char *const precision_names[] = {"f32", "f64", "f16", "bf16", NULL};
static const char *const norm_names[] = {"none", "backward", "forward", "ortho", NULL};
static const char *const type_names[] = {"usual", "real", "complex", "i16",
                                         "i32",   "ci16", "ci32",    NULL};
static const char *const basis_names[] = {"fourier", "dct1", "dct2", "dct3", "dct4",
                                          "dst1",    "dst2", "dst3", "dst4", NULL};
static const char *const reduction_names[] = {"none", "sum", "min", "max", NULL};

#define BLANKS " \t\r\n"

enum option_type {
    OPTION_FLAG,    /* bool */
    OPTION_NUMBER,  /* int64_t */
    OPTION_NUMBERS, /* an int64_t for each axis */
    OPTION_OFFSETS, /* likewise, but each may be 0 */
    OPTION_AXES,    /* a bool for each axis, written as the list of those that are set */
    OPTION_NAME,    /* an enumeration */
    OPTION_BASES,   /* one for each axis, or one for all that are transformed */
    /* These stand in braces, within which colons and letter case are kept. */
    OPTION_TEXT,
    OPTION_ARRAYS,
    OPTION_SCALARS,
};

#define FIELD(name) .offset = offsetof(jitfft_desc, name)

/* In the order of printing. An option whose field is zero is not printed. */
static const struct shape_option {
    const char *name;
    enum option_type type;
    size_t offset;
    const char *const *names;
} options[] = {
    {"skip", OPTION_AXES, FIELD(skip)},
    {"basis", OPTION_BASES, FIELD(basis)},
    {"batch", OPTION_NUMBER, FIELD(batch)},
    {"inverse", OPTION_FLAG, FIELD(inverse)},
    {"inplace", OPTION_FLAG, FIELD(inplace)},
    {"norm", OPTION_NAME, FIELD(norm), norm_names},
    {"istride", OPTION_NUMBERS, FIELD(in.stride)},
    {"idist", OPTION_NUMBER, FIELD(in.distance)},
    {"isplit", OPTION_FLAG, FIELD(in.split)},
    {"itype", OPTION_NAME, FIELD(in.type), type_names},
    {"istart", OPTION_OFFSETS, FIELD(in.start)},
    {"ilength", OPTION_OFFSETS, FIELD(in.length)},
    {"ostride", OPTION_NUMBERS, FIELD(out.stride)},
    {"odist", OPTION_NUMBER, FIELD(out.distance)},
    {"osplit", OPTION_FLAG, FIELD(out.split)},
    {"otype", OPTION_NAME, FIELD(out.type), type_names},
    {"ostart", OPTION_OFFSETS, FIELD(out.start)},
    {"olength", OPTION_OFFSETS, FIELD(out.length)},
    {"unaligned", OPTION_FLAG, FIELD(unaligned)},
    {"load", OPTION_TEXT, FIELD(load)},
    {"product", OPTION_TEXT, FIELD(product)},
    {"store", OPTION_TEXT, FIELD(store)},
    {"tally", OPTION_TEXT, FIELD(tally)},
    {"reduce", OPTION_NAME, FIELD(reduce), reduction_names},
    {"overbatch", OPTION_FLAG, FIELD(over_batch)},
    {"initial", OPTION_TEXT, FIELD(initial)},
    {"arrays", OPTION_ARRAYS, FIELD(arrays)},
    {"scalars", OPTION_SCALARS, FIELD(scalars)},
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

static void put_bases(struct line *line, const jitfft_desc *desc)
{
    bool any = false;
    for (int axis = 0; axis < rank_of(desc); axis++) {
        any |= desc->basis[axis] != JITFFT_FOURIER;
    }
    for (int axis = 0; any && axis < rank_of(desc); axis++) {
        put(line, "%s", axis > 0 ? "," : ":basis=");
        put_name(line, basis_names, (int)desc->basis[axis]);
    }
}

/* On one line, as lists of shapes need it. */
static void put_text(struct line *line, const char *name, const char *text)
{
    const size_t start = line->length;
    put(line, ":%s={%.*s}", name, JITFFT_MAX_EXPRESSION, text);
    for (char *at = strpbrk(line->chars + start, BLANKS); at; at = strpbrk(at + 1, BLANKS)) {
        *at = ' ';
    }
}

static void put_named(struct line *line, const jitfft_desc *desc, const struct shape_option *option)
{
    const bool of_arrays = option->type == OPTION_ARRAYS;
    int count = 0;
    for (; count < JITFFT_MAX_NAMED; count++) {
        const jitfft_named_array *array = &desc->arrays[count];
        const char *name = of_arrays ? array->name : desc->scalars[count];
        if (!name[0]) {
            break;
        }
        put(line, count > 0 ? ", " : ":%s={", option->name);
        if (of_arrays) {
            put_name(line, type_names, (int)(array->type ? array->type : JITFFT_REAL));
            put(line, " %.*s[%" PRId64 "]", JITFFT_MAX_NAME, name, array->length);
        } else {
            put(line, "%.*s", JITFFT_MAX_NAME, name);
        }
    }
    put(line, "%s", count > 0 ? "}" : "");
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
    case OPTION_OFFSETS:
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
    case OPTION_NAME:
        if (*(const int *)field) {
            put(line, ":%s=", option->name);
            put_name(line, option->names, *(const int *)field);
        }
        break;
    case OPTION_BASES:
        put_bases(line, desc);
        break;
    case OPTION_TEXT:
        if (*(const char *)field) {
            put_text(line, option->name, field);
        }
        break;
    case OPTION_ARRAYS:
    case OPTION_SCALARS:
        put_named(line, desc, option);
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
        return REFUSE("size is %zu, but %.200s needs %zu bytes", size, line.chars, line.length + 1);
    }
    memcpy(shape, line.chars, line.length + 1);
    return JITFFT_OK;
}

/* ---- Parsing ---- */

/* The text before the next separator, without its blanks. NULL once `*rest` is used up. */
static char *next_field(char **rest, const char *separators)
{
    char *field = strsep(rest, separators);
    if (!field) {
        return NULL;
    }
    field += strspn(field, BLANKS);
    size_t length = strlen(field);
    while (length > 0 && strchr(BLANKS, field[length - 1])) {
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
    return REFUSE("%s '%.100s' is not one of %s", what, text, choices.chars);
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
                                   int64_t least, int64_t *numbers, int *count)
{
    *count = 0;
    for (const char *item = next_field(&text, separator); item;
         item = next_field(&text, separator)) {
        if (*count == JITFFT_MAX_AXES) {
            return REFUSE("%s is given for more than %d axes", what, JITFFT_MAX_AXES);
        }
        TRY(parse_number(what, item, least, &numbers[(*count)++]));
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

static jitfft_status parse_bases(char *text, jitfft_desc *desc)
{
    int count = 0;
    for (const char *item = next_field(&text, ","); item; item = next_field(&text, ",")) {
        int basis = 0;
        TRY(parse_name("basis", item, basis_names, &basis));
        desc->basis[count++ % JITFFT_MAX_AXES] = (jitfft_basis)basis;
    }
    if (count != 1 && count != rank_of(desc)) {
        return REFUSE("basis needs one value, or one for each of %d axes, but has %d",
                      rank_of(desc), count);
    }
    for (int axis = rank_of(desc) - 1; count < rank_of(desc) && axis >= 0; axis--) {
        desc->basis[axis] = desc->skip[axis] ? JITFFT_FOURIER : desc->basis[0];
    }
    return JITFFT_OK;
}

static jitfft_status copy_text(const char *what, const char *text, char *field, size_t size)
{
    if (strlen(text) >= size) {
        return REFUSE("%s '%.20s...' is longer than %zu characters", what, text, size - 1);
    }
    stpcpy(field, text);
    return JITFFT_OK;
}

/* Like "complex h[513]". */
static jitfft_status parse_array(char *text, jitfft_named_array *array)
{
    const char *type = next_field(&text, BLANKS);
    const char *name = next_field(&text, "[");
    const char *length = next_field(&text, "]");
    if (!text || *text || !*name) {
        return REFUSE("arrays needs a type, a name and a length for each, as in {real w[400]}");
    }
    int number = 0;
    TRY(parse_name("type", type, type_names, &number));
    array->type = (jitfft_type)number;
    TRY(parse_number("length", length, 1, &array->length));
    return copy_text("name", name, array->name, sizeof array->name);
}

static jitfft_status parse_braced(const struct shape_option *option, char *text, jitfft_desc *desc)
{
    const size_t inner = strcspn(text + (*text == '{'), "{}");
    if (*text != '{' || strcmp(text + 1 + inner, "}") != 0) {
        return REFUSE("%s needs its value in one pair of braces, as %s={...}", option->name,
                      option->name);
    }
    text++ [1 + inner] = '\0';
    if (option->type == OPTION_TEXT) {
        return copy_text(option->name, text, (char *)desc + option->offset, JITFFT_MAX_EXPRESSION);
    }
    for (int count = 0; text; count++) {
        char *item = next_field(&text, ",");
        if (count == JITFFT_MAX_NAMED || !*item) {
            return REFUSE("%s needs from 1 to %d names", option->name, JITFFT_MAX_NAMED);
        }
        TRY(option->type == OPTION_ARRAYS
                ? parse_array(item, &desc->arrays[count])
                : copy_text("name", item, desc->scalars[count], JITFFT_MAX_NAME));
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
    case OPTION_OFFSETS:
        TRY(parse_numbers(option->name, text, ",", option->type == OPTION_NUMBERS, field, &number));
        if (number != rank_of(desc)) {
            return REFUSE("%s needs %d values, one for each axis, but has %d", option->name,
                          rank_of(desc), number);
        }
        break;
    case OPTION_AXES:
        return parse_axes(option->name, text, rank_of(desc), field);
    case OPTION_NAME:
        return parse_name(option->name, text, option->names, field);
    case OPTION_BASES:
        return parse_bases(text, desc);
    default:
        return parse_braced(option, text, desc);
    }
    return JITFFT_OK;
}

/* next_field() for the colons that stand outside braces. */
static char *next_option(char **rest)
{
    char *field = *rest;
    if (!field) {
        return NULL;
    }
    char *end = field + strcspn(field, ":{");
    end += *end == '{' ? strcspn(end, "}") : 0;
    end += strcspn(end, ":");
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return next_field(&field, "");
}

static jitfft_status parse_options(char *rest, jitfft_desc *desc)
{
    const char *names[COUNT_OF(options) + 1] = {0};
    for (int i = 0; i < COUNT_OF(options); i++) {
        names[i] = options[i].name;
    }

    bool seen[COUNT_OF(options)] = {0};
    char *values[COUNT_OF(options)] = {0};
    for (char *field = next_option(&rest); field; field = next_option(&rest)) {
        int index = 0;
        TRY(parse_name("option", next_field(&field, "="), names, &index));
        if (seen[index]) {
            return REFUSE("%s is given twice", names[index]);
        }
        seen[index] = true;
        values[index] = next_field(&field, "");
    }
    for (int i = 0; i < COUNT_OF(options); i++) { /* in this order, as basis depends on skip */
        TRY(seen[i] ? parse_value(&options[i], values[i], desc) : JITFFT_OK);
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
    TRY(parse_numbers("length", lengths, "x", 1, desc->n, &number));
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
    bool is_braced = false;
    for (size_t i = 0; i <= length; i++) {
        is_braced = shape[i] == '{' || (is_braced && shape[i] != '}');
        lower[i] = (char)(!is_braced && shape[i] >= 'A' && shape[i] <= 'Z' ? shape[i] - 'A' + 'a'
                                                                           : shape[i]);
    }

    jitfft_desc parsed = {0};
    if (parse_shape(lower, &parsed) != JITFFT_OK) {
        return REFUSE("shape '%.400s': %s", shape, jitfft_last_error());
    }
    *desc = parsed;
    return JITFFT_OK;
}
