/* A routine's loops, and its live registers. A loop is the text from a label to the last jump back
 * to it; every cycle lies within such stretches, whatever its shape. */
#include "frontends/typing/routine.h"

static void include(uint64_t *set, int reg) {
    set[reg / 64] |= UINT64_C(1) << reg % 64;
}

static uint64_t *new_set(typer *t, const kernel_routine *routine) {
    return typer_spend(t, routine->words / 16) ? ARENA_NEW(&t->memory, uint64_t, routine->words)
                                               : NULL;
}

static bool find_labels(typer *t, kernel_routine *routine) {
    const kernel_statement *statements = routine->statements.at;
    const char *wrong = NULL;
    for (uint32_t p = 0; p < routine->statements.count && !typer_failed(t); p++) {
        const kernel_statement *s = &statements[p];
        if (s->action == KERNEL_DO_LABEL) {
            routine_label *label = &routine->labels[s->label];
            wrong = label->placed ? "places a label twice" : wrong;
            *label = (routine_label){.placed = true, .position = p, .live = new_set(t, routine)};
        } else if (routine_jumps(s->action) && routine->labels[s->label].placed) {
            routine->labels[s->label].last_return = p;
        }
        for (int i = 0; s->action == KERNEL_DO_CLOSURE && i < s->count; i++)
            include(routine->captured, s->operands[i]);
    }
    for (uint32_t p = 0; p < routine->statements.count; p++)
        if (routine_jumps(statements[p].action) && !routine->labels[statements[p].label].placed)
            wrong = "jumps to a label that is never placed";
    if (wrong)
        typer_fail(t, "the walker's code for '%s' %s", routine->heading.name, wrong);
    return !typer_failed(t);
}

static void mark_loop(typer *t, kernel_routine *routine, routine_label *head) {
    head->assigned = new_set(t, routine);
    if (!typer_spend(t, (head->last_return - head->position) / 16))
        return;
    for (uint32_t p = head->position; p <= head->last_return; p++) {
        const kernel_statement *s = &routine->statements.at[p];
        routine->loop_end[p] = head->last_return;
        for (int i = routine_targets(s); i-- > 0;)
            include(head->assigned, s->target + i);
        if (s->action == KERNEL_DO_NEXT)
            include(head->assigned, s->operands[0]);
    }
}

/* Turns what is live after a statement into what is live before it. */
static void step_back(const kernel_routine *routine, const kernel_statement *s, uint64_t *live) {
    if (routine_stops(s->action))
        memcpy(live, routine->captured, routine->words * sizeof *live);
    for (int i = routine_targets(s); i-- > 0;)
        if (!routine_has(routine->captured, s->target + i))
            live[(s->target + i) / 64] &= ~(UINT64_C(1) << (s->target + i) % 64);
    for (uint32_t w = 0; routine_jumps(s->action) && w < routine->words; w++)
        live[w] |= routine->labels[s->label].live[w];
    for (int i = 0; i < s->count; i++)
        include(live, s->operands[i]);
}

/* Gives whether a loop's head learnt something, which its jumps back have yet to see. */
static bool propagate(const kernel_routine *routine, uint64_t *live) {
    bool changed = false;
    size_t size = routine->words * sizeof *live;
    memcpy(live, routine->captured, size);
    for (uint32_t p = routine->statements.count; p-- > 0;) {
        const kernel_statement *s = &routine->statements.at[p];
        step_back(routine, s, live);
        if (s->action == KERNEL_DO_LABEL) {
            const routine_label *label = &routine->labels[s->label];
            changed |= label->last_return && memcmp(label->live, live, size) != 0;
            memcpy(label->live, live, size);
        }
    }
    return changed;
}

static void list_carried(typer *t, const kernel_routine *routine, routine_label *label) {
    for (uint32_t w = 0; label->live && w < routine->words; w++)
        for (uint64_t rest = label->live[w]; rest; rest &= rest - 1)
            (void)VECTOR_PUSH(&t->memory, &label->carried, (int)w * 64 + __builtin_ctzll(rest));
    typer_spend(t, label->carried.count / 4);
}

static bool analyse(typer *t, kernel_routine *routine) {
    uint32_t count = routine->statements.count;
    routine->words = (uint32_t)routine->register_count / 64 + 1;
    routine->labels = ARENA_NEW(&t->memory, routine_label, routine->label_count + 1);
    routine->loop_end = ARENA_NEW(&t->memory, uint32_t, count + 1);
    routine->captured = new_set(t, routine);
    uint64_t *live = new_set(t, routine);
    if (typer_failed(t) || !find_labels(t, routine))
        return false;
    while (typer_spend(t, count / 16 + 1) && propagate(routine, live))
        continue;
    for (uint32_t p = 0; p < count && !typer_failed(t); p++) {
        if (routine->statements.at[p].action != KERNEL_DO_LABEL)
            continue;
        routine_label *label = &routine->labels[routine->statements.at[p].label];
        list_carried(t, routine, label);
        if (label->last_return)
            mark_loop(t, routine, label);
    }
    return !typer_failed(t);
}

bool routine_analyse(typer *t, kernel_routine *routine) {
    if (!routine->labels && !analyse(t, routine))
        routine->labels = NULL;
    return routine->labels;
}

const uint64_t *routine_live_at(typer *t, const kernel_routine *routine, uint32_t position) {
    const kernel_statement *statements = routine->statements.at;
    uint32_t end = position;
    while (end < routine->statements.count && statements[end].action != KERNEL_DO_LABEL)
        end++;
    uint64_t *live = new_set(t, routine);
    if (!live || !typer_spend(t, (end - position) / 16))
        return NULL;
    if (end < routine->statements.count)
        memcpy(live, routine->labels[statements[end].label].live, routine->words * sizeof *live);
    while (end-- > position)
        step_back(routine, &statements[end], live);
    return live;
}
