/* The conformance test's main program. */
#include "conformance.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool is_jitfft;
static int checks, failures;

bool expect(bool holds, const char *format, ...)
{
    checks++;
    if (!holds) {
        failures++;
        va_list arguments;
        va_start(arguments, format);
        (void)vprintf(format, arguments);
        va_end(arguments);
        (void)putchar('\n');
        (void)fflush(stdout);
    }
    return holds;
}

bool expect_result(int result, int expected, const char *call, const char *file, int line)
{
    return expect(result == expected, "%s:%d: %s gave %d, not %d", basename(file), line, call,
                  result, expected);
}

int main(int argc, char **argv)
{
    is_jitfft = argc == 2 && strcmp(argv[1], "--jitfft") == 0;
    if (argc > 1 && !is_jitfft) {
        (void)fprintf(stderr, "usage: %s [--jitfft]\n", argv[0]);
        return EXIT_FAILURE;
    }
    if (!EXPECT_OK(cudaSetDevice(0))) {
        return EXIT_FAILURE;
    }
    check_results();
    check_transforms();
    check_own_calls();
    printf("%d checks, %d failed\n", checks, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
