/* Lines on stderr, for those who asked for them. */
#ifndef JITFFT_BASE_LOG_H
#define JITFFT_BASE_LOG_H

#include <stdbool.h>

__attribute__((format(printf, 2, 3))) void log_line(bool wanted, const char *format, ...);

/* Seconds on a clock that never steps back. */
double seconds_now(void);

#endif
