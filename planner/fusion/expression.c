/* Parses an expression by recursive descent, typing each node as it is made. */
#include "planner/fusion/expression.h"

#include "base/error.h"
#include "base/integers.h"
#include "planner/fusion/operations.h"

#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define BLANKS " \t\r\n"

struct word {
    const char *start;
    int length;
};

struct definition {
    struct word name;
    int node;
};

struct parser {
    const char *text;
    const char *at; /* never at a blank */
    const struct scope *scope;
    struct expression *expression;
    int depth;
    struct definition definitions[JITFFT_MAX_EXPRESSION / 4]; /* the shortest is like "a=1;" */
    int definition_count;
};

static jitfft_status parse_choice(struct parser *p, int *node);

/* ---- Characters ---- */

__attribute__((format(printf, 3, 4))) static void complain(const struct parser *p, const char *at,
                                                           const char *format, ...)
{
    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    error_set("%s \"%s\", column %d: %s", p->scope->field, p->text, (int)(at - p->text) + 1,
              reason);
}

#define REFUSE(p, at, ...) (complain(p, at, __VA_ARGS__), JITFFT_ERROR_INVALID)

static struct word word_at(const char *at)
{
    return (struct word){at, strspn(at, DIGITS) ? 0 : (int)strspn(at, WORD)};
}

static bool word_is(struct word word, const char *name)
{
    return strncmp(word.start, name, word.length) == 0 && !name[word.length];
}

static jitfft_status unexpected(const struct parser *p, const char *wanted)
{
    if (!*p->at) {
        return REFUSE(p, p->at, "expected %s, but the text ends", wanted);
    }
    if (*p->at < ' ' || *p->at > '~') {
        return REFUSE(p, p->at, "expected %s, not the byte 0x%02x", wanted, (unsigned char)*p->at);
    }
    return REFUSE(p, p->at, "expected %s, not '%.*s'", wanted,
                  (int)max64((int64_t)strspn(p->at, WORD), 1), p->at);
}

static void advance(struct parser *p, size_t length)
{
    p->at += length + strspn(p->at + length, BLANKS);
}

static bool take(struct parser *p, const char *token)
{
    const bool is_there = strncmp(p->at, token, strlen(token)) == 0;
    advance(p, is_there ? strlen(token) : 0);
    return is_there;
}

static jitfft_status expect(struct parser *p, char token)
{
    return take(p, (char[]){token, '\0'}) ? JITFFT_OK
                                          : unexpected(p, (char[]){'\'', token, '\'', '\0'});
}

/* ---- Nodes ---- */

static int add_node(struct parser *p, struct node node)
{
    p->expression->nodes[p->expression->count] = node;
    return p->expression->count++;
}

static const char *type_name(enum value_type type)
{
    static const char *const names[] = {"an integer", "a real", "a complex number"};
    return names[type];
}

static jitfft_status apply(struct parser *p, const struct operation *operation, const char *at,
                           const int *operands, int *result)
{
    struct node node = {
        .kind = operation->kind,
        .operand_count = (int16_t)operation->operand_count,
        .name = operation->name,
    };
    for (int i = 0; i < operation->operand_count; i++) {
        const enum value_type type = p->expression->nodes[operands[i]].type;
        const enum value_type takes =
            operation == &choice && i == 0 ? VALUE_REAL : operation->takes;
        if (type > takes) {
            return REFUSE(p, at, "expected %s for '%s', not %s: use %s", type_name(takes),
                          operation->name, type_name(type),
                          type == VALUE_REAL ? "int()" : "real(), imag() or abs()");
        }
        node.operands[i] = (int16_t)operands[i];
    }
    if (!settle_node(p->expression, operation, &node)) {
        return REFUSE(p, at, "this integer could exceed 2^%d: make an operand a real with real()",
                      MOST_INTEGER_BITS);
    }
    *result = add_node(p, node);
    return JITFFT_OK;
}

/* ---- Names ---- */

static const struct operation *find_function(struct word word)
{
    const struct operation *function = functions;
    while (function->name && !word_is(word, function->name)) {
        function++;
    }
    return function->name ? function : NULL;
}

/* -1 for none. */
static int find_index(struct word word)
{
    if (word_is(word, "i") || word_is(word, "b")) {
        return *word.start == 'i' ? INDEX_FLAT : INDEX_BATCH;
    }
    const int axis = word.length == 2 && *word.start == 'i' ? word.start[1] - '0' : -1;
    return axis < JITFFT_MAX_AXES ? axis : -1;
}

