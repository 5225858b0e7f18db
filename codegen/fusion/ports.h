/* A fused plan's ports become kernel IR. */
#ifndef JITFFT_CODEGEN_FUSION_PORTS_H
#define JITFFT_CODEGEN_FUSION_PORTS_H

#include "codegen/indices.h"

void apply_port(struct item *item, const struct step *step);

/* Opens two regions, in which the block stands in for one block after another. */
void open_laps(struct generator *g, const struct kernel *kernel);
void close_laps(struct generator *g, const struct kernel *kernel);

#endif
