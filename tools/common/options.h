/* Command lines, on glibc's argp. A bad one ends the program with a message and status 2. */
#ifndef JITFFT_TOOLS_OPTIONS_H
#define JITFFT_TOOLS_OPTIONS_H

#include <argp.h>
#include <stdint.h>

void options_parse(const struct argp *parser, int argc, char **argv, void *input);

int64_t option_number(const struct argp_state *state, const char *option, const char *value,
                      int64_t least, int64_t most);

/* The position of `value` among `names`, which end with NULL. */
int option_choice(const struct argp_state *state, const char *option, const char *value,
                  const char *const *names);

struct unit {
    const char *suffix; /* NULL ends a list */
    double size;
};

/* A positive number with a unit after it, such as `example`, times the size of that unit. */
int64_t option_amount(const struct argp_state *state, const char *option, const char *value,
                      const struct unit *units, const char *example);

#endif
