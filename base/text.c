/* A string that grows in an arena. */
#include "base/text.h"

#include <langinfo.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void text_print(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int added = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (added < 0) {
        return;
    }

    const size_t needed = text->length + (size_t)added + 1;
    if (needed > text->capacity) {
        char *chars = NEW_ARRAY(text->arena, char, 2 * needed);
        if (text->chars) {
            memcpy(chars, text->chars, text->length);
        }
        text->chars = chars;
        text->capacity = 2 * needed;
    }
    va_start(arguments, format);
    (void)vsnprintf(text->chars + text->length, (size_t)added + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)added;
}

void text_real(struct text *text, double value, int digits)
{
    char number[64];
    (void)snprintf(number, sizeof number, "%.*g", digits, value);
    const char *separator = nl_langinfo(RADIXCHAR);
    const char *point = strstr(number, separator);
    if (point) {
        text_print(text, "%.*s.%s", (int)(point - number), number, point + strlen(separator));
    } else {
        text_print(text, "%s", number);
    }
}
