/* The test language's walker, objects and launches. */
#include "tests/typing/language.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A handle below this is the position of a thing, and any other the address of a function's text.
 */
enum { THINGS = 6, WORDS = 12, NAMES = 64, SCRATCH = NAMES };

thing integer_thing(const char *name, int64_t number) {
    return (thing){
        name, {KERNEL_KIND_NUMBER, .type = KERNEL_I64, .weak = true, .integer = number}, NULL};
}

thing flag_thing(const char *name, bool truth) {
    return (thing){
        name, {KERNEL_KIND_NUMBER, .type = KERNEL_BOOL, .weak = true, .integer = truth}, NULL};
}

thing array_thing(const char *name, kernel_type type, void *data, int64_t length) {
    return (thing){name, {KERNEL_KIND_ARRAY, .type = type, .rank = 1, .extent = {length}}, data};
}

typedef char word[32];

typedef struct names {
    word at[NAMES];
    int count;
} names;

typedef struct walker {
    const script *script;
    kernel_routine *routine;
    names variables, labels;
    kernel_span span;
} walker;

static int find(names *known, const char *name) {
    int i = 0;
    while (i < known->count && strcmp(known->at[i], name) != 0)
        i++;
    if (i == known->count && EXPECT(i < NAMES))
        snprintf(known->at[known->count++], sizeof(word), "%.31s", name);
    return i;
}

static int variable(walker *w, const char *name) {
    int before = w->variables.count, reg = find(&w->variables, name);
    if (reg == before)
        kernel_routine_name(w->routine, reg, name);
    return reg;
}

static int operand(walker *w, char *text, int scratch) {
    kernel_description literal = {KERNEL_KIND_BUILTIN, .text = text};
    kernel_statement s = {KERNEL_DO_LITERAL, w->span, scratch, .literal = &literal};
    if (isdigit((unsigned char)text[*text == '-'])) {
        literal = integer_thing(NULL, strtoll(text, NULL, 10)).description;
        literal.type = strchr(text, '.') ? KERNEL_F64 : KERNEL_I64;
        literal.real = strtod(text, NULL);
    } else if (*text == '"') {
        text[strlen(text) - 1] = '\0';
        literal = (kernel_description){KERNEL_KIND_STRING, .text = text + 1};
    } else if (*text == '$') {
        s.action = KERNEL_DO_OUTER;
        s.name = text + 1;
    } else if (!strchr(text, '.')) {
        return variable(w, text);
    }
    kernel_routine_add(w->routine, &s);
    return scratch;
}

static const kernel_rules *rules_of(const script *s) {
    return s->rules ? s->rules : kernel_python_rules();
}

static void add_statement(walker *w, word *words, int count) {
    static const char *const verbs[KERNEL_DO_REFUSE + 1] = {[KERNEL_DO_CALL] = "call",
                                                            [KERNEL_DO_RETURN] = "return",
                                                            [KERNEL_DO_JUMP] = "goto",
                                                            [KERNEL_DO_JUMP_IF] = "if",
                                                            [KERNEL_DO_JUMP_UNLESS] = "unless",
                                                            [KERNEL_DO_GET] = "get",
                                                            [KERNEL_DO_SET] = "set",
                                                            [KERNEL_DO_UPDATE] = "add",
                                                            [KERNEL_DO_TUPLE] = "tuple",
                                                            [KERNEL_DO_ITERATE] = "iterate",
                                                            [KERNEL_DO_COUNT] = "count",
                                                            [KERNEL_DO_NEXT] = "next"};
    int operands[WORDS], first = count > 2 && strcmp(words[1], "=") == 0 ? 2 : 0;
    kernel_statement s = {KERNEL_DO_MOVE, w->span, .results = first / 2, .operands = operands};
    s.target = first ? variable(w, words[0]) : 0;
    for (int action = 0; action <= KERNEL_DO_REFUSE; action++)
        s.action = verbs[action] && strcmp(verbs[action], words[first]) == 0 ? (kernel_action)action
                                                                             : s.action;
    first += s.action != KERNEL_DO_MOVE;
    if (s.action == KERNEL_DO_MOVE && count == 1) {
        s.action = KERNEL_DO_LABEL;
        words[0][strlen(words[0]) - 1] = '\0';
    } else if (s.action == KERNEL_DO_MOVE && count == 5) {
        s.action = KERNEL_DO_OPERATE;
        while (strcmp(rules_of(w->script)->spelling[s.operation], words[3]) != 0)
            s.operation++;
        memcpy(words[3], words[--count], sizeof(word));
    }
    if ((s.action >= KERNEL_DO_LABEL && s.action <= KERNEL_DO_JUMP_UNLESS) ||
        s.action == KERNEL_DO_NEXT)
        s.label = find(&w->labels, words[--count]);
    for (int i = first; i < count; i++)
        operands[s.count++] = operand(w, words[i], SCRATCH + i);
    kernel_routine_add(w->routine, &s);
}

