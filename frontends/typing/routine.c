/* Takes in a walker's statements. What is kept has the operands that its action needs. */
#include "frontends/typing/routine.h"

#include "frontends/typing/object.h"

#include <sys/param.h>

enum { ANY = -1, RESULTS = -1 };

static const struct {
    int operands, targets;
} forms[] = {
    [KERNEL_DO_LITERAL] = {0, 1},      [KERNEL_DO_MOVE] = {1, 1},
    [KERNEL_DO_UNSET] = {0, 1},        [KERNEL_DO_OUTER] = {0, 1},
    [KERNEL_DO_OPERATE] = {2, 1},      [KERNEL_DO_TUPLE] = {ANY, 1},
    [KERNEL_DO_SPREAD] = {1, RESULTS}, [KERNEL_DO_SLICE] = {3, 1},
    [KERNEL_DO_JOIN] = {ANY, 1},       [KERNEL_DO_GET] = {2, 1},
    [KERNEL_DO_SET] = {3, 0},          [KERNEL_DO_UPDATE] = {3, 0},
    [KERNEL_DO_CALL] = {ANY, RESULTS}, [KERNEL_DO_RETURN] = {ANY, 0},
    [KERNEL_DO_CLOSURE] = {ANY, 1},    [KERNEL_DO_CAPTURED] = {0, 1},
    [KERNEL_DO_CLOSE] = {0, 0},        [KERNEL_DO_LABEL] = {0, 0},
    [KERNEL_DO_JUMP] = {0, 0},         [KERNEL_DO_JUMP_IF] = {1, 0},
    [KERNEL_DO_JUMP_UNLESS] = {1, 0},  [KERNEL_DO_ITERATE] = {1, 1},
    [KERNEL_DO_COUNT] = {3, 1},        [KERNEL_DO_NEXT] = {1, RESULTS},
    [KERNEL_DO_ASSERT] = {1, 0},       [KERNEL_DO_RAISE] = {0, 0},
    [KERNEL_DO_REFUSE] = {0, 0},
};

int routine_targets(const kernel_statement *statement) {
    if (forms[statement->action].targets != RESULTS)
        return forms[statement->action].targets;
    return statement->results == KERNEL_PACK ? 1 : statement->results;
}

static int operands_needed(const kernel_statement *s) {
    switch (s->action) {
    case KERNEL_DO_OPERATE: return s->operation < KERNEL_NEGATE ? 2 : 1;
    case KERNEL_DO_GET:
    case KERNEL_DO_SET:
    case KERNEL_DO_UPDATE: return forms[s->action].operands - (s->name != NULL);
    case KERNEL_DO_CALL: return MAX(s->count, 1);
    default: return forms[s->action].operands == ANY ? s->count : forms[s->action].operands;
    }
}

static bool make_room(int *count, int first, int more) {
    if (first < 0 || more < 0)
        return false;
    *count = (int)MAX(*count, MIN((int64_t)first + more, TYPER_MAX_REGISTERS + 1));
    return true;
}

/* What is wrong with a statement, or NULL. */
static const char *admit(kernel_routine *routine, const kernel_statement *s) {
    if ((unsigned)s->action >= COUNT_OF(forms))
        return "its action is unknown";
    if ((s->action == KERNEL_DO_OPERATE && (unsigned)s->operation > KERNEL_LENGTH) ||
        (s->action == KERNEL_DO_UPDATE && (unsigned)s->operation >= KERNEL_NEGATE))
        return "its operation is unknown";
    int needed = operands_needed(s);
    if (needed && (needed < 0 || s->count != needed || !s->operands))
        return "it has the wrong number of operands";
    if ((s->action == KERNEL_DO_LITERAL && !s->literal) ||
        (s->action == KERNEL_DO_CLOSURE && !s->routine) ||
        (s->action == KERNEL_DO_REFUSE && !s->text))
        return "it lacks its literal, routine or text";
    bool fits =
        !routine_targets(s) || make_room(&routine->register_count, s->target, routine_targets(s));
    for (int i = 0; i < needed; i++)
        fits &= make_room(&routine->register_count, s->operands[i], 1);
    if (s->action == KERNEL_DO_LABEL || routine_jumps(s->action))
        fits &= make_room(&routine->label_count, s->label, 1);
    return fits ? NULL : "registers and labels count from 0";
}

