/* The calling thread's latest error message. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[1024];

void error_set(const char *format, ...)
{
    /* Formatted aside, so that a message may quote the one it replaces. */
    char next[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(next, sizeof next, format, arguments);
    va_end(arguments);
    memcpy(message, next, sizeof message);
}

const char *jitfft_last_error(void)
{
    return message;
}