/* Reads one statement's words, and gives how many there are. */
static int split(const char **text, word *words) {
    int count = 0;
    for (*text += strspn(*text, " "); **text && !strchr(";\n", **text);
         *text += strspn(*text, " ")) {
        int length = (int)strcspn(*text, " ;\n");
        snprintf(words[count++], sizeof(word), "%.*s", length, *text);
        *text += length;
    }
    return count;
}

static const char *walk(void *user, kernel_object function, kernel_routine *routine) {
    walker w = {.script = user, .routine = routine, .span.line = 1};
    const char *text = w.script->text + (function - THINGS);
    word words[WORDS];
    int count = split(&text, words);
    kernel_routine_begin(routine,
                         &(kernel_heading){words[1], words[2], 1, .parameter_count = count - 3});
    for (int i = 3; i < count; i++)
        variable(&w, words[i]);
    while (*text) {
        w.span.line += *text++ == '\n';
        count = split(&text, words);
        if (count && strcmp(words[0], "def") == 0)
            break;
        if (count)
            add_statement(&w, words, count);
    }
    kernel_routine_add(routine, &(kernel_statement){.action = KERNEL_DO_RETURN, .span = w.span});
    return NULL;
}

static const char *describe(void *user, kernel_object object, kernel_description *description) {
    const script *s = user;
    *description = object < THINGS ? s->things[object].description
                                   : (kernel_description){KERNEL_KIND_FUNCTION,
                                                          .identity = s->text + (object - THINGS)};
    return NULL;
}

static const char *member(void *user, kernel_object object, kernel_key key, kernel_object *found) {
    (void)object;
    const script *s = user;
    for (*found = 0; *found < THINGS; ++*found)
        if (s->things[*found].name && strcmp(s->things[*found].name, key.name) == 0)
            return NULL;
    char heading[64];
    snprintf(heading, sizeof heading, "def %s ", key.name);
    const char *function = strstr(s->text, heading);
    *found += function ? (kernel_object)(function - s->text) : 0;
    return function ? NULL : "there is no such global\ndefine it";
}

static kernel_range range_of(const script *s) {
    return s->range.axes ? s->range : kernel_range_1d(1);
}

void script_free(script *s) {
    kernel_program_free(s->program);
    s->program = NULL;
}

bool script_compile(script *s) {
    static const kernel_object arguments[THINGS] = {0, 1, 2, 3, 4, 5};
    word words[WORDS];
    const char *text = s->text;
    kernel_request request = {THINGS, split(&text, words) - 3, arguments, .range = range_of(s)};
    script_free(s);
    s->program = kernel_compile(&(kernel_language){rules_of(s), describe, member, walk, s},
                                &request, &s->diagnostic);
    return s->program;
}

static kernel_status bind(kernel_instance *kernel, const kernel_input *input, const thing *from) {
    const kernel_description *d = &from->description;
    if (input->kind == KERNEL_KIND_NUMBER)
        return kernel_bind_int(kernel, input->name, d->integer);
    return kernel_bind_array(
        kernel, input->name,
        kernel_input_view(input, kernel_view_1d(d->type, from->data, d->extent[0])));
}

kernel_status script_run(script *s) {
    if (!s->program && !script_compile(s))
        return kernel_last_error()->status;
    const char *unit = s->unit ? s->unit : getenv("KERNELCAST_UNIT");
    kernel_instance *kernel = kernel_create(s->program->module, NULL);
    kernel_status status = kernel_set_unit(kernel, unit ? unit : "vm");
    for (int i = 0; !status && i < s->program->input_count; i++)
        status = bind(kernel, &s->program->inputs[i], &s->things[s->program->inputs[i].object]);
    status = status ? status : kernel_execute(kernel, range_of(s));
    s->error = *kernel_last_error();
    s->error_class = status ? kernel_program_explain(s->program, &s->error) : NULL;
    EXPECT(status || ran_on(kernel, unit ? unit : "vm"));
    kernel_free(kernel);
    return status;
}
