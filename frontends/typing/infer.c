/* The sweeps: jumps, labels and returns. */
#include "frontends/typing/infer.h"

#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"

static const value **new_values(typer *t, uint32_t count) {
    return typer_spend(t, count / 4) ? ARENA_NEW(&t->memory, const value *, count) : NULL;
}

static edge *add_edge(typer *t, edge **list, uint32_t count) {
    edge *made = ARENA_NEW(&t->memory, edge, 1);
    const value **values = new_values(t, count);
    if (!made || !values)
        return NULL;
    *made = (edge){t->piece, t->span, values, *list};
    return *list = made;
}

static void add_path(typer *t, int label) {
    frame *f = t->frame;
    const routine_label *target = &f->routine->labels[label];
    edge *path = add_edge(t, &f->junctions[label].edges, target->carried.count);
    for (uint32_t i = 0; path && i < target->carried.count; i++)
        path->values[i] = f->registers[target->carried.at[i]];
}

/* ---- Labels ---- */

/* Whether a variable that enters a loop as a literal takes the type that the loop gives it. A hash
 * that starts as 0 and meets a uint32 must go on wrapping after the loop. */
static bool adopts(typer *t, const value *entering, const value *returning) {
    return entering && entering->kind == VALUE_NUMBER && returning->kind == VALUE_NUMBER &&
           entering->weak && !returning->weak && term_is_constant(entering->term) &&
           vm_is_integer(term_type(entering->term)) && vm_is_integer(term_type(returning->term)) &&
           term_equals(scalar_fits(t, entering->term, term_type(returning->term)), 1);
}

static const value *join_paths(typer *t, const junction *j, uint32_t index) {
    const value *joined = NULL;
    for (const edge *path = j->edges; path; path = path->next)
        joined =
            joined ? merge_join(t, j->owner, joined, path->values[index]) : path->values[index];
    return joined;
}

/* What the loop assigns is never a constant, which saves most loops a second sweep. */
static const value *widen(typer *t, const routine_label *head, const junction *j, uint32_t index) {
    const value *v = j->entering[index], *assumed = j->assumed[index];
    if (assumed)
        v = !v || adopts(t, v, assumed) ? merge_vary(t, j->owner, assumed, v != NULL)
                                        : merge_join(t, j->owner, v, assumed);
    return routine_has(head->assigned, head->carried.at[index]) ? merge_vary(t, j->owner, v, true)
                                                                : v;
}

/* Gives whether anything reaches the label. */
static bool arrive(typer *t, int label, bool running) {
    frame *f = t->frame;
    const routine_label *here = &f->routine->labels[label];
    junction *j = &f->junctions[label];
    uint32_t count = here->carried.count;
    if (!j->edges && !j->entered_backwards && (!running || !here->last_return))
        return running;
    if (running)
        add_path(t, label);
    j->owner = merge_begin(t);
    j->entering = new_values(t, count);
    j->values = here->last_return ? new_values(t, count) : j->entering;
    if (here->last_return && !j->assumed)
        j->assumed = new_values(t, count);
    for (uint32_t i = 0; i < count && !typer_failed(t); i++) {
        j->entering[i] = join_paths(t, j, i);
        if (here->last_return)
            j->values[i] = widen(t, here, j, i);
        f->registers[here->carried.at[i]] = j->values[i];
    }
    /* The moves come before a path's jump even if that is conditional: nothing on the way to a
     * label reads the variables that the label owns. */
    for (const edge *path = j->edges; path; path = path->next) {
        t->piece = path->piece;
        t->span = path->span;
        for (uint32_t i = 0; i < count && !typer_failed(t); i++)
            if (path->values[i] != j->values[i])
                merge_assign(t, j->owner, path->values[i], j->values[i]);
    }
    term_place(t, label + 1);
    return true;
}

/* ---- Jumps ---- */

/* Gives whether the head's values cover those that come back to it. */
static bool assume(typer *t, const routine_label *head, junction *j) {
    bool covered = j->values;
    if (!j->assumed)
        j->assumed = new_values(t, head->carried.count);
    for (uint32_t i = 0; i < head->carried.count && !typer_failed(t); i++) {
        const value *v = t->frame->registers[head->carried.at[i]];
        if (j->values && (j->assumed[i] || !adopts(t, j->entering[i], v))) {
            v = merge_join(t, j->owner, j->values[i], v);
            if (v == j->values[i])
                continue;
        }
        j->assumed[i] = j->assumed[i] ? merge_join(t, j->owner, j->assumed[i], v) : v;
        covered = false;
    }
    j->entered_backwards |= !j->values && !typer_failed(t);
    return covered;
}

