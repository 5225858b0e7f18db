/* A whole file in memory, and its lines if it is text. */
#include "tools/common/lines.h"

#include "tools/common/failure.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    BLOCK_BYTES = 1 << 16,
};

bool contents_read(struct contents *contents, const char *path)
{
    const bool standard = strcmp(path, "-") == 0;
    *contents = (struct contents){.name = standard ? "standard input" : path};
    FILE *file = standard ? stdin : fopen(path, "rb");
    if (!file) {
        return FAILURE("cannot read %s: %s", path, strerror(errno));
    }
    size_t count = BLOCK_BYTES;
    while (count == BLOCK_BYTES) {
        contents->bytes = grow(contents->bytes, contents->size / BLOCK_BYTES, BLOCK_BYTES);
        count = fread(contents->bytes + contents->size, 1, BLOCK_BYTES, file);
        contents->size += count;
    }
    contents->bytes[contents->size] = '\0';
    const bool ok = !ferror(file) || FAILURE("cannot read %s: %s", contents->name, strerror(errno));
    if (!standard) {
        (void)fclose(file);
    }
    return ok;
}

bool lines_start(struct lines *lines, struct contents *contents)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const size_t mark_size = sizeof byte_order_mark - 1;
    if (strlen(contents->bytes) != contents->size) {
        return FAILURE("%s holds NUL bytes, as binary files and UTF-16 text do: save it as UTF-8",
                       contents->name);
    }
    const bool marked = strncmp(contents->bytes, byte_order_mark, mark_size) == 0;
    *lines = (struct lines){.rest = contents->bytes + (marked ? mark_size : 0)};
    return true;
}

char *lines_next(struct lines *lines)
{
    while (*lines->rest) {
        char *line = lines->rest;
        char *end = line + strcspn(line, "\r\n");
        lines->rest = end + (strncmp(end, "\r\n", 2) == 0) + (*end != '\0');
        lines->number++;
        *end = '\0';
        if (*trim(line)) {
            return line;
        }
    }
    return NULL;
}

char *trim(char *text)
{
    static const char blanks[] = " \t";
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1])) {
        length--;
    }
    text[length] = '\0';
    return text;
}
