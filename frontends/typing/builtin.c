/* Finds builtins by name, and matches arguments to their parameters. */
#include "frontends/typing/builtin.h"

#include "frontends/typing/sequence.h"

static const builtin *const tables[] = {
    builtin_cooperation,  builtin_basics,      builtin_storage,    builtin_maths,
    builtin_numeric,      builtin_text,        builtin_random,     builtin_tile_dtypes,
    builtin_tile_folds,   builtin_tile_layout, builtin_tile_maths, builtin_tile_memory,
    builtin_tile_products};

const char *kernel_builtin_name(int index) {
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const builtin *b = tables[i]; b->name; b++)
            if (index-- == 0)
                return b->name;
    return NULL;
}

const value *builtin_value(typer *t, const char *name, const value *first) {
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const builtin *b = tables[i]; b->name; b++)
            if (strcmp(b->name, name) == 0) {
                const value *found = value_make(t, (value){.kind = VALUE_BUILTIN, .detail = b});
                return first ? value_pair(t, VALUE_METHOD, found, first) : found;
            }
    return typer_fail(t, "a kernel cannot use '%s'", name);
}

const value *builtin_nothing(typer *t) {
    return t->rules->multiple_results ? value_of(t, VALUE_PACK, 0, NULL) : &value_none;
}

const value *builtin_several(typer *t, int count, const value *const *items) {
    bool packed = t->rules->multiple_results;
    value all = {packed ? VALUE_PACK : VALUE_TUPLE, .tag = packed, .count = count, .items = items};
    return value_make(t, all);
}

int builtin_type(typer *t, const value *v) {
    if (!v || v->kind == VALUE_TYPE)
        return v ? v->tag : KERNEL_F64;
    for (int type = KERNEL_BOOL; v->kind == VALUE_STRING && type <= KERNEL_BF16; type++) {
        if (strcmp(v->text, kernel_type_name(type)) == 0 ||
            strcmp(v->text, value_numpy_name(type)) == 0)
            return type;
        if (vm_is_float(type) && strcmp(v->text, value_numpy_name(type + VALUE_COMPLEX_TYPE)) == 0)
            return type + VALUE_COMPLEX_TYPE;
    }
    typer_fail(t, "%s is not a type of element\ngive a scalar type, or a name such as \"f32\"",
               v->kind == VALUE_STRING ? typer_format(t, "\"%s\"", v->text) : value_name(t, v));
    return KERNEL_F64;
}

int builtin_choice(typer *t, const value *v, const char *what, const char *const *words) {
    char list[128] = "";
    for (int i = 0; words[i]; i++) {
        if (v->kind == VALUE_STRING && strcmp(v->text, words[i]) == 0)
            return i;
        text_append(list, sizeof list, "%s\"%s\"",
                    !i             ? ""
                    : words[i + 1] ? ", "
                                   : " or ",
                    words[i]);
    }
    const char *given =
        v->kind == VALUE_STRING ? typer_format(t, "\"%s\"", v->text) : value_name(t, v);
    typer_fail(t, "%s cannot be %s\nuse %s", what, given, list);
    return 0;
}

/* ---- Arguments ---- */

typedef struct signature {
    const char *names[BUILTIN_MAX_PARAMETERS];
    int lengths[BUILTIN_MAX_PARAMETERS];
    int count, required, positional;
    bool variadic;
} signature;

static signature parse_signature(const char *text) {
    signature s = {.required = -1};
    for (int length; *text; text += length + (text[length] == ' ')) {
        length = (int)strcspn(text, " ");
        if (*text == '?' || *text == '*') {
            s.required = s.required < 0 ? s.count : s.required;
            s.variadic |= *text == '*';
            continue;
        }
        s.names[s.count] = text;
        s.lengths[s.count++] = length;
        s.positional += !s.variadic;
    }
    s.required = s.required < 0 ? s.count : s.required;
    return s;
}

static void bind_keyword(typer *t, const signature *s, builtin_use *use, const char *name,
                         const value *v) {
    for (int p = 0; p < s->count; p++) {
        if (strncmp(name, s->names[p], (size_t)s->lengths[p]) != 0 || name[s->lengths[p]])
            continue;
        if (use->at[p])
            typer_fail(t, "%s() is given '%s' twice\ngive it once", use->name, name);
        use->at[p] = v;
        return;
    }
    char known[128] = "";
    for (int p = 0; p < s->count; p++)
        text_append(known, sizeof known, "%s%.*s", p ? ", " : "it has ", s->lengths[p],
                    s->names[p]);
    typer_fail(t, "in a kernel, %s() has no parameter '%s'\n%s", use->name, name,
               s->count ? known : "leave it out");
}

static void bind(typer *t, const signature *s, builtin_use *use, const value *arguments) {
    VECTOR(const value *) rest = {0};
    int given = 0;
    for (int i = 0; i < arguments->count; i++) {
        const value *v = arguments->items[i];
        /* A language without keywords gives them as the fields of a last argument. */
        bool fields = t->rules->fields_are_items && v->kind == VALUE_TUPLE && v->names &&
                      given >= s->required && !s->variadic && !sequence_tuple(t, v)->count;
        for (int k = 0; fields && k < v->count; k++)
            bind_keyword(t, s, use, v->names[k], v->items[k]);
        if (fields)
            continue;
        if (arguments->names && arguments->names[i])
            bind_keyword(t, s, use, arguments->names[i], v);
        else if (given < s->positional)
            use->at[given++] = v;
        else if (s->variadic)
            (void)VECTOR_PUSH(&t->memory, &rest, v);
        else if (!t->rules->multiple_results)
            typer_fail(t, "in a kernel, %s() takes at most %d argument%s\nleave out the others",
                       use->name, s->positional, s->positional == 1 ? "" : "s");
    }
    use->rest = value_of(t, VALUE_TUPLE, (int)rest.count, rest.at);
}

static const char *short_name(const char *name) {
    static const char *const implied[] = {"kernelcast.", "builtins.", "lua."};
    for (size_t i = 0; i < COUNT_OF(implied); i++)
        if (strncmp(name, implied[i], strlen(implied[i])) == 0)
            return name + strlen(implied[i]);
    return name;
}

const value *builtin_call(typer *t, const value *callee, const value *arguments) {
    const builtin *b = callee->detail;
    signature s = parse_signature(b->parameters);
    builtin_use use = {.name = short_name(b->name), .variant = b->variant};

    bind(t, &s, &use, arguments);
    for (int p = 0; p < s.count; p++) {
        if (p < s.required && !use.at[p])
            typer_fail(t, "%s() needs its argument '%.*s'\nadd it to the call", use.name,
                       s.lengths[p], s.names[p]);
        if (p >= s.required && use.at[p] && use.at[p]->kind == VALUE_NONE)
            use.at[p] = NULL;
    }
    return typer_failed(t) ? t->no_value : b->run(t, &use);
}
