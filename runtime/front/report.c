/* What the front end tells others: results, lines of the log, and that it was called at all. */
#include "runtime/front/arrival.h"
#include "runtime/front/front.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void report(const char *format, ...)
{
    const char *wanted = secure_getenv("JITFFT_LOG");
    if (!wanted || !*wanted || strcmp(wanted, "0") == 0) {
        return;
    }
    char line[2 * JITFFT_MAX_SHAPE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "jitfft: %s: %s\n", front_name, line);
}

mufftResult result_of(jitfft_status status, mufftResult device_failure)
{
    if (status == JITFFT_OK) {
        return MUFFT_SUCCESS;
    }
    report("%s", jitfft_last_error());
    switch (status) {
    case JITFFT_ERROR_INVALID:
        return MUFFT_INVALID_VALUE;
    case JITFFT_ERROR_UNSUPPORTED:
        return MUFFT_INVALID_SIZE;
    case JITFFT_ERROR_OUT_OF_MEMORY:
        return MUFFT_ALLOC_FAILED;
    case JITFFT_ERROR_NO_DEVICE:
    case JITFFT_ERROR_IO:
        return MUFFT_SETUP_FAILED;
    case JITFFT_ERROR_DEVICE:
        return device_failure;
    default:
        return MUFFT_INTERNAL_ERROR;
    }
}

static void mark_arrival(void)
{
    const char *path = secure_getenv(ARRIVAL_VARIABLE);
    const int file =
        path ? open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    if (file >= 0) {
        (void)!write(file, "\n", 1);
        close(file);
    }
}

void report_arrival(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, mark_arrival);
}
