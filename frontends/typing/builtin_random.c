/* The builtins for random numbers. */
#include "frontends/typing/builtin.h"
#include "frontends/typing/scalar.h"

enum { WORDS = 4, WORD_BITS = 32 };

/* The bits of any 64-bit integer, signed or not. */
static term *bits_of(typer *t, const value *v, const char *what) {
    v = value_present(t, v);
    if (scalar_is_wide(v))
        return typer_fail(t, "%s does not fit in 64 bits\ntake it modulo 2**64", what)->term;
    bool whole = scalar_is_real(t, v) && !scalar_is_float(v);
    return term_convert(t, whole ? v->term : scalar_index(t, v, what), KERNEL_U64);
}

/* The counter is an index into the stream, and so counts from where the language's indices do. */
static const value *draw(typer *t, const builtin_use *use) {
    term *seed = bits_of(t, use->at[0], "the seed");
    term *counter = bits_of(t, use->at[1], "the counter");
    counter = term_with(t, KERNEL_OP_SUB, counter, t->rules->origin);
    const value *given = use->at[2];
    int type = builtin_type(t, given);
    if (type != KERNEL_F32 && type != KERNEL_F64)
        return typer_fail(t, "%s() cannot give %s\nuse \"f32\" or \"f64\"", use->name,
                          value_type_name(t, type));
    term *made = term_append(t, TERM_PURE, (kernel_op)use->variant, vm_scalar(type), 2,
                             (term *[]){seed, counter});
    return !given || given->weak ? value_number(t, made, true) : scalar_read(t, made);
}

static const value *block(typer *t, const builtin_use *use) {
    term *operands[] = {bits_of(t, use->at[0], "the key"), NULL, term_int(t, KERNEL_U64, 0)};
    operands[1] = bits_of(t, use->at[1], "the counter's low half");
    if (use->at[2])
        operands[2] = bits_of(t, use->at[2], "the counter's high half");
    term *made = term_append(t, TERM_EFFECT, KERNEL_OP_PHILOX, vm_scalar(0), 3, operands);
    term **halves = ARENA_NEW(&t->memory, term *, 2);
    if (typer_failed(t))
        return t->no_value;
    made->results = halves;
    made->result_count = 2;
    const value *words[WORDS];
    for (int i = 0; i < WORDS; i++) {
        if (i % 2 == 0)
            halves[i / 2] = term_create(t, TERM_VARIABLE, vm_scalar(KERNEL_U64));
        term *word = term_with(t, KERNEL_OP_SHR, halves[i / 2], i % 2 ? WORD_BITS : 0);
        words[i] = scalar_read(t, term_convert(t, word, KERNEL_U32));
    }
    return builtin_several(t, WORDS, words);
}

const builtin builtin_random[] = {
    {"kernelcast.random", draw, "seed counter ? dtype", KERNEL_OP_RANDOM},
    {"kernelcast.randn", draw, "seed counter ? dtype", KERNEL_OP_RANDN},
    {"kernelcast.randexp", draw, "seed counter ? dtype", KERNEL_OP_RANDEXP},
    {"kernelcast.philox", block, "key low ? high", 0},
    {0},
};
