/* The builtins that take text: print, ord, and Lua's assert and error. */
#include "frontends/typing/builtin.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "vm/module.h"

/* A line is a list of these. */
typedef struct phrase {
    term *x;              /* a number to show, or a bool that chooses the text; or NULL */
    const char *texts[2]; /* for false and for true; NULL for a number */
} phrase;

typedef struct line {
    VECTOR(phrase) phrases;
    int choices;
} line;

/* Each choice doubles the instructions that print the line. */
enum { MOST_CHOICES = 6 };

static void add_text(typer *t, line *l, const char *text) {
    (void)VECTOR_PUSH(&t->memory, &l->phrases, (phrase){.texts = {text, text}});
}

static void add_choice(typer *t, line *l, term *condition, const char *no, const char *yes) {
    if (term_is_constant(condition))
        add_text(t, l, condition->bits ? yes : no);
    else if (l->choices++ < MOST_CHOICES)
        (void)VECTOR_PUSH(&t->memory, &l->phrases, (phrase){condition, {no, yes}});
    else
        typer_fail(t,
                   "one print can show %d bools and complex numbers\nprint them on several lines",
                   MOST_CHOICES);
}

static void add_number(typer *t, line *l, term *x) {
    const char *const *truth = t->rules->truth;
    if (term_type(x) == KERNEL_BOOL && strcmp(truth[1], "true") != 0)
        add_choice(t, l, x, truth[0], truth[1]);
    else
        (void)VECTOR_PUSH(&t->memory, &l->phrases, (phrase){.x = x});
}

static void add_value(typer *t, line *l, const value *v);

static void add_items(typer *t, line *l, const value *list, const char *between) {
    for (int i = 0; i < list->count && typer_spend(t, 1); i++) {
        add_text(t, l, i ? between : "");
        add_value(t, l, list->items[i]);
    }
}

static void add_value(typer *t, line *l, const value *v) {
    v = value_present(t, v);
    if (l->phrases.count > TYPER_MAX_VALUE) {
        typer_fail(t, "this is too much for one line\nprint it on several");
    } else if (v->kind == VALUE_NUMBER) {
        add_number(t, l, v->term);
    } else if (v->kind == VALUE_STRING || v->kind == VALUE_NONE) {
        add_text(t, l, v->kind == VALUE_NONE ? t->rules->none : v->text);
    } else if (v->kind == VALUE_TYPE) {
        add_text(t, l, value_type_name(t, v->tag));
    } else if (v->kind == VALUE_TEXT) {
        add_items(t, l, v, "");
    } else if (v->kind == VALUE_COMPLEX) {
        term *imaginary = v->items[1]->term;
        add_text(t, l, "(");
        add_number(t, l, v->items[0]->term);
        add_choice(t, l, term_with(t, KERNEL_OP_LT, imaginary, 0), "+", "-");
        add_number(t, l, term_unary(t, KERNEL_OP_ABS, imaginary));
        add_text(t, l, "j)");
    } else if (sequence_is_tuple(v)) {
        v = sequence_tuple(t, v);
        add_text(t, l, "(");
        add_items(t, l, v, ", ");
        add_text(t, l, v->count == 1 ? ",)" : ")");
    } else {
        typer_fail(t, "a kernel cannot show %s\nshow numbers and strings", value_name(t, v));
    }
}

/* `chosen` has a bit for each choice. For print, braces are doubled and each number is {}. */
static const char *spell(typer *t, const line *l, unsigned chosen, term_list *numbers) {
    VECTOR(char) text = {0};
    for (uint32_t i = 0; i < l->phrases.count; i++) {
        const phrase *p = &l->phrases.at[i];
        const char *part = p->texts[0] ? p->texts[p->x && chosen & 1] : numbers ? "{}" : "?";
        chosen >>= p->x && p->texts[0];
        if (numbers && !p->texts[0])
            (void)VECTOR_PUSH(&t->memory, numbers, p->x);
        for (; *part; part++)
            for (int n = numbers && p->texts[0] && strchr("{}", *part) ? 2 : 1; n > 0; n--)
                (void)VECTOR_PUSH(&t->memory, &text, *part);
    }
    if (text.count > VM_MAX_STRING || (numbers && numbers->count > VM_MAX_PRINTED))
        typer_fail(t, "a line can show %d numbers and %d bytes of text\nprint it on several lines",
                   VM_MAX_PRINTED, VM_MAX_STRING);
    return VECTOR_PUSH(&t->memory, &text, '\0') ? text.at : "";
}

static void print_from(typer *t, const line *l, uint32_t first, int depth, unsigned chosen) {
    while (first < l->phrases.count && !(l->phrases.at[first].x && l->phrases.at[first].texts[0]))
        first++;
    if (first == l->phrases.count) {
        term_list numbers = {0};
        const char *text = spell(t, l, chosen, &numbers);
        term_append(t, TERM_EFFECT, KERNEL_OP_PRINT, (vm_type){0}, (int)numbers.count, numbers.at)
            ->text = text;
        return;
    }
    int yes = term_label(t), done = term_label(t);
    term_jump(t, l->phrases.at[first].x, yes);
    print_from(t, l, first + 1, depth + 1, chosen);
    term_jump(t, NULL, done);
    term_place(t, yes);
    print_from(t, l, first + 1, depth + 1, chosen | 1U << depth);
    term_place(t, done);
}

static const value *print(typer *t, const builtin_use *use) {
    const value *between = use->at[0], *end = use->at[1];
    if (between && between->kind != VALUE_STRING)
        return typer_fail(t, "the separator must be a string, not %s", value_name(t, between));
    if (end && (end->kind != VALUE_STRING || strcmp(end->text, "\n") != 0))
        return typer_fail(t, "a kernel prints whole lines\nleave out 'end'");
    line l = {0};
    add_items(t, &l, use->rest, between ? between->text : t->rules->separator);
    if (!typer_failed(t))
        print_from(t, &l, 0, 0, 0);
    return builtin_nothing(t);
}

/* A trap's message is fixed, so a number in it shows as a question mark. */
static const char *message_of(typer *t, const value *v, const char *otherwise) {
    line l = {0};
    if (!v)
        return otherwise;
    add_value(t, &l, v);
    return spell(t, &l, 0, NULL);
}

static const value *require(typer *t, const builtin_use *use) {
    term *truth = value_truth(t, use->at[0]);
    term_check(t, truth, NULL, message_of(t, use->at[1], "assertion failed!"));
    t->ended |= term_equals(truth, 0);
    return use->at[0]->kind == VALUE_OPTIONAL ? use->at[0]->items[1] : use->at[0];
}

static const value *raise_error(typer *t, const builtin_use *use) {
    term_check(t, term_bool(t, false), t->rules->value_error,
               message_of(t, use->at[0], t->rules->none));
    t->ended = true;
    return builtin_nothing(t);
}

static const value *code_of_character(typer *t, const builtin_use *use) {
    const value *character = use->at[0];
    if (character->kind != VALUE_STRING || strlen(character->text) != 1)
        return typer_fail(t, "ord() in a kernel takes one ASCII character other than NUL\n"
                             "write the number itself; an element of bytes is one already");
    return value_int(t, character->text[0]);
}

const builtin builtin_text[] = {
    {"builtins.ord", code_of_character, "c", 0},
    {"builtins.print", print, "* sep end flush", 0},
    {"lua.print", print, "*", 0},
    {"lua.assert", require, "v ? message", 0},
    {"lua.error", raise_error, "? message", 0},
    {0},
};
