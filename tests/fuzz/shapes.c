/* Any text is refused with a reason, or is a shape that prints and parses back, and whose
 * description is then refused or reduced to a problem without overflow. */
#include "planner/problem.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static void check_round_trip(const jitfft_desc *desc)
{
    char first[JITFFT_MAX_SHAPE];
    char second[JITFFT_MAX_SHAPE];
    jitfft_desc parsed;
    assert(jitfft_shape_print(desc, first, sizeof first) == JITFFT_OK);
    assert(jitfft_shape_parse(first, &parsed) == JITFFT_OK);
    assert(jitfft_shape_print(&parsed, second, sizeof second) == JITFFT_OK);
    assert(strcmp(first, second) == 0);
}

static void check_description(const jitfft_desc *desc)
{
    jitfft_desc complete;
    if (desc_complete(desc, &complete) != JITFFT_OK) {
        return;
    }
    check_round_trip(&complete);
    size_t in_bytes = 0;
    size_t out_bytes = 0;
    desc_extents(&complete, &in_bytes, &out_bytes);
    assert(in_bytes > 0 && in_bytes <= INT64_MAX && out_bytes > 0 && out_bytes <= INT64_MAX);

    struct problem problem;
    int64_t batch = 0;
    assert(problem_from_desc(desc, &problem, &batch) != JITFFT_OK || batch > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    jitfft_desc desc;
    if (jitfft_shape_parse(text, &desc) == JITFFT_OK) {
        check_round_trip(&desc);
        check_description(&desc);
    } else {
        assert(strstr(jitfft_last_error(), "shape"));
    }
    free(text);
    return 0;
}
