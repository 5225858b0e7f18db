/* Any text is refused at one of its columns, or is a list of nodes that refer only to earlier ones,
 * and whose integers have bounds. */
#include "base/integers.h"
#include "planner/fusion/operations.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static const jitfft_named_array arrays[JITFFT_MAX_NAMED] = {{"w", JITFFT_REAL, 400},
                                                            {"h", JITFFT_COMPLEX, 201},
                                                            {"p", JITFFT_I32, 400},
                                                            {"q", JITFFT_I16, 9}};
static const char scalars[JITFFT_MAX_NAMED][JITFFT_MAX_NAME] = {"g"};

static void check_nodes(const struct expression *expression, size_t length)
{
    assert(expression->count <= (int)length && expression->result < expression->count);
    for (int i = 0; i < expression->count; i++) {
        const struct node *node = &expression->nodes[i];
        for (int k = 0; k < node->operand_count; k++) {
            assert(node->operands[k] >= 0 && node->operands[k] < i);
        }
        const int64_t limit = INT64_C(1) << MOST_INTEGER_BITS;
        assert(node->type != VALUE_INTEGER ||
               (-limit <= node->low && node->low <= node->high && node->high <= limit));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct scope scope = {
        .field = "load",
        .has_x = true,
        .x = VALUE_COMPLEX,
        .counts = {20, 20, [INDEX_BATCH] = INT32_MAX, [INDEX_FLAT] = 400},
        .arrays = arrays,
        .scalars = scalars,
    };
    char *text =
        strndup((const char *)data, (size_t)min64((int64_t)size, JITFFT_MAX_EXPRESSION - 1));
    struct expression expression;
    if (expression_parse(text, &scope, &expression) == JITFFT_OK) {
        check_nodes(&expression, strlen(text));
    } else {
        const char *rest = jitfft_last_error() + strlen("load \"\", column ") + strlen(text);
        const long column = strtol(rest, NULL, 10);
        assert(column >= 1 && column <= (long)strlen(text) + 1);
    }
    free(text);
    return 0;
}
