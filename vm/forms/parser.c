/* The small phrases of the text form: punctuation, names, counts, strings and types. */
#include "vm/forms/parser.h"

#include <stdlib.h>
#include <string.h>

bool forms_allocated(bool worked) {
    if (!worked)
        error_out_of_memory();
    return worked;
}

bool forms_next_is(const forms_parser *parser, const char *text) {
    return forms_span_is(parser->lexer.token.written, text);
}

bool forms_expected(const forms_parser *parser, const char *what) {
    forms_token token = parser->lexer.token;
    if (token.kind == FORMS_END_OF_TEXT)
        return FORMS_FAIL_AT(parser, token, "expected %s, but the text ends", what);
    return FORMS_FAIL_AT(parser, token, "expected %s, not '%.*s'", what, FORMS_SHOW(token.written));
}

bool forms_unknown(const forms_parser *parser, forms_token token, const char *what,
                   const forms_names *names, const char *advice) {
    forms_span nearest = forms_names_nearest(names, token.value);
    int sigil = token.kind == FORMS_VARIABLE || token.kind == FORMS_LABEL;
    if (nearest.length)
        return FORMS_FAIL_AT(parser, token, "unknown %s '%.*s'; did you mean '%.*s%.*s'?", what,
                             FORMS_SHOW(token.written), sigil, token.written.text,
                             FORMS_SHOW(nearest));
    return FORMS_FAIL_AT(parser, token, "unknown %s '%.*s'%s%s", what, FORMS_SHOW(token.written),
                         advice ? "; " : "", advice ? advice : "");
}

bool forms_is_count(forms_span span, uint64_t *value) {
    if (span.length == 0 || strspn(span.text, "0123456789") != span.length)
        return false;
    *value = strtoull(span.text, NULL, 10);
    return true;
}

bool forms_parse_punctuation(forms_parser *parser, const char *text) {
    if (forms_next_is(parser, text))
        return forms_advance(&parser->lexer);
    char quoted[8] = "";
    text_append(quoted, sizeof quoted, "'%s'", text);
    return forms_expected(parser, quoted);
}

bool forms_parse_name(forms_parser *parser, const char *what, forms_token *name) {
    *name = parser->lexer.token;
    if (name->kind != FORMS_WORD && name->kind != FORMS_STRING)
        return forms_expected(parser, what);
    return forms_advance(&parser->lexer);
}

bool forms_parse_count(forms_parser *parser, const char *what, uint32_t *count) {
    forms_token token = parser->lexer.token;
    uint64_t value;
    if (!forms_is_count(token.written, &value))
        return forms_expected(parser, what);
    if (value > UINT32_MAX)
        return FORMS_FAIL_AT(parser, token, "%.*s is too large for %s", FORMS_SHOW(token.written),
                             what);
    *count = (uint32_t)value;
    return forms_advance(&parser->lexer);
}

bool forms_parse_string(forms_parser *parser, const char **string) {
    forms_token token = parser->lexer.token;
    if (token.kind != FORMS_STRING)
        return forms_expected(parser, "a string in double quotes");
    *string = arena_string(&parser->module->memory, token.value.text, token.value.length);
    return forms_allocated(*string) && forms_advance(&parser->lexer);
}

bool forms_parse_element(forms_parser *parser, uint8_t *element) {
    char choices[160] = "a type (";
    for (*element = KERNEL_BOOL; kernel_type_name(*element); ++*element)
        if (forms_next_is(parser, kernel_type_name(*element)))
            return forms_advance(&parser->lexer);
    for (kernel_type type = KERNEL_BOOL; type < *element; type++)
        text_append(choices, sizeof choices, "%s%s", kernel_type_name(type),
                    type + 1 < *element ? ", " : ")");
    return forms_expected(parser, choices);
}

static bool parse_extent(forms_parser *parser, int64_t *extent) {
    uint32_t count = 0;
    bool parsed = forms_parse_count(parser,
                                    "an extent (for a size that is known only at launch, take a "
                                    "parameter such as 't: local f32[]')",
                                    &count);
    *extent = count;
    return parsed;
}

bool forms_parse_list(forms_parser *parser, vm_list_adder *add, vm_list *list) {
    *list = 0;
    if (!forms_parse_punctuation(parser, "<"))
        return false;
    while (*list ? forms_next_is(parser, ",") : !forms_next_is(parser, ">")) {
        if (vm_list_length(*list) == KERNEL_MAX_RANK)
            return FORMS_FAIL_AT(parser, parser->lexer.token, "a tile has at most %d dimensions",
                                 KERNEL_MAX_RANK);
        if (*list && !forms_advance(&parser->lexer))
            return false;
        uint64_t number;
        const char *wanted =
            add(list, forms_is_count(parser->lexer.token.written, &number) ? (int64_t)number : -1);
        if (wanted ? !forms_expected(parser, wanted) : !forms_advance(&parser->lexer))
            return false;
    }
    return forms_parse_punctuation(parser, ">");
}

bool forms_parse_shape(forms_parser *parser, vm_type *type, int64_t *extent) {
    if (!forms_parse_element(parser, &type->element))
        return false;
    if (!extent && forms_next_is(parser, "<"))
        return forms_parse_list(parser, vm_add_extent, &type->shape);
    if (!forms_next_is(parser, "["))
        return !extent || forms_expected(parser, "'[' and the array's extents");
    do {
        if (++type->rank > KERNEL_MAX_RANK)
            return FORMS_FAIL_AT(parser, parser->lexer.token, "an array has at most %d dimensions",
                                 KERNEL_MAX_RANK);
        if (!forms_advance(&parser->lexer))
            return false;
        if (extent && !parse_extent(parser, &extent[type->rank - 1]))
            return false;
    } while (forms_next_is(parser, ","));
    if (!extent && forms_is_count(parser->lexer.token.written, &(uint64_t){0}))
        return FORMS_FAIL_AT(parser, parser->lexer.token,
                             "expected ']', not '%.*s'; only an array that a kernel declares has a "
                             "size, as in 'local a: f32[8]'",
                             FORMS_SHOW(parser->lexer.token.written));
    return forms_parse_punctuation(parser, "]") &&
           (!forms_next_is(parser, "[") ||
            FORMS_FAIL_AT(parser, parser->lexer.token,
                          "dimensions share one pair of brackets, as in %s[,]",
                          kernel_type_name(type->element)));
}

bool forms_parse_type(forms_parser *parser, vm_type *type) {
    *type = (vm_type){.space = KERNEL_GLOBAL};
    for (kernel_space space = KERNEL_LOCAL; vm_space_name(space); space++)
        if (forms_next_is(parser, vm_space_name(space)))
            type->space = space;
    return (type->space == KERNEL_GLOBAL || forms_advance(&parser->lexer)) &&
           forms_parse_shape(parser, type, NULL);
}

void forms_locate(const forms_parser *parser, forms_token token, uint32_t *line, uint32_t *offset) {
    *line = parser->has_line ? parser->line : token.line;
    *offset = (uint32_t)(token.written.text - parser->lexer.source.text);
}
