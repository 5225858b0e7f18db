/* A string that grows in an arena. */
#ifndef JITFFT_BASE_TEXT_H
#define JITFFT_BASE_TEXT_H

#include "base/arena.h"

/* Start one as `struct text text = {.arena = arena}`. */
struct text {
    struct arena *arena;
    char *chars; /* NUL-terminated once anything was printed */
    size_t length, capacity;
};

/* Appends as printf would. The decimal point of %f, %g and %a follows the caller's locale, so real
 * numbers go through text_real(). */
__attribute__((format(printf, 2, 3))) void text_print(struct text *text, const char *format, ...);

/* Appends `value` with that many significant digits and a point, whatever the locale. */
void text_real(struct text *text, double value, int digits);

#endif
