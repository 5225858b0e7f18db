/* What `jitfft run` fuses into its transform: expressions, and the arrays and scalars they read. */
#ifndef JITFFT_TOOLS_COMMAND_FUSED_H
#define JITFFT_TOOLS_COMMAND_FUSED_H

#include "tools/command/array.h"
#include "tools/common/options.h"

enum {
    FUSED_TEXTS = 5,
};

/* As NAME=VALUE on the command line. */
struct binding {
    const char *name, *value;
};

struct bindings {
    struct binding at[JITFFT_MAX_NAMED];
    int count;
};

/* Start one as zeros. */
struct fused {
    const char *texts[FUSED_TEXTS];
    struct bindings array_bindings, scalar_bindings;
    const char *tallies_path;

    /* In the description's order. */
    struct array arrays[JITFFT_MAX_NAMED];
    double scalars[JITFFT_MAX_NAMED];
    void *buffers[JITFFT_MAX_NAMED], *tallies;
};

/* A child for an argp parser. Its input is a struct fused. */
extern const struct argp fused_parser;

/* Whether a load or a store is given, which might not need an input. */
static inline bool fused_has_text(const struct fused *fused)
{
    return fused->texts[0] || fused->texts[1];
}

/* Reads the arrays, none of which may be the output, and adds everything to the description. */
bool fused_describe(struct fused *fused, const char *output_path, jitfft_desc *desc);

/* Puts the arrays on the device, and adds everything to the arguments. */
bool fused_upload(struct fused *fused, jitfft_device *device, const jitfft_desc *complete,
                  jitfft_args *args);

/* Writes the tallies of a run, if it has any. */
bool fused_finish(const struct fused *fused, jitfft_device *device, const jitfft_desc *complete);

void fused_free(struct fused *fused, jitfft_device *device);

#endif
