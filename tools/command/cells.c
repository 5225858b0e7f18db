/* One line of a CSV file, cut into cells, and what a cell may hold. */
#include "tools/command/cells.h"

#include "tools/common/failure.h"
#include "tools/common/lines.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NUMBER_LENGTH = 400, /* the largest double, written out in full */
};

static const char digits[] = "0123456789";

/* The first `wanted` outside quotes, or else the end of the text. */
static size_t find_unquoted(const char *text, char wanted)
{
    bool quoted = false;
    size_t at = 0;
    for (; text[at] && (quoted || text[at] != wanted); at++) {
        quoted ^= text[at] == '"';
    }
    return at;
}

char guess_separator(const char *line, bool decimal_comma)
{
    line += strspn(line, " ");
    for (const char *candidate = ";|\t, "; *candidate; candidate++) {
        const size_t at = find_unquoted(line, *candidate);
        const bool pads_comma = *candidate == '\t' && at > 0 && line[at - 1] == ',';
        if (line[at] && !pads_comma && !(*candidate == ',' && decimal_comma)) {
            return *candidate;
        }
    }
    return decimal_comma ? ';' : ',';
}

static char *unquote(char *cell)
{
    const size_t length = strlen(cell);
    if (length >= 2 && cell[0] == '"' && cell[length - 1] == '"') {
        cell[length - 1] = '\0';
        return trim(cell + 1);
    }
    return cell;
}

bool cells_split(struct cells *cells, char *line, char separator)
{
    cells->count = 0;
    for (int column = 0; *line; column++) {
        if (column == MAX_CELLS) {
            return FAILURE("it has more than %d columns: put one number on each line", MAX_CELLS);
        }
        char *cell = line + strspn(line, " ");
        char *end = cell + find_unquoted(cell, separator);
        line = end + (*end != '\0');
        *end = '\0';
        cells->texts[column] = unquote(trim(cell));
        cells->count = *cells->texts[column] ? column + 1 : cells->count;
    }
    return true;
}

const char *cell_at(const struct cells *cells, int column)
{
    return column <= cells->count ? cells->texts[column - 1] : "";
}

bool cell_number(const char *cell, double *value)
{
    char text[MAX_NUMBER_LENGTH + 1];
    const size_t length = strlen(cell);
    REQUIRE(length > 0 && length < sizeof text);
    memcpy(text, cell, length + 1);
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    char *end = NULL;
    errno = 0;
    *value = strtod(text, &end);
    return !*end && !(errno == ERANGE && isinf(*value));
}

bool cell_may_group_thousands(const char *cell)
{
    cell += strspn(cell, "+-");
    const size_t leading = strspn(cell, digits);
    const char *group = cell + leading;
    return leading >= 1 && leading <= 3 && *cell != '0' && *group == ',' &&
           strspn(group + 1, digits) == 3 && !group[4];
}

bool cell_is_label(const char *cell)
{
    static const char *const missing[] = {"n/a",   "na",   "null",  "none", "#n/a",
                                          "#div",  "#num", "#name", "#ref", "#value",
                                          "#null", "true", "false", NULL};
    double value = 0;
    bool has_letter = false;
    for (const char *at = cell; *at && !has_letter && !isdigit((unsigned char)*at); at++) {
        has_letter = isalpha((unsigned char)*at);
    }
    return has_letter && !cell_number(cell, &value) && !cell_starts_with(cell, missing);
}

bool cell_starts_with(const char *cell, const char *const *words)
{
    for (; *words; words++) {
        const size_t length = strlen(*words);
        if (strncasecmp(cell, *words, length) == 0 && !isalpha((unsigned char)cell[length])) {
            return true;
        }
    }
    return false;
}