static bool is_reserved(struct word word)
{
    return find_function(word) || find_index(word) >= 0 || word_is(word, "x") ||
           word_is(word, "pi") || word_is(word, "I");
}

bool name_is_free(const char *name)
{
    const struct word word = word_at(name);
    return word.length > 0 && !name[word.length] && !is_reserved(word);
}

/* The position of the array or scalar of that name, or -1. */
static int find_named(const struct parser *p, struct word word, bool is_array)
{
    int which = JITFFT_MAX_NAMED - 1;
    while (which >= 0 &&
           !word_is(word, is_array ? p->scope->arrays[which].name : p->scope->scalars[which])) {
        which--;
    }
    return which;
}

static const struct definition *find_definition(const struct parser *p, struct word word)
{
    for (const struct definition *d = p->definitions; d < p->definitions + p->definition_count;
         d++) {
        if (d->name.length == word.length && memcmp(d->name.start, word.start, word.length) == 0) {
            return d;
        }
    }
    return NULL;
}

static jitfft_status parse_call(struct parser *p, const struct operation *function, const char *at,
                                int *node)
{
    int operands[2] = {0};
    for (int i = 0; i < function->operand_count; i++) {
        TRY(expect(p, i == 0 ? '(' : ','));
        TRY(parse_choice(p, &operands[i]));
    }
    TRY(expect(p, ')'));
    return apply(p, function, at, operands, node);
}

static jitfft_status parse_element(struct parser *p, int which, int *node)
{
    TRY(expect(p, '['));
    const char *at = p->at;
    int index = 0;
    TRY(parse_choice(p, &index));
    if (p->expression->nodes[index].type != VALUE_INTEGER) {
        return REFUSE(p, at, "expected an integer for an index, not %s: use int()",
                      type_name(p->expression->nodes[index].type));
    }
    const jitfft_type type = p->scope->arrays[which].type;
    struct node element = {NODE_ELEMENT, VALUE_REAL, 1, {(int16_t)index}, .which = which};
    if (type_is_complex(type)) {
        element.type = VALUE_COMPLEX;
    } else if (type_integer_bytes(type)) {
        element.type = VALUE_INTEGER;
        element.high = type == JITFFT_I16 ? INT16_MAX : INT32_MAX;
        element.low = -element.high - 1;
    }
    *node = add_node(p, element);
    return expect(p, ']');
}

static jitfft_status parse_variable(struct parser *p, struct word word, struct node *node)
{
    const int index = find_index(word);
    const int scalar = find_named(p, word, false);
    if (word_is(word, "x") && p->scope->has_x) {
        *node = (struct node){.kind = NODE_X, .type = p->scope->x};
        p->expression->uses_x = true;
    } else if (word_is(word, "pi")) {
        *node = (struct node){.type = VALUE_REAL, .number = M_PI};
    } else if (word_is(word, "I")) {
        *node = (struct node){.type = VALUE_COMPLEX, .number = 1};
    } else if (index >= 0 && p->scope->counts[index] > 0) {
        *node = (struct node){NODE_INDEX, .which = index, .high = p->scope->counts[index] - 1};
    } else if (scalar >= 0) {
        *node = (struct node){NODE_SCALAR, VALUE_REAL, .which = scalar};
    } else {
        return REFUSE(p, word.start,
                      "expected %san index, a function, or an array or scalar of the description, "
                      "not '%.*s'",
                      p->scope->has_x ? "x, " : "", word.length, word.start);
    }
    return JITFFT_OK;
}

static jitfft_status parse_name(struct parser *p, struct word word, int *node)
{
    advance(p, word.length);
    const struct operation *function = find_function(word);
    const struct definition *definition = find_definition(p, word);
    const int array = find_named(p, word, true);
    if (function) {
        return parse_call(p, function, word.start, node);
    }
    if (array >= 0) {
        return parse_element(p, array, node);
    }
    struct node variable;
    TRY(definition ? JITFFT_OK : parse_variable(p, word, &variable));
    *node = definition ? definition->node : add_node(p, variable);
    return JITFFT_OK;
}

/* ---- Numbers ---- */

static jitfft_status parse_integer(struct parser *p, size_t length, int *node)
{
    int64_t value = 0;
    for (size_t i = 0; i < length; i++) {
        if (value > ((INT64_C(1) << MOST_INTEGER_BITS) - (p->at[i] - '0')) / 10) {
            return REFUSE(p, p->at, "this integer exceeds 2^%d: write it with a point",
                          MOST_INTEGER_BITS);
        }
        value = 10 * value + p->at[i] - '0';
    }
    *node = add_node(p, (struct node){.low = value, .high = value});
    advance(p, length);
    return JITFFT_OK;
}

