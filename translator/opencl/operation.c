/* The meaning of each PURE and MATH opcode in OpenCL C, with nothing left undefined. */
#include "translator/opencl/writer.h"

#include "translator/loops.h"

#include <math.h>

/* In a pattern, $a, $b and $c are the operands as they are held, and $A and $B the same with their
 * sign. $T is the type that holds the result, and $m is its width less one. An opcode that has no
 * pattern is the OpenCL function of the same name. */
static const char *const patterns[VM_OPCODE_LIMIT] = {
    [KERNEL_OP_ADD] = "$a + $b",
    [KERNEL_OP_SUB] = "$a - $b",
    [KERNEL_OP_MUL] = "$a * $b",
    [KERNEL_OP_DIV] = "$b == 0 ? 0 : $a / $b",
    [KERNEL_OP_REM] = "$b == 0 ? 0 : $a % $b",
    [KERNEL_OP_NEG] = "-($a)",
    [KERNEL_OP_ABS] = "$a",
    [KERNEL_OP_MIN] = "$B < $A ? $b : $a",
    [KERNEL_OP_MAX] = "$B > $A ? $b : $a",
    [KERNEL_OP_MUL_HIGH] = "mul_hi($A, $B)",
    [KERNEL_OP_AND] = "$a & $b",
    [KERNEL_OP_OR] = "$a | $b",
    [KERNEL_OP_XOR] = "$a ^ $b",
    [KERNEL_OP_NOT] = "~$a",
    [KERNEL_OP_SHL] = "$a << ($b & $m)",
    [KERNEL_OP_SHR] = "$A >> ($b & $m)",
    [KERNEL_OP_ROTL] = "$a << ($b & $m) | $a >> ((0 - $b) & $m)",
    [KERNEL_OP_EQ] = "$a == $b",
    [KERNEL_OP_NE] = "$a != $b",
    [KERNEL_OP_LT] = "$A < $B",
    [KERNEL_OP_LE] = "$A <= $B",
    [KERNEL_OP_GT] = "$A > $B",
    [KERNEL_OP_GE] = "$A >= $B",
    [KERNEL_OP_SELECT] = "$c ? $a : $b",
    [KERNEL_OP_CONVERT] = "($T)$A",
    [KERNEL_OP_BITCAST] = "as_$T($a)",
};

static const char *const signed_patterns[VM_OPCODE_LIMIT] = {
    [KERNEL_OP_DIV] = "$b == 0 ? 0 : $B == -1 ? 0 - $a : ($T)($A / $B)",
    [KERNEL_OP_REM] = "$b == 0 || $B == -1 ? 0 : $A % $B",
    [KERNEL_OP_ABS] = "$A < 0 ? 0 - $a : $a",
};

static const char *const float_patterns[VM_OPCODE_LIMIT] = {
    [KERNEL_OP_DIV] = "$a / $b",
    [KERNEL_OP_ABS] = "fabs($a)",
};

static const char *find_pattern(kernel_op op, kernel_type type, kernel_type to) {
    if (op == KERNEL_OP_NOT && type == KERNEL_BOOL)
        return "!$a";
    if (op == KERNEL_OP_CONVERT && to == KERNEL_BOOL)
        return "$a != 0";
    /* C promotes a ushort to int, which only a product can overflow. */
    if (op == KERNEL_OP_MUL && kernel_type_size(type) == sizeof(uint16_t))
        return "(uint)$a * $b";
    if (vm_is_signed(type) && signed_patterns[op])
        return signed_patterns[op];
    return vm_is_float(type) && float_patterns[op] ? float_patterns[op] : patterns[op];
}

static void write_pattern(opencl_writer *w, ir_value v, const char *pattern, kernel_type type) {
    kernel_type to = ir_type_of(w->f, v).element;
    for (const char *c = pattern; *c; c++) {
        if (*c != '$') {
            fputc(*c, w->out);
        } else if (*++c == 'T') {
            fputs(opencl_type(to), w->out);
        } else if (*c == 'm') {
            fprintf(w->out, "%zu", 8 * kernel_type_size(to) - 1);
        } else {
            bool with_sign = *c < 'a';
            if (with_sign && vm_is_signed(type))
                fprintf(w->out, "(%s)", opencl_signed_type(type));
            fputs(opencl_operand(w, v, *c - (with_sign ? 'A' : 'a')).text, w->out);
        }
    }
}

static void write_call(opencl_writer *w, ir_value v) {
    const ir_instruction *at = ir_at(w->f, v);
    fprintf(w->out, "%s(", vm_opcodes[at->op].name);
    for (uint32_t i = 0; i < at->count; i++)
        fprintf(w->out, "%s%s", i ? ", " : "", opencl_operand(w, v, i).text);
    fputc(')', w->out);
}

