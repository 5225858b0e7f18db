/* What `jitfft run` fuses into its transform: expressions, and the arrays and scalars they read. */
#include "tools/command/fused.h"

#include "tools/command/fit.h"
#include "tools/command/output.h"
#include "tools/common/failure.h"
#include "tools/common/reals.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_TEXT = 512,
    KEY_ARRAY = KEY_TEXT + FUSED_TEXTS,
    KEY_SCALAR = KEY_ARRAY + 1,
    KEY_TALLIES = KEY_ARRAY + 2,
};

static const struct argp_option options[] = {
    {"load", KEY_TEXT, "EXPR", .doc = "What is transformed in place of each input element x"},
    {"store", KEY_TEXT + 1, "EXPR", .doc = "What is written in place of each output element x"},
    {"product", KEY_TEXT + 2, "EXPR", .doc = "Convolve: what replaces each x of the spectrum"},
    {"tally", KEY_TEXT + 3, "EXPR", .doc = "What a convolution reduces over its spectrum"},
    {"initial", KEY_TEXT + 4, "EXPR", .doc = "What a reduction starts from"},
    {"array", KEY_ARRAY, "NAME=FILE", .doc = "An array for the expressions"},
    {"scalar", KEY_SCALAR, "NAME=NUMBER", .doc = "A real for the expressions"},
    {"tallies", KEY_TALLIES, "FILE", .doc = "A .npy or .csv file for the results of --tally"},
    {0},
};

