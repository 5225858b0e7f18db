/* `jitfft explain`: a shape's schedule and its predicted cost. */
#include "tools/command/batch.h"

#include <stdlib.h>

static const struct argp parser = {
    .doc = "Prints the schedule that the planner chooses for each shape, and its predicted cost.",
};

static bool explain(const struct batch *batch, const jitfft_desc *desc)
{
    char *text = NULL;
    REQUIRE(succeeded(jitfft_explain(batch->device, desc, &text)));
    printf("%s", text);
    free(text);
    /* Only what is compiled is dumped. */
    return !batch->options.dump_dir || succeeded(jitfft_warm(batch->device, desc));
}

static void explain_all(struct batch *batch, void *context)
{
    (void)context;
    for (int i = 0; i < batch->list.count; i++) {
        printf("%s", i > 0 ? "\n" : "");
        if (!explain(batch, &batch->list.shapes[i].desc)) {
            batch_fail(batch, &batch->list.shapes[i]);
        }
    }
}

int command_explain(int argc, char **argv)
{
    return batch_run(&parser, &target_parser, argc, argv, explain_all, NULL);
}
