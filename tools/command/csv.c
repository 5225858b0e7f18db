/* CSV files with one number a line: `re,im`, or a real alone. Titles and a header may come first.
 * Whatever could be read in two ways is refused. */
#include "tools/command/array.h"
#include "tools/command/cells.h"
#include "tools/common/failure.h"
#include "tools/common/reals.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const real_names[] = {"re", "real", "i", NULL};
static const char *const imag_names[] = {"im", "imag", "imaginary", "q", NULL};

/* A line above the numbers. */
struct heading {
    int64_t line;
    int cells;
    bool damaged; /* it looks like a row of numbers, with one of them bad or missing */
    bool imaginary_alone;
    char text[64];
};

/* The first line that shows each of these. */
struct evidence {
    int64_t point, comma;
    int64_t certain_comma; /* one that cannot group thousands */
    int64_t leading_zero;  /* a second cell like 05 */
    int64_t fraction;      /* a cell that is not a plain integer, or a signed second one */
};

struct reader {
    const struct csv_options *options;
    struct array *array;
    int64_t line;
    int real_column, imag_column;
    bool columns_named;     /* by an option or a header: any others are then ignored */
    char separator;         /* zero until the first row of numbers */
    struct heading heading; /* the latest */
    bool titled;            /* a single cell stands right above the numbers */
    struct evidence seen;
};

/* ---- Above the numbers ---- */

static int find_column(const struct cells *cells, const char *const *names)
{
    for (int i = 0; i < cells->count; i++) {
        if (cell_starts_with(cells->texts[i], names)) {
            return i + 1;
        }
    }
    return 0;
}

static int count_numbers(const struct cells *cells)
{
    int count = 0;
    for (int i = 0; i < cells->count; i++) {
        count += cell_number(cells->texts[i], &(double){0});
    }
    return count;
}

static bool is_comment(const char *line)
{
    return line[0] == '#' && (line[1] == ' ' || line[1] == '#' || !line[1]);
}

static bool starts_numbers(const struct reader *reader, const struct cells *cells)
{
    return reader->columns_named ? cell_number(cell_at(cells, reader->real_column), &(double){0})
                                 : count_numbers(cells) == cells->count;
}

static void read_heading(struct reader *reader, const struct cells *cells, const char *line)
{
    bool labels = false;
    for (int i = 0; i < cells->count; i++) {
        labels |= cell_is_label(cells->texts[i]);
    }
    const bool comment = is_comment(line);
    const int real_column = find_column(cells, real_names);
    const int imag_column = find_column(cells, imag_names);
    reader->heading = (struct heading){.line = reader->line,
                                       .cells = comment ? 0 : cells->count,
                                       .damaged = !comment && (count_numbers(cells) > 0 || !labels),
                                       .imaginary_alone = cells->count == 1 && imag_column != 0};
    (void)snprintf(reader->heading.text, sizeof reader->heading.text, "%s", line);
    if (real_column && imag_column && !reader->options->real_column) {
        reader->real_column = real_column;
        reader->imag_column = imag_column;
        reader->columns_named = true;
    }
}

static bool choose_columns(struct reader *reader, const struct cells *cells)
{
    const struct heading *above = &reader->heading;
    const bool adjacent = above->line > 0 && above->line == reader->line - 1;
    if (adjacent && above->damaged) {
        reader->line = above->line;
        return FAILURE("'%s' is neither a header nor a row of numbers: mend it, or start it with "
                       "'# '",
                       above->text);
    }
    if (reader->columns_named) {
        return true;
    }
    if (adjacent && above->imaginary_alone) {
        return FAILURE("its header, '%s', names no real parts: give --columns 1 to read the "
                       "column as reals",
                       above->text);
    }
    if (cells->count > 2 || (cells->count == 2 && adjacent && above->cells == 2)) {
        return FAILURE("of its %d columns, which hold the signal? Name two of them re and im in a "
                       "header, or give their positions, as in --columns 2 or --columns 2,3",
                       cells->count);
    }
    reader->real_column = 1;
    reader->imag_column = cells->count == 2 ? 2 : 0;
    reader->titled = adjacent && above->cells == 1;
    return true;
}

/* ---- The numbers ---- */

static void note(const struct reader *reader, int64_t *first_line, bool shown)
{
    if (shown && *first_line == 0) {
        *first_line = reader->line;
    }
}

static bool read_cell(struct reader *reader, const struct cells *cells, int column, int64_t index)
{
    const char *cell = cell_at(cells, column);
    double value = 0;
    if (!cell_number(cell, &value)) {
        return *cell ? FAILURE("'%.60s' in column %d is not a number", cell, column)
                     : FAILURE("column %d is empty", column);
    }
    struct array *array = reader->array;
    array->reals = grow(array->reals, index, sizeof value);
    real_store(JITFFT_F64, array->reals, index, value);

    struct evidence *seen = &reader->seen;
    const bool has_comma = strchr(cell, ',');
    const char *unsigned_part = cell + (column == 1 ? strspn(cell, "+-") : 0);
    note(reader, &seen->point, strchr(cell, '.'));
    note(reader, &seen->comma, has_comma);
    note(reader, &seen->certain_comma, has_comma && !cell_may_group_thousands(cell));
    note(reader, &seen->leading_zero, column == 2 && cell[0] == '0' && cell[1]);
    note(reader, &seen->fraction, unsigned_part[strspn(unsigned_part, "0123456789")]);
    return true;
}

