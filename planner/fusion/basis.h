/* The ports of DCTs and DSTs. */
#ifndef JITFFT_PLANNER_FUSION_BASIS_H
#define JITFFT_PLANNER_FUSION_BASIS_H

#include "planner/fusion/ports.h"

/* Sets the elements and the rotation of the port. `indices` are the point's. */
void add_basis(const struct fuser *f, const struct place *p, const struct map *const *indices,
               const struct map *present, struct port *port);

/* Type III stores times m and n-1-m side by side. Whether the stage at the tile's time side gives
 * their butterflies to neighbouring threads, so that those fill whole sectors together. */
bool tile_pairs_lanes(const struct problem *problem, const struct tile *tile);

/* The butterfly that such a stage does in place of that one. */
const struct map *paired_item(struct maps *m, const struct tile *tile, const struct map *item);

#endif
