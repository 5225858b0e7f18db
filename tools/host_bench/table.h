/* The host benchmark's results: a CSV row for each shape, and geometric means. */
#ifndef JITFFT_TOOLS_HOST_BENCH_TABLE_H
#define JITFFT_TOOLS_HOST_BENCH_TABLE_H

#include "tools/bench/trial.h"
#include "tools/host_bench/race.h"

struct row {
    const struct trial *trial;
    const char *size;
    struct times times;
};

void table_header(void);
void table_row(const struct row *row);

/* By class, by size and overall, as comments. */
void table_summary(const struct row *rows, int count);

#endif