static bool read_row(struct reader *reader, const struct cells *cells)
{
    const int parts = reader->imag_column ? 2 : 1;
    if (!reader->columns_named && cells->count > parts) {
        return FAILURE("it has %d cells, but the first row has %d%s", cells->count, parts,
                       reader->separator == ',' ? "; for decimal commas, give --decimal-comma"
                                                : "");
    }
    const int64_t index = parts * reader->array->elements++;
    return read_cell(reader, cells, reader->real_column, index) &&
           (parts == 1 || read_cell(reader, cells, reader->imag_column, index + 1));
}

/* This is how pandas tells a missing number from an empty row. */
static bool lacks_its_number(const struct reader *reader, const char *line)
{
    return strcmp(line, "\"\"") == 0 && !reader->imag_column;
}

static bool read_before_numbers(struct reader *reader, char *line)
{
    const char separator = guess_separator(line, reader->options->decimal_comma);
    char whole[sizeof reader->heading.text];
    (void)snprintf(whole, sizeof whole, "%s", line + strspn(line, " "));
    struct cells cells;
    REQUIRE(cells_split(&cells, line + (is_comment(line) ? strspn(line, "# ") : 0), separator));
    if (cells.count == 0 && !lacks_its_number(reader, whole)) {
        return true;
    }
    if (cells.count == 0 || is_comment(whole) || !starts_numbers(reader, &cells)) {
        read_heading(reader, &cells, whole);
        return true;
    }
    reader->separator = separator;
    return choose_columns(reader, &cells) && read_row(reader, &cells);
}

static bool read_line(struct reader *reader, char *line)
{
    if (!reader->separator) {
        return read_before_numbers(reader, line);
    }
    if (lacks_its_number(reader, line)) {
        return FAILURE("its one cell is empty");
    }
    if (is_comment(line)) {
        return true;
    }
    struct cells cells;
    REQUIRE(cells_split(&cells, line, reader->separator));
    return cells.count == 0 || read_row(reader, &cells);
}

static bool check_decimal_marks(struct reader *reader)
{
    const struct evidence *seen = &reader->seen;
    const bool declared = reader->options->decimal_comma;
    if (seen->point && (seen->comma || declared)) {
        reader->line = seen->comma ? seen->comma : seen->point;
        return FAILURE("the numbers have both commas and points: use one decimal mark, and no "
                       "thousands separators");
    }
    if (seen->comma && !seen->certain_comma && !declared) {
        reader->line = seen->comma;
        return FAILURE("its comma may mark decimals or thousands: give --decimal-comma, or remove "
                       "the thousands separators");
    }
    const bool pairs = reader->separator == ',' && reader->imag_column && !reader->columns_named;
    if (pairs && !seen->fraction && (reader->titled || seen->leading_zero)) {
        return FAILURE("it may hold re,im or one real with a decimal comma: put the header re,im "
                       "above the numbers, or give --decimal-comma");
    }
    return true;
}

bool csv_read(struct contents *contents, const struct csv_options *options, struct array *array)
{
    *array = (struct array){.rank = 1, .precision = JITFFT_F64};
    struct reader reader = {.options = options,
                            .array = array,
                            .real_column = options->real_column,
                            .imag_column = options->imag_column,
                            .columns_named = options->real_column != 0};
    struct lines lines;
    REQUIRE(lines_start(&lines, contents));
    bool ok = true;
    for (char *line = lines_next(&lines); ok && line; line = lines_next(&lines)) {
        reader.line = lines.number;
        ok = read_line(&reader, line);
    }
    if (!ok || !check_decimal_marks(&reader)) {
        return FAILURE("%s:%" PRId64 ": %s", contents->name, reader.line, failure_reason());
    }
    array->is_complex = reader.imag_column != 0;
    array->lengths[0] = array->elements;
    if (array->elements == 0 && reader.heading.line > 0) {
        return FAILURE("%s:%" PRId64 ": '%s' is the last line, and none is re,im or one real%s",
                       contents->name, reader.heading.line, reader.heading.text,
                       reader.heading.damaged ? ". To pass over other columns, give --columns"
                                              : "");
    }
    return array->elements > 0 || FAILURE("%s holds no numbers", contents->name);
}

void csv_write(FILE *file, const struct array *array)
{
    const int digits = array->precision == JITFFT_F64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG;
    const int parts = array->is_complex ? 2 : 1;
    for (int64_t i = 0; i < array->elements * parts && !ferror(file); i++) {
        /* Adding zero turns -0 into 0. */
        (void)fprintf(file, "%.*g%c", digits, real_load(array->precision, array->reals, i) + 0.0,
                      i % parts == parts - 1 ? '\n' : ',');
    }
}
