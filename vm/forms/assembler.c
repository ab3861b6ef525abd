/* Reads a module's declarations from text in one pass. It checks syntax and resolves names; the
 * rest is left to the verifier, whose errors it points back into the text. */
#include "vm/forms/constant.h"
#include "vm/forms/forms.h"
#include "vm/forms/parser.h"

#include <inttypes.h>
#include <string.h>

static bool is_directive(const forms_parser *parser) {
    return forms_next_is(parser, "line") || forms_next_is(parser, "source");
}

static bool parse_other_sources(forms_parser *parser) {
    kernel_module *module = parser->module;
    while (forms_next_is(parser, ",")) {
        const char *source;
        if (module->other_sources.count == VM_MAX_OTHER_SOURCES)
            return FORMS_FAIL_AT(parser, parser->lexer.token,
                                 "a module has at most %d further sources", VM_MAX_OTHER_SOURCES);
        if (!forms_advance(&parser->lexer) || !forms_parse_string(parser, &source) ||
            !forms_allocated(VECTOR_PUSH(&module->memory, &module->other_sources, source)))
            return false;
    }
    return true;
}

static bool parse_origin(forms_parser *parser) {
    if (!forms_next_is(parser, "origin"))
        return true;
    if (!forms_advance(&parser->lexer))
        return false;
    parser->module->origin = forms_next_is(parser, "1");
    return parser->module->origin || forms_next_is(parser, "0") ? forms_advance(&parser->lexer)
                                                                : forms_expected(parser, "0 or 1");
}

static bool parse_directive(forms_parser *parser) {
    bool is_line = forms_next_is(parser, "line");
    if (!forms_advance(&parser->lexer))
        return false;
    if (is_line) {
        parser->has_line = true;
        return forms_parse_count(parser, "a line number", &parser->line);
    }
    forms_token token = parser->lexer.token;
    const char *earlier = parser->source;
    if (!forms_parse_string(parser, &parser->source))
        return false;
    if (!earlier)
        return parse_other_sources(parser) && parse_origin(parser);
    return strcmp(earlier, parser->source) == 0 ||
           FORMS_FAIL_AT(parser, token, "a module has one source, and this one's is \"%.*s\"",
                         FORMS_SHOW(forms_span_of(earlier)));
}

/* Reads the name that a declaration gives, enters it in `names` and copies it into the module. */
static bool declare(forms_parser *parser, forms_names *names, uint32_t index, const char **name) {
    forms_token token;
    if (!forms_parse_name(parser, "a name", &token))
        return false;
    *name = arena_string(&parser->module->memory, token.value.text, token.value.length);
    if (!forms_allocated(*name))
        return false;
    /* The verifier would find these too, but knows only where the function starts. */
    if (!vm_is_name(*name))
        return FORMS_FAIL_AT(parser, token,
                             "'%.*s' is not a name: use letters, '_', and digits after the first",
                             FORMS_SHOW(token.written));
    if (forms_names_get(names, token.value))
        return FORMS_FAIL_AT(parser, token, "'%.*s' is declared twice", FORMS_SHOW(token.value));
    return forms_allocated(forms_names_set(&parser->scratch, names, token.value, index + 1));
}

static bool parse_variable(forms_parser *parser, vm_function *function) {
    vm_variable variable = {0};
    return declare(parser, &parser->variables, function->variables.count, &variable.name) &&
           forms_parse_punctuation(parser, ":") && forms_parse_type(parser, &variable.type) &&
           forms_allocated(VECTOR_PUSH(&parser->module->memory, &function->variables, variable));
}