static void add_binding(struct argp_state *state, const char *option, char *value,
                        struct bindings *bindings)
{
    const char *name = strsep(&value, "=");
    if (!value || !*name || strlen(name) >= JITFFT_MAX_NAME) {
        argp_error(state, "%s needs NAME=..., with a name of 1 to %d characters", option,
                   JITFFT_MAX_NAME - 1);
    }
    for (int i = 0; i < bindings->count; i++) {
        if (strcmp(bindings->at[i].name, name) == 0) {
            argp_error(state, "%s %s is given twice", option, name);
        }
    }
    if (bindings->count == JITFFT_MAX_NAMED) {
        argp_error(state, "%s is given more than %d times", option, JITFFT_MAX_NAMED);
    }
    bindings->at[bindings->count++] = (struct binding){name, value};
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct fused *fused = state->input;
    if (key >= KEY_TEXT && key < KEY_ARRAY) {
        fused->texts[key - KEY_TEXT] = value;
    } else if (key == KEY_ARRAY) {
        add_binding(state, "--array", value, &fused->array_bindings);
    } else if (key == KEY_SCALAR) {
        add_binding(state, "--scalar", value, &fused->scalar_bindings);
    } else if (key == KEY_TALLIES) {
        fused->tallies_path = value;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp fused_parser = {.options = options, .parser = parse_option};

/* ---- The description ---- */

static bool add_texts(const struct fused *fused, jitfft_desc *desc)
{
    char *const fields[] = {desc->load, desc->store, desc->product, desc->tally, desc->initial};
    for (int i = 0; i < FUSED_TEXTS; i++) {
        const char *text = fused->texts[i];
        if (text && fields[i][0]) {
            return FAILURE("--%s is given, and so is the shape's", options[i].name);
        }
        if (text && strlen(text) >= JITFFT_MAX_EXPRESSION) {
            return FAILURE("--%s is longer than %d characters", options[i].name,
                           JITFFT_MAX_EXPRESSION - 1);
        }
        stpcpy(strchr(fields[i], '\0'), text ? text : "");
    }
    return !desc->tally[0] == !fused->tallies_path ||
           FAILURE("a tally and --tallies FILE go together, and only one is given");
}

/* The position of the name among those of the description, to which it is added if it is new. */
static bool find_name(const char *name, char *first, size_t stride, int *which)
{
    for (*which = 0; *which < JITFFT_MAX_NAMED; ++*which) {
        char *known = first + *which * stride;
        if (!*known || strcmp(known, name) == 0) {
            stpcpy(known, name);
            return true;
        }
    }
    return FAILURE("with %s, there are more than %d arrays or scalars", name, JITFFT_MAX_NAMED);
}

static bool add_array(struct fused *fused, struct binding binding, jitfft_desc *desc)
{
    int which = 0;
    REQUIRE(find_name(binding.name, (char *)desc->arrays, sizeof *desc->arrays, &which));
    struct array *array = &fused->arrays[which];
    REQUIRE(array_load(binding.value, &(struct csv_options){0}, array));
    jitfft_named_array *named = &desc->arrays[which];
    if (named->length == 0) {
        const jitfft_type real = array->was_integer ? JITFFT_I32 : JITFFT_REAL;
        named->type = array->is_complex ? JITFFT_COMPLEX : real;
        named->length = array->elements;
    }
    return named->length == array->elements ||
           FAILURE("%s holds %" PRId64 " numbers, but the shape gives %s %" PRId64, binding.value,
                   array->elements, binding.name, named->length);
}

static bool add_scalar(struct fused *fused, struct binding binding, jitfft_desc *desc, bool *given)
{
    int which = 0;
    REQUIRE(find_name(binding.name, (char *)desc->scalars, sizeof *desc->scalars, &which));
    char *end = NULL;
    fused->scalars[which] = strtod(binding.value, &end);
    given[which] = true;
    return (end > binding.value && !*end) ||
           FAILURE("--scalar %s is '%s', which is no number", binding.name, binding.value);
}

bool fused_describe(struct fused *fused, const char *output_path, jitfft_desc *desc)
{
    REQUIRE(add_texts(fused, desc));
    for (int i = 0; i < fused->array_bindings.count; i++) {
        const struct binding binding = fused->array_bindings.at[i];
        REQUIRE(output_check(output_path, binding.value));
        REQUIRE(!fused->tallies_path || output_check(fused->tallies_path, binding.value));
        REQUIRE(add_array(fused, binding, desc));
    }
    bool given[JITFFT_MAX_NAMED] = {0};
    for (int i = 0; i < fused->scalar_bindings.count; i++) {
        REQUIRE(add_scalar(fused, fused->scalar_bindings.at[i], desc, given));
    }
    for (int which = 0; which < JITFFT_MAX_NAMED; which++) {
        if (desc->arrays[which].name[0] && !fused->arrays[which].reals) {
            return FAILURE("give the shape's array as --array %s=FILE", desc->arrays[which].name);
        }
        if (desc->scalars[which][0] && !given[which]) {
            return FAILURE("give the shape's scalar as --scalar %s=NUMBER", desc->scalars[which]);
        }
    }
    return true;
}

/* ---- The run ---- */

static bool upload_array(const struct array *array, jitfft_device *device,
                         jitfft_precision precision, const jitfft_named_array *named, void **buffer)
{
    struct transform packed;
    const jitfft_desc desc = {
        .precision = precision, .n = {named->length}, .skip = {true}, .in.type = named->type};
    REQUIRE(transform_init_fused(&packed, &desc));
    void *staged = allocate(packed.in.bytes, 1);
    const bool ok =
        (fit_input(&packed, &desc, array, staged) ||
         FAILURE("array %s: %s", named->name, failure_reason())) &&
        succeeded(jitfft_buffer_create(device, packed.in.bytes, buffer)) &&
        succeeded(jitfft_copy(device, *buffer, staged, packed.in.bytes, JITFFT_TO_DEVICE, NULL));
    free(staged);
    return ok;
}

static struct array tallies_of(const jitfft_desc *complete)
{
    return (struct array){.rank = 1,
                          .lengths = {complete->batch},
                          .elements = complete->batch,
                          .precision = complete->precision == JITFFT_F64 ? JITFFT_F64 : JITFFT_F32};
}

bool fused_upload(struct fused *fused, jitfft_device *device, const jitfft_desc *complete,
                  jitfft_args *args)
{
    for (int which = 0; which < JITFFT_MAX_NAMED; which++) {
        REQUIRE(!fused->arrays[which].reals ||
                upload_array(&fused->arrays[which], device, complete->precision,
                             &complete->arrays[which], &fused->buffers[which]));
        args->arrays[which] = fused->buffers[which];
        args->scalars[which] = fused->scalars[which];
    }
    const size_t bytes = complete->batch * real_bytes(tallies_of(complete).precision);
    REQUIRE(!fused->tallies_path ||
            succeeded(jitfft_buffer_create(device, bytes, &fused->tallies)));
    args->tallies = fused->tallies;
    return true;
}

bool fused_finish(const struct fused *fused, jitfft_device *device, const jitfft_desc *complete)
{
    if (!fused->tallies) {
        return true;
    }
    struct array tallies = tallies_of(complete);
    const size_t bytes = tallies.elements * real_bytes(tallies.precision);
    tallies.reals = allocate(bytes, 1);
    const bool ok = succeeded(jitfft_copy(device, tallies.reals, fused->tallies, bytes,
                                          JITFFT_FROM_DEVICE, NULL)) &&
                    output_write(fused->tallies_path, &tallies);
    free(tallies.reals);
    return ok;
}

void fused_free(struct fused *fused, jitfft_device *device)
{
    for (int which = 0; which < JITFFT_MAX_NAMED; which++) {
        jitfft_buffer_destroy(device, fused->buffers[which]);
        free(fused->arrays[which].reals);
    }
    jitfft_buffer_destroy(device, fused->tallies);
}
