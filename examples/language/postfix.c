/* A whole language on kernelcast_typing.h. Its words work on a stack, whose nth place is register
 * 26 + n; the letters are variables, of which a and b are the parameters. docs/languages.md goes
 * through it. */
#include <kernelcast_typing.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LETTERS = 26, DEEPEST = 16, LENGTH = 8 };
enum { PROGRAM, INPUT, OUTPUT }; /* the handles of its three objects */

/* b[i] = the number of Collatz steps from a[i] down to 1 */
static const char source[] = "id >i  a i @ >n  0 >s "
                             "begin n 1 > while "
                             "    n 2 % if n 3 * 1 + >n else n 2 // >n then  s 1 + >s "
                             "repeat "
                             "b i s !";

typedef struct walker {
    kernel_routine *routine;
    kernel_span span;
    int top;                   /* the register above the stack */
    int labels, open[DEEPEST]; /* each `if` and `begin` has two labels, and this has the first */
    int depth;
} walker;

/* Adds a statement that pops `count` operands, and pushes `results`. */
static void add(walker *w, int count, int results, kernel_statement s) {
    w->top -= count;
    const int popped[] = {w->top, w->top + 1, w->top + 2};
    s.operands = s.operands ? s.operands : popped;
    s.count += count;
    s.target = results ? w->top : s.target;
    s.results = results;
    s.span = w->span;
    kernel_routine_add(w->routine, &s);
    w->top += results;
}

static void push(walker *w, kernel_description literal) {
    add(w, 0, 1, (kernel_statement){KERNEL_DO_LITERAL, .literal = &literal});
}

static void push_integer(walker *w, int64_t n) {
    push(w,
         (kernel_description){KERNEL_KIND_NUMBER, .type = KERNEL_I64, .weak = true, .integer = n});
}

static void go(walker *w, kernel_action action, int which) {
    add(w, action == KERNEL_DO_JUMP_UNLESS, 0,
        (kernel_statement){action, .label = w->open[w->depth] + which});
}

static bool control(walker *w, const char *word) {
    bool is_if = !strcmp(word, "if"), is_then = !strcmp(word, "then");
    if ((is_if || !strcmp(word, "begin")) && w->depth + 1 < DEEPEST) {
        w->open[++w->depth] = w->labels += 2;
        go(w, is_if ? KERNEL_DO_JUMP_UNLESS : KERNEL_DO_LABEL, 0);
    } else if (w->depth && !strcmp(word, "while")) {
        go(w, KERNEL_DO_JUMP_UNLESS, 1);
    } else if (w->depth && !strcmp(word, "else")) {
        go(w, KERNEL_DO_JUMP, 1);
        go(w, KERNEL_DO_LABEL, 0);
    } else if (w->depth && (is_then || !strcmp(word, "repeat"))) {
        go(w, KERNEL_DO_JUMP, is_then);
        go(w, KERNEL_DO_LABEL, 1);
        w->depth--;
    } else {
        return false;
    }
    return true;
}

static void translate(walker *w, const char *word) {
    int operation = 0, letter = word[*word == '>'] - 'a';
    while (operation < KERNEL_IS && strcmp(word, kernel_python_rules()->spelling[operation]) != 0)
        operation++;
    bool variable = letter >= 0 && letter < LETTERS && strlen(word) == 1U + (*word == '>');
    if (operation < KERNEL_IS) {
        add(w, 2, 1, (kernel_statement){KERNEL_DO_OPERATE, .operation = operation});
    } else if (*word >= '0' && *word <= '9') {
        push_integer(w, strtoll(word, NULL, 10));
    } else if (variable && *word == '>') {
        add(w, 1, 0, (kernel_statement){KERNEL_DO_MOVE, .target = letter});
    } else if (variable) {
        add(w, 0, 1, (kernel_statement){KERNEL_DO_MOVE, .count = 1, .operands = &letter});
    } else if (!strcmp(word, "@")) {
        add(w, 2, 1, (kernel_statement){.action = KERNEL_DO_GET});
    } else if (!strcmp(word, "!")) {
        add(w, 3, 0, (kernel_statement){.action = KERNEL_DO_SET});
    } else if (!strcmp(word, "id")) {
        push(w, (kernel_description){KERNEL_KIND_BUILTIN, .text = "kernelcast.global_id"});
        push_integer(w, 0);
        add(w, 2, 1, (kernel_statement){.action = KERNEL_DO_CALL});
    } else if (!control(w, word)) {
        add(w, 0, 0, (kernel_statement){KERNEL_DO_REFUSE, .text = "this word is unknown here"});
    }
}

static const char *walk(void *text, kernel_object function, kernel_routine *routine) {
    (void)function;
    walker w = {.routine = routine, .top = LETTERS};
    kernel_routine_begin(routine, &(kernel_heading){"main", "postfix", 1, .parameter_count = 2});
    for (int i = 0; i < LETTERS; i++)
        kernel_routine_name(routine, i, (char[]){(char)('a' + i), '\0'});
    char word[32];
    for (int at = 0, used; sscanf((char *)text + at, "%31s%n", word, &used) == 1; at += used) {
        w.span = (kernel_span){1, at + used - (int)strlen(word) + 1, at + used + 1};
        translate(&w, word);
    }
    add(&w, 0, 0, (kernel_statement){.action = KERNEL_DO_RETURN});
    return NULL;
}

static const char *describe(void *text, kernel_object object, kernel_description *description) {
    *description = object == PROGRAM ? (kernel_description){KERNEL_KIND_FUNCTION, .identity = text}
                                     : (kernel_description){KERNEL_KIND_ARRAY, .type = KERNEL_I32,
                                                            .rank = 1, .extent = {LENGTH}};
    return NULL;
}

int main(int argc, char **argv) {
    int32_t arrays[][LENGTH] = {[INPUT] = {1, 2, 3, 6, 7, 9, 27, 97}, [OUTPUT] = {0}};
    kernel_language language = {kernel_python_rules(), describe, NULL, walk,
                                argc > 1 ? argv[1] : (char *)source};
    kernel_request request = {PROGRAM, 2, .arguments = (kernel_object[]){INPUT, OUTPUT}};
    kernel_diagnostic diagnostic;
    kernel_program *program = kernel_compile(&language, &request, &diagnostic);
    kernel_instance *kernel = program ? kernel_create(program->module, NULL) : NULL;
    bool failed = !kernel;
    for (int i = 0; !failed && i < program->input_count; i++)
        failed = kernel_bind_array(
            kernel, program->inputs[i].name,
            kernel_view_1d(KERNEL_I32, arrays[program->inputs[i].object], LENGTH));
    failed = failed || kernel_execute(kernel, kernel_range_1d(LENGTH));
    if (failed)
        fprintf(stderr, "%s\n", kernel_last_error()->message);
    for (int i = 0; !failed && i < LENGTH; i++)
        printf("%d%c", arrays[OUTPUT][i], i + 1 < LENGTH ? ' ' : '\n');
    kernel_free(kernel);
    kernel_program_free(program);
    return failed;
}
