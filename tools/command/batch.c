/* What `warm`, `explain` and `bench` share: a device, and a list of shapes to go through. */
#include "tools/command/batch.h"

#include <stdlib.h>

struct inputs {
    void *own;
    struct batch *batch;
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature.
static error_t hand_out_inputs(int key, char *value, struct argp_state *state)
{
    (void)value;
    if (key != ARGP_KEY_INIT) {
        return ARGP_ERR_UNKNOWN;
    }
    const struct inputs *inputs = state->input;
    state->child_inputs[0] = inputs->own;
    state->child_inputs[1] = &inputs->batch->list;
    state->child_inputs[2] = &inputs->batch->options;
    return 0;
}

int batch_run(const struct argp *own, const struct argp *device, int argc, char **argv,
              void (*work)(struct batch *batch, void *context), void *context)
{
    struct batch batch = {0};
    const struct argp_child children[] = {
        {.argp = own}, {.argp = &shapes_parser}, {.argp = device}, {0}};
    options_parse(&(struct argp){.parser = hand_out_inputs, .children = children}, argc, argv,
                  &(struct inputs){context, &batch});

    bool ok = succeeded(jitfft_device_open_with(&batch.options, &batch.device));
    if (ok) {
        work(&batch, context);
        const int failed = batch.failed + batch.list.refused;
        ok = failed == 0;
        failure_set("%d of %d failed", failed, batch.list.count + batch.list.refused);
    }
    const bool said_all = batch.device && batch.list.count + batch.list.refused == 1;
    jitfft_device_close(batch.device);
    shapes_free(&batch.list);
    return !ok && said_all ? EXIT_FAILURE : exit_status(ok);
}

void batch_fail(struct batch *batch, const struct listed_shape *shape)
{
    failure_set("%s%s: %s", shape->origin, shape->text, failure_reason());
    failure_print();
    batch->failed++;
}
