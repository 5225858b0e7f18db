/* One line of a CSV file, cut into cells, and what a cell may hold. */
#ifndef JITFFT_TOOLS_COMMAND_CELLS_H
#define JITFFT_TOOLS_COMMAND_CELLS_H

#include <stdbool.h>

enum {
    MAX_CELLS = 256,
};

/* Without their quotes and outer blanks. Empty cells at the end of the line are not counted. */
struct cells {
    int count;
    const char *texts[MAX_CELLS];
};

/* The separator that `line` appears to use. A space stands for any run of blanks. */
char guess_separator(const char *line, bool decimal_comma);

/* It cuts `line` up. */
bool cells_split(struct cells *cells, char *line, char separator);

/* The cell of that column, counted from 1, or "" past the end. */
const char *cell_at(const struct cells *cells, int column);

/* Whether the whole cell is a number, with a decimal point or comma. */
bool cell_number(const char *cell, double *value);

/* Whether it is like 1,234, whose comma may mark either decimals or thousands. */
bool cell_may_group_thousands(const char *cell);

/* Whether it could be a title or a column's name, as opposed to a damaged or missing number. */
bool cell_is_label(const char *cell);

/* Whether its first word is one of `words`, which end with NULL, in any case. */
bool cell_starts_with(const char *cell, const char *const *words);

#endif