static void copy_lists(typer *t, kernel_statement *s) {
    int *operands = ARENA_NEW(&t->memory, int, s->count);
    const char **names = s->names ? ARENA_NEW(&t->memory, const char *, s->count) : NULL;
    bool named = false;
    for (int i = 0; i < s->count && !t->memory.failed; i++) {
        operands[i] = s->operands[i];
        if (names && s->names[i]) {
            names[i] = typer_copy(t, s->names[i]);
            named = true;
        }
    }
    s->operands = operands;
    s->names = named ? names : NULL;
}

void kernel_routine_add(kernel_routine *routine, const kernel_statement *statement) {
    if (!routine || typer_failed(routine->typer))
        return;
    typer *t = routine->typer;
    const char *wrong = admit(routine, statement);
    if (wrong) {
        typer_fail(t, "the walker gave a bad statement for line %d of '%s': %s",
                   statement->span.line, routine->heading.name, wrong);
        return;
    }
    if (MAX(routine->register_count, routine->label_count) > TYPER_MAX_REGISTERS) {
        typer_fail(t,
                   "'%s' is too long: by line %d it needs more than %d registers or labels\nsplit "
                   "it into several functions",
                   routine->heading.name, statement->span.line, TYPER_MAX_REGISTERS);
        return;
    }
    kernel_statement copy = *statement;
    copy.count = operands_needed(statement);
    copy.name = typer_copy(t, copy.name);
    copy.text = typer_copy(t, copy.text);
    if (copy.count)
        copy_lists(t, &copy);
    else
        copy.names = NULL;
    if (copy.action == KERNEL_DO_LITERAL)
        copy.literal = object_copy_description(t, copy.literal);
    (void)VECTOR_PUSH(&t->memory, &routine->statements, copy);
}

void kernel_routine_begin(kernel_routine *routine, const kernel_heading *heading) {
    if (!routine)
        return;
    typer *t = routine->typer;
    routine->heading = *heading;
    routine->heading.name = heading->name ? typer_copy(t, heading->name) : "function";
    routine->heading.file = heading->file ? typer_copy(t, heading->file) : "?";
    if (heading->parameter_count < 0 || heading->parameter_count >= TYPER_MAX_ITEMS)
        typer_fail(t, "'%s' has %d parameters; the limit is %d", routine->heading.name,
                   heading->parameter_count, TYPER_MAX_ITEMS - 1);
    else
        make_room(&routine->register_count, heading->parameter_count, 1);
}

void kernel_routine_name(kernel_routine *routine, int reg, const char *name) {
    if (!routine)
        return;
    routine_name entry = {routine->statements.count, reg, typer_copy(routine->typer, name)};
    (void)VECTOR_PUSH(&routine->typer->memory, &routine->names, entry);
}

const char *routine_name_of(const kernel_routine *routine, int reg, uint32_t position) {
    const char *name = NULL;
    for (uint32_t i = 0; i < routine->names.count && routine->names.at[i].from <= position; i++)
        if (routine->names.at[i].reg == reg)
            name = routine->names.at[i].name;
    return name;
}

static kernel_routine *create(typer *t, object *function) {
    kernel_routine *routine = ARENA_NEW(&t->memory, kernel_routine, 1);
    if (routine) {
        *routine = (kernel_routine){.typer = t, .function = function};
        kernel_routine_begin(routine, &(kernel_heading){0});
    }
    return routine;
}

kernel_routine *kernel_routine_nest(kernel_routine *routine) {
    return routine ? create(routine->typer, routine->function) : NULL;
}

kernel_routine *routine_of(typer *t, object *function) {
    const void *identity = function->description->identity;
    for (uint32_t i = 0; identity && !function->routine && i < t->routines.count; i++)
        if (t->routines.at[i]->function->description->identity == identity)
            function->routine = t->routines.at[i];
    if (!function->routine && !function->refusal && !typer_failed(t)) {
        kernel_routine *routine = create(t, function);
        if (!routine)
            return NULL;
        const char *refusal = t->language->walk(t->language->user, function->handle, routine);
        function->refusal = t->problem && !refusal ? t->problem->text : typer_copy(t, refusal);
        if (!function->refusal && VECTOR_PUSH(&t->memory, &t->routines, routine))
            function->routine = routine;
    }
    if (function->refusal)
        typer_fail(t, "%s", function->refusal);
    return typer_failed(t) ? NULL : function->routine;
}
