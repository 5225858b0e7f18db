/* What `warm`, `explain` and `bench` share: a device, and a list of shapes to go through. */
#ifndef JITFFT_TOOLS_COMMAND_BATCH_H
#define JITFFT_TOOLS_COMMAND_BATCH_H

#include "tools/command/commands.h"
#include "tools/common/shapes.h"

struct batch {
    jitfft_device_options options;
    struct shape_list list;
    jitfft_device *device;
    int failed;
};

/* Parses the command line, opens the device, calls `work` and returns the exit status. `own` parses
 * the command's own options into `context`, and `device` is device_parser or target_parser. */
int batch_run(const struct argp *own, const struct argp *device, int argc, char **argv,
              void (*work)(struct batch *batch, void *context), void *context);

/* Reports the thread's latest failure as that shape's. */
void batch_fail(struct batch *batch, const struct listed_shape *shape);

#endif