/* The elements take room only as they are read, whatever the extents claim. */
static bool parse_elements(forms_parser *parser, const vm_variable *array, vm_storage *storage) {
    kernel_type type = array->type.element;
    size_t size = kernel_type_size(type);
    uint64_t wanted = vm_array_bytes(array->type, storage->extent) / size;
    VECTOR(uint8_t) bytes = {0};
    for (uint64_t count = 0, bits; count < wanted; count++) {
        forms_token token = parser->lexer.token;
        if (forms_next_is(parser, ","))
            return FORMS_FAIL_AT(parser, token, "put only spaces between the elements");
        if (token.kind != FORMS_WORD || !forms_is_constant(token.written))
            return FORMS_FAIL_AT(parser, token,
                                 "'%.*s' needs %" PRIu64 " elements, but has %" PRIu64,
                                 FORMS_SHOW(forms_span_of(array->name)), wanted, count);
        if (!forms_read_element(&parser->lexer.source, token.written, type, &bits) ||
            !forms_advance(&parser->lexer))
            return false;
        for (size_t i = 0; i < size; i++)
            if (!forms_allocated(
                    VECTOR_PUSH(&parser->module->memory, &bytes, (uint8_t)(bits >> 8 * i))))
                return false;
    }
    storage->elements = bytes.at;
    return true;
}

static bool parse_array(forms_parser *parser, vm_function *function, kernel_space space) {
    vm_storage *storage = ARENA_NEW(&parser->module->memory, vm_storage, 1);
    vm_variable array = {.type.space = space, .storage = storage};
    return forms_allocated(storage) &&
           declare(parser, &parser->variables, function->variables.count, &array.name) &&
           forms_parse_punctuation(parser, ":") &&
           forms_parse_shape(parser, &array.type, storage->extent) &&
           (space != KERNEL_GLOBAL ||
            (forms_parse_punctuation(parser, "=") && parse_elements(parser, &array, storage))) &&
           forms_allocated(VECTOR_PUSH(&parser->module->memory, &function->variables, array));
}

/* One array or more after their keyword, with commas between. */
static bool parse_arrays(forms_parser *parser, vm_function *function, kernel_space space) {
    if (function->role != VM_KERNEL)
        return FORMS_FAIL_AT(parser, parser->lexer.token,
                             "only a kernel can declare an array; pass it in as an argument");
    do {
        if (!forms_advance(&parser->lexer) || !parse_array(parser, function, space))
            return false;
    } while (forms_next_is(parser, ","));
    return true;
}

static bool parse_result(forms_parser *parser, vm_function *function) {
    vm_type type;
    return forms_parse_type(parser, &type) &&
           forms_allocated(VECTOR_PUSH(&parser->module->memory, &function->results, type));
}

/* One item or more, with commas between. */
static bool parse_list(forms_parser *parser, vm_function *function,
                       bool (*parse_item)(forms_parser *, vm_function *)) {
    while (parse_item(parser, function)) {
        if (!forms_next_is(parser, ","))
            return true;
        if (!forms_advance(&parser->lexer))
            break;
    }
    return false;
}

static bool parse_signature(forms_parser *parser, vm_function *function) {
    if (!forms_parse_punctuation(parser, "(") ||
        (!forms_next_is(parser, ")") && !parse_list(parser, function, parse_variable)))
        return false;
    function->parameter_count = function->variables.count;
    if (!forms_next_is(parser, ")"))
        return forms_expected(parser, "',' or ')'");
    if (!forms_advance(&parser->lexer))
        return false;
    if (forms_next_is(parser, "->") &&
        !(forms_advance(&parser->lexer) && parse_list(parser, function, parse_result)))
        return false;
    function->fast_math = forms_next_is(parser, "fastmath");
    return !function->fast_math || forms_advance(&parser->lexer);
}

static bool next_is_role(const forms_parser *parser, vm_role *role) {
    for (*role = VM_FUNCTION; *role <= VM_HOST; ++*role)
        if (forms_next_is(parser, forms_role_name(*role)))
            return true;
    return false;
}

static bool parse_statement(forms_parser *parser, vm_function *function, forms_token keyword) {
    if (parser->lexer.token.kind == FORMS_END_OF_TEXT || next_is_role(parser, &(vm_role){0})) {
        forms_token opener = parser->regions.count ? VECTOR_LAST(&parser->regions).opener : keyword;
        return FORMS_FAIL_AT(parser, opener, "this '%.*s' has no 'end'",
                             FORMS_SHOW(opener.written));
    }
    if (is_directive(parser))
        return parse_directive(parser);
    if (forms_next_is(parser, "var"))
        return forms_advance(&parser->lexer) && parse_list(parser, function, parse_variable);
    for (kernel_space space = KERNEL_GLOBAL; vm_space_name(space); space++)
        if (forms_next_is(parser, forms_storage_name(space)))
            return parse_arrays(parser, function, space);
    return forms_parse_instruction(parser, function);
}