static jitfft_status parse_number(struct parser *p, int *node)
{
    const size_t digits = strspn(p->at, DIGITS);
    if (!p->at[digits] || !strchr(".eE", p->at[digits])) {
        return parse_integer(p, digits, node);
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* glibc allocates nothing for it */
    char *end = NULL;
    const double value = strtod_l(p->at, &end, plain);
    freelocale(plain);
    if (end == p->at || isinf(value)) {
        return unexpected(p, "a number below 1e308");
    }
    *node = add_node(p, (struct node){.type = VALUE_REAL, .number = value});
    advance(p, end - p->at + (*end == 'f'));
    return JITFFT_OK;
}

/* ---- Operators ---- */

static jitfft_status descend(struct parser *p, jitfft_status (*parse)(struct parser *, int *),
                             int *node)
{
    if (p->depth++ > MAX_EXPRESSION_NESTING) {
        return REFUSE(p, p->at, "this nests deeper than %d: name a part, as in \"a = ...; a * a\"",
                      MAX_EXPRESSION_NESTING);
    }
    TRY(parse(p, node));
    p->depth--;
    return JITFFT_OK;
}

static jitfft_status parse_operand(struct parser *p, int *node)
{
    const char *at = p->at;
    for (const struct operation *unary = unary_operators; unary->name; unary++) {
        if (take(p, unary->name)) {
            TRY(descend(p, parse_operand, node));
            return apply(p, unary, at, node, node);
        }
    }
    if (take(p, "+")) {
        return descend(p, parse_operand, node);
    }
    if (take(p, "(")) {
        TRY(parse_choice(p, node));
        return expect(p, ')');
    }
    if (word_at(at).length > 0) {
        return parse_name(p, word_at(at), node);
    }
    return strspn(at, DIGITS ".") ? parse_number(p, node) : unexpected(p, "a value");
}

static jitfft_status parse_binary(struct parser *p, int least_precedence, int *node)
{
    TRY(parse_operand(p, node));
    for (;;) {
        const char *at = p->at;
        const struct operation *binary = binary_operators;
        while (binary->name && strncmp(at, binary->name, strlen(binary->name)) != 0) {
            binary++;
        }
        if (binary->precedence < least_precedence) {
            return JITFFT_OK;
        }
        advance(p, strlen(binary->name));
        int operands[2] = {*node};
        TRY(parse_binary(p, binary->precedence + 1, &operands[1]));
        TRY(apply(p, binary, at, operands, node));
    }
}

static jitfft_status parse_choice_here(struct parser *p, int *node)
{
    TRY(parse_binary(p, 1, node));
    const char *at = p->at;
    if (!take(p, "?")) {
        return JITFFT_OK;
    }
    int operands[3] = {*node};
    TRY(parse_choice(p, &operands[1]));
    TRY(expect(p, ':'));
    TRY(parse_choice(p, &operands[2]));
    return apply(p, &choice, at, operands, node);
}

static jitfft_status parse_choice(struct parser *p, int *node)
{
    return descend(p, parse_choice_here, node);
}

static bool is_at_definition(const struct parser *p)
{
    const char *after = p->at + word_at(p->at).length;
    const char *sign = after + strspn(after, BLANKS);
    return after > p->at && sign[0] == '=' && sign[1] != '=';
}

static jitfft_status parse_definition(struct parser *p)
{
    struct definition definition = {.name = word_at(p->at)};
    const struct word name = definition.name;
    if (is_reserved(name) || find_definition(p, name) || find_named(p, name, true) >= 0 ||
        find_named(p, name, false) >= 0) {
        return unexpected(p, "a name that is not yet taken");
    }
    advance(p, name.length);
    TRY(expect(p, '='));
    TRY(parse_choice(p, &definition.node));
    TRY(expect(p, ';'));
    p->definitions[p->definition_count++] = definition;
    return JITFFT_OK;
}

jitfft_status expression_parse(const char *text, const struct scope *scope,
                               struct expression *expression)
{
    struct parser p = {.text = text, .at = text, .scope = scope, .expression = expression};
    expression->count = 0;
    expression->uses_x = false;
    advance(&p, 0);
    while (is_at_definition(&p)) {
        TRY(parse_definition(&p));
    }
    TRY(parse_choice(&p, &expression->result));
    return *p.at ? unexpected(&p, "an operator or the end") : JITFFT_OK;
}