/* Drivers disagree about convert_*_sat at NaN and at the limits, so the cast sees neither. */
static void write_saturation(opencl_writer *w, ir_value v, kernel_type from, kernel_type to) {
    bool is_signed = vm_is_signed(to);
    double past = ldexp(1, 8 * (int)kernel_type_size(to) - is_signed);
    uint64_t most = vm_wrap(to, UINT64_MAX) >> is_signed;
    opencl_term a = opencl_operand(w, v, 0);
    fprintf(w->out, "%s != %s ? 0 : %s <= %s ? %s : %s >= %s ? %s : (%s)%s", a.text, a.text, a.text,
            opencl_constant(from, vm_float_bits(from, is_signed ? -past : 0)).text,
            opencl_constant(to, vm_wrap(to, ~most)).text, a.text,
            opencl_constant(from, vm_float_bits(from, past)).text, opencl_constant(to, most).text,
            opencl_signed_type(to), a.text);
}

static unsigned features_for(kernel_op op, kernel_type type, kernel_type to) {
    bool only_moves_bits = op == KERNEL_OP_SELECT || op == KERNEL_OP_BITCAST;
    if (only_moves_bits || (type != KERNEL_F32 && to != KERNEL_F32))
        return 0;
    return OPENCL_DENORMALS | (op == KERNEL_OP_DIV || op == KERNEL_OP_SQRT ? OPENCL_ROUNDING : 0);
}

/* NVIDIA's `/` also scales a divisor that is huge or tiny, and its native_divide is no quicker. */
static const opencl_template ptx_reciprocal = {
    "reciprocal", "float $F(float x) {\n"
                  "    __asm__(\"rcp.approx.ftz.f32 %0, %0;\" : \"+f\"(x));\n"
                  "    return x;\n"
                  "}\n"};

/* Otherwise the compiler can take the work out of the loop, as it may not for assembly. */
static bool divisor_changes(const ir_function *f, ir_value division) {
    ir_value divisor = ir_operand(f, division, 1);
    return !ir_is_const(f, divisor) && divisor > ir_loop_around(f, division);
}

/* C fuses only within an expression, and a GPU has instructions for reciprocals, of roots too.
 * False if the operation is none of those. */
static bool write_as_estimate(opencl_writer *w, ir_value v) {
    const ir_function *f = w->f;
    unsigned op = ir_at(f, v)->op;
    if (op == KERNEL_OP_DIV && ir_at(f, ir_operand(f, v, 1))->op == KERNEL_OP_SQRT) {
        fprintf(w->out, "%s * rsqrt(%s)", opencl_operand(w, v, 0).text,
                opencl_operand(w, ir_operand(f, v, 1), 0).text);
        return true;
    }
    if (op == KERNEL_OP_DIV && ir_type_of(f, v).element == KERNEL_F32 && w->variant & OPENCL_PTX &&
        divisor_changes(f, v)) {
        fprintf(w->out, "%s * %s(%s)", opencl_operand(w, v, 0).text,
                opencl_helper(w, &ptx_reciprocal, (opencl_subject){0}).text,
                opencl_operand(w, v, 1).text);
        return true;
    }
    for (uint32_t i = 0; i < 2 && (op == KERNEL_OP_ADD || op == KERNEL_OP_SUB); i++) {
        ir_value term = ir_operand(f, v, i);
        fputs(i == 0 ? "" : op == KERNEL_OP_ADD ? " + " : " - ", w->out);
        if (ir_at(f, term)->op == KERNEL_OP_MUL)
            write_pattern(w, term, patterns[KERNEL_OP_MUL], ir_type_of(f, v).element);
        else
            fputs(opencl_value(w, term).text, w->out);
    }
    return op == KERNEL_OP_ADD || op == KERNEL_OP_SUB;
}

void opencl_write_operation(opencl_writer *w, ir_value v) {
    kernel_op op = ir_at(w->f, v)->op;
    kernel_type type = ir_type_of(w->f, ir_operand(w->f, v, 0)).element;
    kernel_type to = ir_type_of(w->f, v).element;
    if (w->kernel->fast_math && vm_is_float(to) && write_as_estimate(w, v))
        return;
    unsigned needs = w->kernel->fast_math ? 0 : features_for(op, type, to);
    const char *pattern = find_pattern(op, type, to);
    /* A compiler steps addresses along with a counter only if it knows that to keep its sign. */
    if (op == KERNEL_OP_ADD && to == KERNEL_I32 &&
        !ir_covers(w->bounds[v], ir_interval_of_type(to)))
        pattern = "$A + $B";
    if (needs & OPENCL_ROUNDING && w->variant & OPENCL_ROUND_IN_F64) {
        /* An f64 has over twice the digits of an f32, so rounding twice does these no harm. */
        pattern = op == KERNEL_OP_DIV ? "(float)((double)$a / $b)" : "(float)sqrt((double)$a)";
        needs ^= OPENCL_ROUNDING | OPENCL_FP64;
    }
    w->interface->needs |= needs;
    /* PoCL's exp and its kin give garbage for a NaN that is known when they are compiled. */
    if (ir_is_math(w->f, v) && vm_arity(op) == 1 && !w->kernel->fast_math)
        write_pattern(w, v, "isnan($a) ? $a : ", type);
    if (op == KERNEL_OP_CONVERT && vm_is_float(type) && vm_is_integer(to))
        write_saturation(w, v, type, to);
    else if (pattern)
        write_pattern(w, v, pattern, type);
    else
        write_call(w, v);
}
