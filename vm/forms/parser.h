/* The assembler's state, and the phrases that both declarations and instructions are made of.
 * Every function here that returns bool has set the error when it gives false. */
#ifndef VM_FORMS_PARSER_H
#define VM_FORMS_PARSER_H

#include "vm/forms/lexer.h"
#include "vm/module.h"

typedef struct forms_region {
    forms_token opener;
    forms_span label;  /* its text is NULL if there is none */
    uint32_t shadowed; /* what the label meant outside */
    uint32_t loop;     /* the level of the innermost loop, which may be this one; 0 if none */
} forms_region;

/* A call waits for the end of the text, since its callee may come later. */
typedef struct forms_call {
    forms_token callee;
    uint32_t function, instruction;
} forms_call;

typedef struct forms_parser {
    forms_lexer lexer;
    arena scratch;
    kernel_module *module;
    const char *source;    /* from a `source` directive, or NULL */
    bool has_line;         /* whether a `line` directive has replaced the text's own lines */
    uint32_t line;         /* from the latest one */
    forms_names opcodes;   /* to the code */
    forms_names functions; /* to the index plus one */
    VECTOR(forms_call) calls;

    /* The function being read, which is the module's last: */
    forms_names variables;        /* to the index plus one */
    forms_names labels;           /* to the level, which is the index in `regions` plus one */
    VECTOR(forms_region) regions; /* those that are open */
} forms_parser;

#define FORMS_FAIL_AT(parser, token, ...) \
    forms_fail(&(parser)->lexer.source, (token).written.text, __VA_ARGS__)

/* Passes on whether an allocation worked. */
bool forms_allocated(bool worked);

/* Whether the next token is this word or punctuation. */
bool forms_next_is(const forms_parser *parser, const char *text);

/* Fails at the next token, which is not `what`. */
bool forms_expected(const forms_parser *parser, const char *what);

/* Fails at a token that is not among `names`, with the nearest that is, or else with `advice`. */
bool forms_unknown(const forms_parser *parser, forms_token token, const char *what,
                   const forms_names *names, const char *advice);

/* Whether the span is all decimal digits, and their value, which saturates. */
bool forms_is_count(forms_span span, uint64_t *value);

/* Each of these reads one phrase. Strings are copied into the module. */
bool forms_parse_punctuation(forms_parser *parser, const char *text);
bool forms_parse_name(forms_parser *parser, const char *what, forms_token *name);
bool forms_parse_count(forms_parser *parser, const char *what, uint32_t *count);
bool forms_parse_string(forms_parser *parser, const char **string);
bool forms_parse_element(forms_parser *parser, uint8_t *element);
bool forms_parse_type(forms_parser *parser, vm_type *type);

/* A type without its space, for one whose rank is still 0. With `extent`, it is an array that has a
 * number for each dimension. */
bool forms_parse_shape(forms_parser *parser, vm_type *type, int64_t *extent);

/* Numbers between angle brackets. */
bool forms_parse_list(forms_parser *parser, vm_list_adder *add, vm_list *list);

/* The place to store for a token. The line may be a directive's, so it is the offset that leads a
 * verifier's error back into the text. */
void forms_locate(const forms_parser *parser, forms_token token, uint32_t *line, uint32_t *offset);

/* Reads one instruction into the function, keeping track of its regions. */
bool forms_parse_instruction(forms_parser *parser, vm_function *function);

#endif
