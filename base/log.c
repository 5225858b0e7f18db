/* Lines on stderr, for those who asked for them. */
#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

void log_line(bool wanted, const char *format, ...)
{
    if (!wanted) {
        return;
    }
    /* Printed in one call, so that the lines of several threads do not mix. */
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "jitfft: %s\n", line);
}

double seconds_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