static void jump_back(typer *t, term *condition, int label) {
    frame *f = t->frame;
    const routine_label *head = &f->routine->labels[label];
    junction *j = &f->junctions[label];
    if (!assume(t, head, j)) {
        f->changed = true;
        return;
    }
    int onward = condition ? term_label(t) : 0;
    if (condition)
        term_jump(t, term_unary(t, KERNEL_OP_NOT, condition), onward);
    term_list variables = {0}, values = {0};
    for (uint32_t i = 0; i < head->carried.count && !typer_failed(t); i++) {
        const value *v = f->registers[head->carried.at[i]];
        if (v != j->values[i]) {
            merge_list(t, j->owner, j->values[i], &variables);
            merge_transfer(t, j->owner, v, j->values[i], &values);
        }
    }
    uint32_t moves = 0;
    for (uint32_t i = 0; i < values.count && !typer_failed(t); i++) {
        variables.at[moves] = variables.at[i];
        values.at[moves] = values.at[i];
        moves += variables.at[i] != values.at[i];
    }
    term_assign_all(t, (int)moves, variables.at, values.at);
    term_jump(t, NULL, label + 1);
    if (condition)
        term_place(t, onward);
}

/* The translator knows a loop's exit by its comparison. */
static term *as_comparison(typer *t, term *condition) {
    const term *test = condition->op == KERNEL_OP_NOT ? condition->operands[0] : condition;
    if (test == condition || test->op < KERNEL_OP_LT || test->op > KERNEL_OP_GE ||
        vm_is_float(term_type(test->operands[0])))
        return condition;
    kernel_op opposite = (kernel_op)(KERNEL_OP_LT + KERNEL_OP_GE - test->op);
    return term_binary(t, opposite, test->operands[0], test->operands[1]);
}

/* Jumps if the condition holds, or always if it is NULL. Gives whether control may go on. */
static bool jump(typer *t, term *condition, int label) {
    const frame *f = t->frame;
    if (typer_failed(t) || (condition && term_equals(condition, 0)))
        return true;
    if (condition && term_is_constant(condition))
        condition = NULL;
    if (condition && !(condition->sources & TERM_UNKNOWN))
        t->branched |= condition->sources;
    uint32_t target = f->routine->labels[label].position, end = f->routine->loop_end[f->position];
    if (target < f->position) {
        jump_back(t, condition, label);
    } else {
        condition = condition && end && target > end ? as_comparison(t, condition) : condition;
        add_path(t, label);
        term_jump(t, condition, label + 1);
    }
    return condition;
}

static bool take_next(typer *t, const kernel_statement *s) {
    const value *iterator = statement_operand(t, s, 0), *item;
    if (!jump(t, loop_is_done(t, iterator), s->label) || typer_failed(t))
        return false;
    t->frame->registers[s->operands[0]] = loop_next(t, iterator, &item);
    statement_yield(t, s, item);
    return true;
}

/* ---- Returns ---- */

/* With a NULL result, the path has trapped. */
static void leave(typer *t, const value *result) {
    edge *path = add_edge(t, &t->frame->returns, 1);
    if (path)
        path->values[0] = result;
    term_place(t, 0);
}

static void give_back(typer *t, const kernel_statement *s) {
    const value *all = statement_operands(t, s, 0, VALUE_PACK), *result = all;
    if (!t->rules->multiple_results)
        result = all->count > 1 ? statement_operands(t, s, 0, VALUE_TUPLE)
                 : all->count   ? all->items[0]
                                : &value_none;
    if (t->instance->caller)
        leave(t, result);
    else if (all->count && all->items[0]->kind != VALUE_NONE)
        typer_fail(t, "a kernel cannot return %s\nstore its results in an array",
                   value_name(t, all->items[0]));
    else
        leave(t, &value_none);
}

/* Joins the results, with those of earlier sweeps if they were used, and makes each return. */
static void finish(typer *t, instance *made) {
    uint32_t owner = merge_begin(t);
    const value *result = made->recursive ? made->result : NULL;
    for (const edge *path = t->frame->returns; path && !typer_failed(t); path = path->next) {
        if (!path->values[0])
            continue;
        result = result ? merge_join(t, owner, result, path->values[0]) : path->values[0];
        t->span = path->span;
        if (result->kind == VALUE_CONFLICT)
            typer_fail(t, "what '%s' returns %s\nreturn the same type on every path",
                       made->routine->heading.name, result->text);
    }
    if (typer_failed(t))
        return;
    result = result ? merge_vary(t, owner, result, false) : NULL;
    t->frame->changed |=
        made->recursive && result && (!made->result || !merge_alike(made->result, result));
    made->result = result;
    made->result_owner = owner;
    for (const edge *path = t->frame->returns; path; path = path->next) {
        term_list values = {0};
        t->piece = path->piece;
        t->span = path->span;
        if (result)
            merge_transfer(t, owner, path->values[0], result, &values);
        term_append(t, TERM_EFFECT, KERNEL_OP_RETURN, (vm_type){0}, (int)values.count, values.at);
    }
}

