/* The benchmark's results: a CSV row for each shape, and a summary. */
#ifndef JITFFT_TOOLS_BENCH_REPORT_H
#define JITFFT_TOOLS_BENCH_REPORT_H

#include "tools/bench/trial.h"

#include <stdio.h>

struct report {
    FILE *csv;
    enum figure first, last; /* the columns */
};

void report_header(const struct report *report);

/* Its context is the report. */
void report_row(void *context, const struct trial *trial);

/* These print on the standard output, and leave failed trials out of every figure. */
void report_classes(const struct report *report, const struct trials *trials);
void report_quantiles(const struct report *report, const struct trials *trials);

/* Prints the failures, and returns how many there are. */
int report_failures(const struct trials *trials);

#endif
