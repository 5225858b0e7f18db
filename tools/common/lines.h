/* A whole file in memory, and its lines if it is text. */
#ifndef JITFFT_TOOLS_LINES_H
#define JITFFT_TOOLS_LINES_H

#include "jitfft.h"

struct contents {
    const char *name; /* for messages */
    char *bytes;      /* followed by a NUL; the caller frees them, after a failure too */
    size_t size;
};

/* "-" is the standard input. */
bool contents_read(struct contents *contents, const char *path);

struct lines {
    char *rest;
    int64_t number; /* of the latest line, from 1 */
};

/* Fails if the contents are not text in UTF-8 or another superset of ASCII. */
bool lines_start(struct lines *lines, struct contents *contents);

/* The next line that holds anything but blanks, less those at its end. Lines end in LF, CR LF or
 * CR. It is cut out of the contents. NULL at the end. */
char *lines_next(struct lines *lines);

/* `text` without the blanks at its ends. It is cut in place. */
char *trim(char *text);

#endif