/* ---- Sweeps ---- */

/* Gives whether control goes on to the next statement. */
static bool step(typer *t, const kernel_statement *s) {
    switch (s->action) {
    case KERNEL_DO_JUMP: return jump(t, NULL, s->label);
    case KERNEL_DO_JUMP_IF: return jump(t, value_truth(t, statement_operand(t, s, 0)), s->label);
    case KERNEL_DO_JUMP_UNLESS: {
        term *truth = value_truth(t, statement_operand(t, s, 0));
        return jump(t, term_unary(t, KERNEL_OP_NOT, truth), s->label);
    }
    case KERNEL_DO_NEXT: return take_next(t, s);
    case KERNEL_DO_RETURN: give_back(t, s); return false;
    default: statement_run(t, s); return true;
    }
}

/* An operand that is never set ends its path, and so excuses what the statement made of it. */
static bool run_statement(typer *t, const kernel_statement *s) {
    for (int i = 0; s->action != KERNEL_DO_CLOSURE && i < s->count && !t->ended; i++)
        if (t->frame->registers[s->operands[i]]->kind == VALUE_UNSET)
            statement_operand(t, s, i);
    statement_check_targets(t, s);
    bool running = !t->ended && step(t, s);
    if (t->ended && !typer_failed(t))
        leave(t, NULL);
    running &= !t->ended;
    t->ended = false;
    return running;
}

static void keep_problem(typer *t, instance *made) {
    if (!made->problem || typer_exhausted(t))
        made->problem = t->problem ? t->problem : made->problem;
    t->problem = NULL;
}

static void sweep(typer *t, instance *made) {
    frame *f = t->frame;
    const kernel_routine *routine = made->routine;
    f->changed = false;
    f->returns = NULL;
    for (int r = 0; r < routine->register_count; r++)
        f->registers[r] = r < made->arguments->count - 1 ? made->arguments->items[r] : &value_unset;
    memset(f->frozen, 0, (size_t)routine->register_count);
    for (int l = 0; l < routine->label_count; l++)
        f->junctions[l] = (junction){.assumed = f->junctions[l].assumed,
                                     .entered_backwards = f->junctions[l].entered_backwards};
    made->problem = NULL;
    made->pieces.count = 0;
    made->label_count = routine->label_count;
    term_place(t, 0);
    bool running = typer_spend(t, 1 + (routine->statements.count + routine->register_count) / 4);
    for (f->position = 0; f->position < routine->statements.count && !typer_exhausted(t);
         f->position++) {
        const kernel_statement *s = &routine->statements.at[f->position];
        t->span = s->span;
        if (s->action == KERNEL_DO_LABEL)
            running = arrive(t, s->label, running);
        else if (running)
            running = run_statement(t, s);
        running &= !t->problem;
        keep_problem(t, made);
    }
    if (running)
        typer_fail(t, "the walker's code for '%s' runs off its end", routine->heading.name);
    if (!f->changed || made->recursive)
        finish(t, made);
    keep_problem(t, made);
}

void infer_instance(typer *t, instance *made) {
    const typer outer = *t;
    frame f = {.routine = made->routine};
    uint32_t older = t->instances.count;
    t->instance = made;
    t->frame = &f;
    t->span = (kernel_span){.line = made->routine->heading.line};
    f.registers = ARENA_NEW(&t->memory, const value *, made->routine->register_count);
    f.frozen = ARENA_NEW(&t->memory, bool, made->routine->register_count);
    f.junctions = ARENA_NEW(&t->memory, junction, made->routine->label_count);
    made->active = true;
    for (f.changed = routine_analyse(t, made->routine); f.changed && !typer_exhausted(t);) {
        /* What was inferred from a recursive call's earlier result no longer holds. */
        if (made->recursive)
            t->instances.count = older;
        sweep(t, made);
    }
    if (made->recursive && made->declares)
        typer_fail(t,
                   "'%s' is recursive, and so cannot declare an array\ndeclare it in the "
                   "kernel, and pass it in",
                   made->routine->heading.name);
    keep_problem(t, made);
    made->active = false;
    t->instance = outer.instance;
    t->frame = outer.frame;
    t->piece = outer.piece;
    t->span = outer.span;
}

bool infer_repeats(const typer *t) {
    return t->instance->repeats || t->frame->routine->loop_end[t->frame->position];
}
