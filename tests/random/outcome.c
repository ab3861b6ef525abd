/* Runs a launch, keeps its effects, and compares them with the oracle's. */
#include "tests/random/outcome.h"

#include "tests/random/draft.h"
#include "tests/random/host.h"
#include "vm/opcode.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void keep_line(void *user, const char *line) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    outcome *result = user;
    pthread_mutex_lock(&lock);
    char *copy = arena_string(&result->memory, line, strlen(line));
    bool kept = VECTOR_PUSH(&result->memory, &result->lines, copy);
    draft_need(kept ? copy : NULL);
    pthread_mutex_unlock(&lock);
}

static int compare_lines(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

outcome outcome_of(const launch *drawn, kernel_instance *kernel) {
    outcome result = {0};
    kernel_set_print(kernel, keep_line, &result);
    if (launch_bind(drawn, kernel) || kernel_execute_passes(kernel, drawn->range, drawn->passes))
        result.error = *kernel_last_error();
    kernel_set_print(kernel, NULL, NULL);
    result.host_digest = host_take_digest();
    if (result.lines.count)
        qsort((void *)result.lines.at, result.lines.count, sizeof(char *), compare_lines);
    for (int i = 0; i < PLAN_ARRAYS; i++) {
        const launch_stretch *stretch = &drawn->stretches[i];
        if (stretch->size)
            result.stretches[i] = memcpy(draft_need(arena_array(&result.memory, stretch->size, 1)),
                                         stretch->bytes, stretch->size);
    }
    return result;
}

void outcome_free(outcome *result) {
    arena_free(&result->memory);
}

static bool errors_agree(const kernel_error *a, const kernel_error *b, bool one_victim, FILE *out) {
    bool same = a->status == b->status && strcmp(a->kernel, b->kernel) == 0;
    if (same && one_victim)
        same = a->line == b->line && a->column == b->column && a->pass == b->pass &&
               memcmp(a->item, b->item, sizeof a->item) == 0 && a->index == b->index &&
               a->extent == b->extent && strcmp(a->message, b->message) == 0;
    if (!same)
        fprintf(out, "# expected status %d: %s\n# got status %d: %s\n", a->status, a->message,
                b->status, b->message);
    return same;
}

/* OpenCL's bounds in three classes, each with room for the oracle's own error. */
static double allowed_ulps(kernel_op op) {
    switch (op) {
    case KERNEL_OP_FMOD:
    case KERNEL_OP_REMAINDER:
    case KERNEL_OP_FLOOR_DIV:
    case KERNEL_OP_FLOOR_MOD: return 0;
    case KERNEL_OP_POW:
    case KERNEL_OP_ERF:
    case KERNEL_OP_ERFC:
    case KERNEL_OP_TGAMMA: return 18;
    case KERNEL_OP_LGAMMA: return 1024; /* for which OpenCL has none */
    default: return 7;
    }
}

/* As docs/maths.md says, devices are not held to their bounds for results that are tiny or nearly
 * overflow, so all of either kind count as one. */
static double tame(double value, bool single) {
    double tiny = single ? 0x1p-103 : 0x1p-970, huge = (single ? FLT_MAX : DBL_MAX) / 2;
    return fabs(value) < tiny ? 0 : fmin(fmax(value, -huge), huge);
}

static bool is_close(plan_rough rough, double expected, double actual) {
    if (isnan(expected) || isnan(actual))
        return isnan(expected) && isnan(actual);
    bool single = rough.type == KERNEL_F32;
    /* Near the zeros of lgamma, only the absolute error is small. */
    double size = fmax(fabs(expected), rough.op == KERNEL_OP_LGAMMA ? 1 : DBL_MIN);
    double ulp = ldexp(single ? FLT_EPSILON : DBL_EPSILON, ilogb(fmin(size, DBL_MAX)));
    return tame(expected, single) == tame(actual, single) ||
           (isfinite(expected) && fabs(expected - actual) <= allowed_ulps(rough.op) * ulp);
}

static size_t place_of(const launch *drawn, int array, int64_t element) {
    return (size_t)(launch_element(&drawn->views[array], element) -
                    drawn->stretches[drawn->home[array]].bytes);
}

static bool rough_results_agree(const launch *drawn, const outcome *expected, const outcome *actual,
                                FILE *out) {
    int array = drawn->signature->array_count - 1;
    for (int64_t e = 0; e < launch_element_count(&drawn->views[array]); e++) {
        double wanted, got;
        memcpy(&wanted, expected->stretches[array] + place_of(drawn, array, e), sizeof wanted);
        memcpy(&got, actual->stretches[array] + place_of(drawn, array, e), sizeof got);
        plan_rough rough = drawn->kernel->rough[e % PLAN_ROUGH_RESULTS];
        if (is_close(rough, wanted, got))
            continue;
        fprintf(out, "# rough[%" PRId64 ", %" PRId64 "], from %s, is %a, not %a\n",
                e / PLAN_ROUGH_RESULTS, e % PLAN_ROUGH_RESULTS,
                rough.op ? vm_opcodes[rough.op].name : "nothing", got, wanted);
        return false;
    }
    return true;
}

static void describe_byte(const launch *drawn, int home, size_t at, FILE *out) {
    for (int i = 0; i < drawn->signature->array_count; i++) {
        const kernel_view *view = &drawn->views[i];
        for (int64_t e = 0; drawn->home[i] == home && e < launch_element_count(view); e++)
            if (at - place_of(drawn, i, e) < kernel_type_size(view->type)) {
                fprintf(out, ", in element %" PRId64 " of %s", e, drawn->signature->arrays[i].name);
                break;
            }
    }
}

/* Compares every byte but the elements that may differ: the rough results, and, after a trap, those
 * of the outputs. */
static bool stretches_agree(const launch *drawn, int home, const outcome *expected,
                            const outcome *actual, FILE *out) {
    const launch_stretch *stretch = &drawn->stretches[home];
    bool trapped = expected->error.status != KERNEL_OK;
    uint8_t *wanted = draft_need(malloc(stretch->size));
    const uint8_t *got = actual->stretches[home];
    memcpy(wanted, trapped ? stretch->initial : expected->stretches[home], stretch->size);
    for (int i = 0; i < drawn->signature->array_count; i++) {
        const kernel_view *view = &drawn->views[i];
        bool loose = trapped ? drawn->signature->arrays[i].access != PLAN_READ
                             : plan_is_rough(drawn->signature, i);
        for (int64_t e = 0; loose && drawn->home[i] == home && e < launch_element_count(view); e++)
            memcpy(wanted + place_of(drawn, i, e), got + place_of(drawn, i, e),
                   kernel_type_size(view->type));
    }
    bool same = memcmp(wanted, got, stretch->size) == 0;
    if (!same) {
        size_t at = 0;
        while (wanted[at] == got[at])
            at++;
        fprintf(out, "# byte %zu of stretch %d", at, home);
        describe_byte(drawn, home, at, out);
        fprintf(out, ", is 0x%02x, not 0x%02x; it began as 0x%02x\n", got[at], wanted[at],
                stretch->initial[at]);
    }
    free(wanted);
    return same;
}

static bool effects_agree(const outcome *expected, const outcome *actual, FILE *out) {
    for (uint32_t i = 0; i < expected->lines.count || i < actual->lines.count; i++) {
        const char *wanted = i < expected->lines.count ? expected->lines.at[i] : "(no more)";
        const char *got = i < actual->lines.count ? actual->lines.at[i] : "(no more)";
        if (strcmp(wanted, got) != 0) {
            fprintf(out, "# sorted line %" PRIu32 " is \"%s\", not \"%s\"\n", i, got, wanted);
            return false;
        }
    }
    if (expected->host_digest != actual->host_digest)
        fputs("# the host functions saw other calls\n", out);
    return expected->host_digest == actual->host_digest;
}

bool outcome_agrees(const launch *drawn, const outcome *expected, const outcome *actual,
                    FILE *out) {
    if (!errors_agree(&expected->error, &actual->error, drawn->one_victim, out))
        return false;
    for (int i = 0; i < PLAN_ARRAYS; i++)
        if (drawn->stretches[i].size && !stretches_agree(drawn, i, expected, actual, out))
            return false;
    if (expected->error.status != KERNEL_OK)
        return true;
    return effects_agree(expected, actual, out) &&
           (!drawn->signature->portable || rough_results_agree(drawn, expected, actual, out));
}
