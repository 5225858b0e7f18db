/* Lists of shapes, from the command line and from files. */
#ifndef JITFFT_TOOLS_SHAPES_H
#define JITFFT_TOOLS_SHAPES_H

#include "jitfft.h"

enum {
    MAX_SHAPES = 100000,
};

struct listed_shape {
    jitfft_desc desc;
    char *text;
    char *origin; /* "FILE:LINE: ", or empty for an argument */
};

struct shape_list {
    struct listed_shape *shapes;
    int count;
    int refused; /* arguments, lines and files that were bad: each was reported on stderr */
    void *seen;  /* a search tree of the texts */
};

/* Adds the shapes that `pattern` stands for, less those already there. Each of its lengths and its
 * batch may be a list of numbers and ranges: 64,100..200,300..900+100,1024..65536*2. */
void shapes_add(struct shape_list *list, const char *pattern);

/* Adds a file's patterns, one a line, with # comments. "-" is the standard input. */
void shapes_read(struct shape_list *list, const char *path);

void shapes_free(struct shape_list *list);

#endif
