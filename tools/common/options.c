/* Command lines, on glibc's argp. A bad one ends the program with a message and status 2. */
#include "tools/common/options.h"

#include "tools/common/failure.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void options_parse(const struct argp *parser, int argc, char **argv, void *input)
{
    argp_err_exit_status = EXIT_USAGE;
    if (argp_parse(parser, argc, argv, ARGP_IN_ORDER, NULL, input) != 0) {
        exit(EXIT_USAGE);
    }
}

int64_t option_number(const struct argp_state *state, const char *option, const char *value,
                      int64_t least, int64_t most)
{
    char *end = NULL;
    errno = 0;
    const int64_t number = strtoll(value, &end, 10);
    if (errno != 0 || end == value || *end || number < least || number > most) {
        argp_error(state, "%s is '%s', not a whole number from %" PRId64 " to %" PRId64, option,
                   value, least, most);
    }
    return number;
}

int option_choice(const struct argp_state *state, const char *option, const char *value,
                  const char *const *names)
{
    char choices[256] = "";
    for (int i = 0; names[i]; i++) {
        if (strcasecmp(value, names[i]) == 0) {
            return i;
        }
        const size_t used = strlen(choices);
        (void)snprintf(choices + used, sizeof choices - used, "%s%s", i > 0 ? ", " : "", names[i]);
    }
    argp_error(state, "%s is '%s', not one of %s", option, value, choices);
    return 0;
}

int64_t option_amount(const struct argp_state *state, const char *option, const char *value,
                      const struct unit *units, const char *example)
{
    char *end = NULL;
    const double number = strtod(value, &end);
    for (; units->suffix; units++) {
        const double amount = number * units->size;
        if (strcasecmp(end + strspn(end, " "), units->suffix) == 0 && amount >= 1 &&
            amount < 0x1p62) {
            return (int64_t)amount;
        }
    }
    argp_error(state, "%s is '%s', not a positive amount such as %s", option, value, example);
    return 0;
}
