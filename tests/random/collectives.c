/* Shuffles, votes, ranks, scans and reductions. These give one answer whichever items are active,
 * so they may stand anywhere. They are the rows of the opcode table that follow `barrier`. */
#include "tests/random/writer.h"

#include <string.h>

/* An integer's halves are m and c in the map x -> m x + c, with m made odd. */
static void write_composition(writer *w, kernel_type type) {
    const char *name = kernel_type_name(type);
    int half = 4 * (int)kernel_type_size(type);
    write_words(w, "var m: %s $b %d%s shr 1%s or set $m", name, half, name, name);
    write_words(w, "$a %d%s shr 1%s or $m mul %d%s shl", half, name, name, half, name);
    write_words(w, "$a $m mul $b add");
    write_constant(w, type, (UINT64_C(1) << half) - 1);
    write_words(w, "and or");
}

/* Each is associative, and none commutes. */
void write_operators(writer *w) {
    for (kernel_type type = KERNEL_BOOL; type <= KERNEL_F64; type++) {
        const char *name = kernel_type_name(type);
        writer_open_part(w);
        fprintf(w->out, "function join_%s(a: %s, b: %s) -> %s\n   ", name, name, name, name);
        if (vm_is_integer(type))
            write_composition(w, type);
        else if (vm_is_float(type))
            write_words(w, "$b 1%s gt if $b return end $a", name);
        else
            write_words(w, "$a");
        fputs("\nend\n", w->out);
        writer_close_part(w, 0);
    }
}

static void write_operator(writer *w, kernel_type type) {
    static const kernel_op operators[] = {KERNEL_OP_ADD, KERNEL_OP_ADD, KERNEL_OP_MUL,
                                          KERNEL_OP_MIN, KERNEL_OP_MAX, KERNEL_OP_AND,
                                          KERNEL_OP_OR,  KERNEL_OP_XOR};
    if (writer_percent(w, 35)) {
        write_words(w, "call join_%s", kernel_type_name(type));
        return;
    }
    kernel_op op = CHANCE_PICK(&w->random, operators);
    while (!coverage_is_legal(op, type, 0))
        op = CHANCE_PICK(&w->random, operators);
    write_words(w, "%s", vm_opcodes[op].name);
}

/* A lane, a rank or a distance: mostly in range, and at times only in its low bits. */
static void write_lane(writer *w) {
    static const int64_t edges[] = {0,  1,    1,    2,         16,        31,
                                    32, -1,   33,   INT64_MIN, INT64_MAX, (INT64_C(1) << 32) + 1,
                                    64, 1023, 1024, -32};
    int kind = writer_between(w, 0, 9);
    if (kind < 3)
        write_constant(w, KERNEL_I64, (uint64_t)CHANCE_PICK(&w->random, edges));
    else if (kind < 5)
        write_words(w, "lane_id %d add", writer_between(w, -5, 5));
    else if (kind < 6)
        write_uniform(w);
    else if (kind < 8)
        write_bounded(w, writer_percent(w, 50) ? "32" : "group_count");
    else
        write_affine(w);
}

/* Comparing lanes tells little unless some are equal, and the rest tell little unless they vary. */
static void write_operand(writer *w, kernel_type type, bool compared, int depth) {
    if (compared && writer_percent(w, 60)) {
        write_bounded(w, "3");
        write_convert(w, KERNEL_I64, type);
        return;
    }
    write_expression(w, type, depth - 1);
    if (!compared && writer_percent(w, 40)) {
        write_place(w);
        write_words(w, "%d rem", writer_between(w, 3, 50));
        write_convert(w, KERNEL_I64, type);
        write_scalar_op(w, type == KERNEL_BOOL ? KERNEL_OP_XOR : KERNEL_OP_ADD, type);
    }
    if (compared)
        write_canonical(w, type);
}

static kernel_type type_of_letter(char letter, kernel_type type) {
    return letter == 'T'   ? type
           : letter == 'b' ? KERNEL_BOOL
           : letter == 'u' ? KERNEL_U32
                           : KERNEL_I64;
}

/* Gives the type of what it pushed. */
static kernel_type write_any_collective(writer *w, kernel_type type, int depth) {
    kernel_op op;
    do
        op = writer_between(w, KERNEL_OP_BARRIER + 1, KERNEL_OP_GROUP_REDUCE);
    while (!vm_opcodes[op].name);
    const vm_opcode *row = &vm_opcodes[op];
    char result = strchr(row->effect, ':')[1];
    for (const char *letter = row->effect; *letter != ':'; letter++)
        if (*letter == 'T')
            write_operand(w, type, result != 'T', depth);
        else if (*letter == 'b')
            write_condition(w, depth - 1);
        else
            write_lane(w);
    write_scalar_op(w, op, row->domain == VM_DOMAIN_NONE ? 0 : type);
    if (row->operand == VM_OPERAND_OPERATOR)
        write_operator(w, type);
    return type_of_letter(result, type);
}

void write_collective(writer *w, kernel_type type, int depth) {
    kernel_type pushed = write_any_collective(w, type, depth);
    write_observe(w, pushed);
    write_convert(w, pushed, type);
}

bool write_collective_statement(writer *w) {
    write_mix(w, write_any_collective(w, writer_between(w, KERNEL_BOOL, KERNEL_F64), 2));
    return true;
}