static bool parse_function(forms_parser *parser) {
    kernel_module *module = parser->module;
    forms_token keyword = parser->lexer.token;
    vm_function declared = {0};
    if (!next_is_role(parser, &declared.role))
        return forms_expected(parser, "'kernel', 'function' or 'host'");
    forms_locate(parser, keyword, &declared.line, &declared.offset);
    parser->variables = (forms_names){0};
    if (!forms_advance(&parser->lexer) ||
        !declare(parser, &parser->functions, module->functions.count, &declared.name) ||
        !parse_signature(parser, &declared) ||
        !forms_allocated(VECTOR_PUSH(&module->memory, &module->functions, declared)))
        return false;

    vm_function *function = &VECTOR_LAST(&module->functions);
    for (bool ended = function->role == VM_HOST; !ended;) {
        ended = parser->regions.count == 0 && forms_next_is(parser, "end");
        if (!parse_statement(parser, function, keyword))
            return false;
    }
    return forms_allocated(forms_gather_arrays(&parser->scratch, function));
}

static bool resolve_calls(forms_parser *parser) {
    for (uint32_t i = 0; i < parser->calls.count; i++) {
        const forms_call *call = &parser->calls.at[i];
        uint32_t number = forms_names_get(&parser->functions, call->callee.value);
        if (!number && forms_names_get(&parser->opcodes, call->callee.value))
            return FORMS_FAIL_AT(parser, call->callee,
                                 "'%.*s' is an instruction; it needs no 'call'",
                                 FORMS_SHOW(call->callee.value));
        if (!number)
            return forms_unknown(parser, call->callee, "function", &parser->functions,
                                 "declare it with 'function' or 'host'");
        parser->module->functions.at[call->function].code.at[call->instruction].operand =
            number - 1;
    }
    return true;
}

static bool parse_module(forms_parser *parser) {
    for (uint32_t op = 0; op < VM_OPCODE_LIMIT; op++)
        if (vm_opcodes[op].name &&
            !forms_allocated(forms_names_set(&parser->scratch, &parser->opcodes,
                                             forms_span_of(vm_opcodes[op].name), op)))
            return false;
    while (parser->lexer.token.kind != FORMS_END_OF_TEXT)
        if (!(is_directive(parser) ? parse_directive(parser) : parse_function(parser)))
            return false;
    return resolve_calls(parser);
}

/* Settles which file the module's lines count in. If that is this text, traps will quote it. */
static bool record_source(const forms_parser *parser) {
    kernel_module *module = parser->module;
    if (parser->source)
        module->source = parser->source;
    if (parser->source || parser->has_line)
        return true;
    const char *text = parser->lexer.source.text;
    module->text = arena_string(&module->memory, text, strlen(text));
    return forms_allocated(module->text);
}

static bool verify(const forms_parser *parser) {
    vm_rejection rejection;
    kernel_status status = vm_verify(parser->module, &rejection);
    if (!rejection.function)
        return status == KERNEL_OK;
    char origin[128] = "";
    vm_place place = vm_find_place(parser->module, rejection.line);
    if (parser->has_line && rejection.line)
        text_append(origin, sizeof origin, " (from %.*s:%u)", FORMS_SHOW(forms_span_of(place.file)),
                    place.line);
    const forms_source *source = &parser->lexer.source;
    return forms_fail(source, source->text + rejection.offset, "%s%s", kernel_last_error()->message,
                      origin);
}

kernel_module *forms_assemble(const char *text, size_t size, const char *name) {
    forms_parser parser = {.module = vm_module_create(basename(name))};
    forms_source source;
    bool assembled = parser.module &&
                     forms_source_open(&source, &parser.scratch, text, size, name) &&
                     forms_lexer_start(&parser.lexer, source, &parser.scratch) &&
                     parse_module(&parser) && record_source(&parser) && verify(&parser);
    arena_free(&parser.scratch);
    if (assembled)
        return parser.module;
    kernel_module_free(parser.module);
    return NULL;
}
