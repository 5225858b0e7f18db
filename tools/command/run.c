/* `jitfft run`: transforms a file. */
#include "tools/command/cells.h"
#include "tools/command/commands.h"
#include "tools/command/fit.h"
#include "tools/command/fused.h"
#include "tools/command/output.h"

#include <stdlib.h>
#include <string.h>

struct job {
    jitfft_device_options options;
    struct csv_options csv;
    struct fused fused;
    const char *shape, *input_path, *output_path;

    jitfft_desc desc;
    struct array input, output;
    struct transform transform;
    void *staged; /* the host's copy of the input's buffer, and then of the output's */
    jitfft_device *device;
    jitfft_plan *plan;
    void *in, *out;
};

enum {
    KEY_COLUMNS = 256,
    KEY_DECIMAL_COMMA,
};

static const struct argp_option options[] = {
    {"input", 'i', "FILE", .doc = "A .npy or CSV file; - is the standard input"},
    {"output", 'o', "FILE", .doc = "A .npy or .csv file (default: CSV on the standard output)"},
    {"columns", KEY_COLUMNS, "RE[,IM]",
     .doc = "The CSV columns, counted from 1, that hold the real and imaginary parts"},
    {"decimal-comma", KEY_DECIMAL_COMMA, .doc = "Commas in the CSV input are decimal marks"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct job *job = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &job->options;
        state->child_inputs[1] = &job->fused;
        break;
    case ARGP_KEY_ARG:
        if (job->shape) {
            argp_error(state, "'%s' is a second shape; files go after -i and -o", value);
        }
        job->shape = value;
        break;
    case 'i':
        job->input_path = value;
        break;
    case 'o':
        job->output_path = value;
        break;
    case KEY_COLUMNS:
        job->csv.real_column =
            (int)option_number(state, "--columns", strsep(&value, ","), 1, MAX_CELLS);
        job->csv.imag_column =
            value ? (int)option_number(state, "--columns", value, 1, MAX_CELLS) : 0;
        break;
    case KEY_DECIMAL_COMMA:
        job->csv.decimal_comma = true;
        break;
    case ARGP_KEY_END:
        if (!job->input_path &&
            !(job->shape && (fused_has_text(&job->fused) || strchr(job->shape, '{')))) {
            argp_error(state, "name the input, as -i FILE");
        }
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "[SHAPE] -i FILE [-o FILE]",
    .doc = "Transforms a file. With no shape, the transform is forward and complex, over every "
           "axis.\v"
           "A CSV file has one number a line: re,im or a real alone. A shape with no batch takes "
           "as many transforms as the file holds. `jitfft --help` describes shapes.\n\n"
           "  jitfft run -i signal.csv -o spectrum.csv\n"
           "  jitfft run r2c:f32:400:idist=160 -i audio.npy -o frames.npy\n"
           "  jitfft run c2c:f64:64x64:inverse:norm=backward -i spectra.npy -o images.npy\n"
           "  jitfft run r2c:f32:400 -i frames.npy --array w=hann.npy --load 'x * w[i]'",
    .children = (const struct argp_child[]){{.argp = &device_parser},
                                            {&fused_parser, .header = "Fused into the transform:"},
                                            {0}},
};

/* With no input file, the shape alone says how large the transform is. */
static bool stage_input(struct job *job)
{
    REQUIRE(job->input_path ? fit_transform(&job->transform, &job->desc, &job->input)
                            : transform_init_fused(&job->transform, &job->desc));
    job->staged = allocate(transform_bytes(&job->transform), 1);
    return !job->input_path || fit_input(&job->transform, &job->desc, &job->input, job->staged);
}

static bool upload(const struct job *job, void **buffer)
{
    const size_t bytes = transform_bytes(&job->transform);
    return succeeded(jitfft_buffer_create(job->device, bytes, buffer)) &&
           succeeded(jitfft_copy(job->device, *buffer, job->staged, bytes, JITFFT_TO_DEVICE, NULL));
}

static bool transform_staged(struct job *job)
{
    const struct transform *transform = &job->transform;
    /* The defaults stay unfilled, so that the log and the cache show the shape as it was typed. */
    jitfft_desc desc = job->desc;
    desc.batch = transform->desc.batch > 1 ? transform->desc.batch : desc.batch;
    REQUIRE(succeeded(jitfft_device_open_with(&job->options, &job->device)));
    REQUIRE(succeeded(jitfft_plan_create(job->device, &desc, &job->plan)));
    REQUIRE(upload(job, &job->in));
    if (!desc.inplace) {
        /* Gaps in the output are zeros. */
        memset(job->staged, 0, transform_bytes(transform));
        REQUIRE(upload(job, &job->out));
    }
    jitfft_args args = transform_args(transform, job->in, job->out);
    if (!job->input_path) {
        args.in = args.in_imag = NULL;
    }
    REQUIRE(fused_upload(&job->fused, job->device, &transform->desc, &args));
    const jitfft_status status = jitfft_execute(job->plan, &args);
    if (status == JITFFT_ERROR_INVALID && !job->input_path) {
        return FAILURE("the expressions read x, so name the input, as -i FILE");
    }
    return succeeded(status) &&
           succeeded(jitfft_copy(job->device, job->staged, args.out, transform->out.bytes,
                                 JITFFT_FROM_DEVICE, NULL));
}

static bool check_outputs(const struct job *job)
{
    const char *tallies = job->fused.tallies_path;
    REQUIRE(output_check(job->output_path, job->input_path));
    REQUIRE(!tallies || output_check(tallies, job->input_path));
    return !tallies || !outputs_are_one(tallies, job->output_path) ||
           FAILURE("the output and the tallies need two files, but both are %s", tallies);
}

static bool describe(struct job *job)
{
    return fused_describe(&job->fused, job->output_path, &job->desc) &&
           transform_init_fused(&job->transform, &job->desc);
}

static bool run(struct job *job)
{
    REQUIRE(!job->shape ||
            (succeeded(jitfft_shape_parse(job->shape, &job->desc)) && describe(job)));
    REQUIRE(check_outputs(job));
    REQUIRE(!job->input_path || array_load(job->input_path, &job->csv, &job->input));
    const bool is_described =
        job->shape || (desc_for_array(&job->input, &job->desc) && describe(job));
    if (!is_described || !stage_input(job)) {
        return FAILURE("%s: %s", job->input_path, failure_reason());
    }
    REQUIRE(transform_staged(job));
    job->output = fit_output(&job->transform, &job->desc, &job->input, job->staged);
    return output_write(job->output_path, &job->output) &&
           fused_finish(&job->fused, job->device, &job->transform.desc);
}

int command_run(int argc, char **argv)
{
    struct job job = {.output_path = "-"};
    options_parse(&parser, argc, argv, &job);
    const int status = exit_status(run(&job));
    jitfft_plan_destroy(job.plan);
    fused_free(&job.fused, job.device);
    jitfft_buffer_destroy(job.device, job.out);
    jitfft_buffer_destroy(job.device, job.in);
    jitfft_device_close(job.device);
    free(job.output.reals);
    free(job.staged);
    free(job.input.reals);
    return status;
}
