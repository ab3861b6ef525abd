/* The LIBRARY opcodes in bytecode, each assembled for a type when that is first needed. The code is
 * inlined and vectorised, so arithmetic has no branches and each loop has the same trips for all
 * work-items. It never leads back to its own opcode with the same type. */
#include "vm/library.h"

#include "vm/random.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#define UNARY "function f(a: T) -> T\n"
#define BINARY "function f(a: T, b: T) -> T\n"
#define TEST "function f(a: T) -> bool\n"
#define SHUFFLE "function f(a: T, d: i64) -> T\n"
#define MATCH "function f(a: T) -> u32\n"

/* Whether the remainder r of a truncating division must move to take the sign of b. */
#define SIGNS_DIFFER " $r 0T ne  $r 0T lt  $b 0T lt  ne  and "

/* Whether the integers x and b lie on opposite sides of zero, in tests that bounds often decide. */
#define OPPOSED(x) " " x " 0T lt $b 0T gt and  " x " 0T gt $b 0T lt and  or "

/* Each opcode's code for vm_library_parse, and then that for floats if it differs. */
// clang-format off
static const char *const definitions[][2] = {
    [KERNEL_OP_ROTR] = {BINARY "$a $b neg rotl end"},
    [KERNEL_OP_CTZ] = {UNARY "$a 1T sub  $a not  and popcount end"},

    /* Both kinds of result are `wide` with its low `cut` bits rounded off. For a normal one that is
     * the f32 with its exponent rebased; for a denormal one, the f32's significand. */
    [KERNEL_OP_TO_F16] = {
        "function f(a: f32) -> u16\n"
        "var size: u32, normal: bool, wide: u32, cut: u32\n"
        "$a bitcast u32 0x7fffffffu32 and  set $size\n"
        "$size 0x38800000u32 ge  set $normal\n"
        "$size 0x38000000u32 sub  $size 0x7fffffu32 and 0x800000u32 or  $normal select  set $wide\n"
        "13u32  126u32 $size 23u32 shr sub 25u32 min  $normal select  set $cut\n"
        "$size 13u32 shr 0x3ffu32 and 0x7e00u32 or\n"
        "$wide  1u32 $cut 1u32 sub shl 1u32 sub add  $wide $cut shr 1u32 and add\n"
        "    $cut shr  0x7c00u32 min\n"
        "$size 0x7f800000u32 gt  select\n"
        "$a bitcast u32 16u32 shr 0x8000u32 and  or  convert u16 end"},
    [KERNEL_OP_FROM_F16] = {
        "function f(a: u16) -> f32\n"
        "var size: u32\n"
        "$a convert u32 0x7fffu32 and  set $size\n"
        "$size bitcast i32 convert f32 0x1p-24f32 mul bitcast u32\n"
        "$size 13u32 shl  0x38000000u32 0x70000000u32 $size 0x7c00u32 lt select  add\n"
        "$size 0x400u32 lt  select\n"
        "$a convert u32 0x8000u32 and 16u32 shl  or  bitcast f32 end"},
    [KERNEL_OP_TO_BF16] = {
        "function f(a: f32) -> u16\n"
        "var bits: u32\n"
        "$a bitcast u32  set $bits\n"
        "$bits 0x400000u32 or\n"
        "$bits 0x7fffu32 add  $bits 16u32 shr 1u32 and add\n"
        "$bits 0x7fffffffu32 and 0x7f800000u32 gt  select\n"
        "16u32 shr convert u16 end"},
    [KERNEL_OP_FROM_BF16] = {
        "function f(a: u16) -> f32\n"
        "$a convert u32 16u32 shl bitcast f32 end"},

    [KERNEL_OP_ROUND] = {
        UNARY "var whole: T\n"
        "$a trunc  set $whole\n"
        "$whole 1T $a copysign add  $whole  $a $whole sub abs 0.5T ge  select end"},

    /* A negative quotient of integers rounds down if a is first moved one step towards zero, and
     * the result one away. For floats, (a - r) / b is within rounding error of the whole number
     * that is wanted. */
    [KERNEL_OP_FLOOR_DIV] = {
        BINARY "var negative: bool\n"
        OPPOSED("$a") "set $negative\n"
        "$a  1T 1T neg $b 0T gt select  add  $a  $negative select  $b div\n"
        "$negative convert T sub end",

        BINARY "var q: T, r: T, whole: T\n"
        "$a $b fmod  set $r\n"
        "$a $r sub $b div" SIGNS_DIFFER "convert T sub  set $q\n"
        "$q floor  set $whole\n"
        "$a $b div\n"
        "    0T $a $b div copysign\n"
        "    $whole  $q $whole sub 0.5T gt convert T  add\n"
        "    $q 0T eq  select\n"
        "$b 0T eq  select end"},
    [KERNEL_OP_FLOOR_MOD] = {
        BINARY "var r: T\n"
        "$a $b rem  set $r\n"
        "$r $b add  $r" OPPOSED("$r") "select end",

        BINARY "var r: T\n"
        "$a $b fmod  set $r\n"
        "$r $b add  $r" SIGNS_DIFFER "select  $b copysign end"},

    [KERNEL_OP_FMIN] = {BINARY "$b  $a $b min  $a is_nan  select end"},
    [KERNEL_OP_FMAX] = {BINARY "$b  $a $b max  $a is_nan  select end"},
    [KERNEL_OP_RSQRT] = {UNARY "1T $a sqrt div end"},
    [KERNEL_OP_IS_NAN] = {TEST "$a $a ne end"},
    [KERNEL_OP_IS_INF] = {TEST "$a abs infT eq end"},
    [KERNEL_OP_IS_FINITE] = {TEST "$a abs infT lt end"},

    [KERNEL_OP_SHUFFLE_UP] = {SHUFFLE "$a lane_id $d sub shuffle end"},
    [KERNEL_OP_SHUFFLE_DOWN] = {SHUFFLE "$a lane_id $d add shuffle end"},
    [KERNEL_OP_SHUFFLE_XOR] = {SHUFFLE "$a lane_id $d xor shuffle end"},
    [KERNEL_OP_VOTE_ANY] = {TEST "$a ballot 0u32 ne end"},
    [KERNEL_OP_VOTE_ALL] = {TEST "$a not ballot 0u32 eq end"},
    [KERNEL_OP_VOTE_EQUAL] = {
        TEST "$a 0 subgroup_read $a eq vote_all end",
        TEST "$a bitcast U vote_equal end"},

    /* A shuffle from an inactive lane matches, so the ballot takes those lanes out. */
    [KERNEL_OP_MATCH_ANY] = {
        MATCH "var lane: i64, same: u32\n"
        "loop\n"
        "    $a $lane shuffle $a eq convert u32  $lane convert u32 shl  $same or  set $same\n"
        "    $lane 1 add  dup set $lane  32 ge  break_if\n"
        "end\n"
        "$same true ballot and end",

        MATCH "$a bitcast U match_any end"},
};

/* Every scan and reduction, with blanks for the team, its full size, the team again, the operator
 * and what makes a scan a reduction. The size bounds the loop where the count of active items
 * would do, since it is plainly the same for all of them. */
#define COLLECTIVE \
    UNARY "var rank: i64, d: i64, earlier: T\n" \
    "%s_rank set $rank  1 set $d\n" \
    "loop\n" \
    "    $d %s ge  break_if\n" \
    "    $a $rank $d sub %s_read  set $earlier\n" \
    "    $rank $d ge  if  $earlier $a %s  set $a  end\n" \
    "    $d $d add  set $d\n" \
    "end\n" \
    "$a %s end\n" \
    "function operator(a: T, b: T) -> T  $a end"
// clang-format on

static const uint8_t operators[] = {KERNEL_OP_ADD, KERNEL_OP_MUL, KERNEL_OP_MIN, KERNEL_OP_MAX,
                                    KERNEL_OP_AND, KERNEL_OP_OR,  KERNEL_OP_XOR, KERNEL_OP_CALL};

static kernel_type type_of_capital(char letter, kernel_type type) {
    switch (letter) {
    case 'T': return type;
    case 'U': return vm_unsigned(type);
    case 'S': return vm_signed(type);
    default: return 0;
    }
}

kernel_module *vm_library_parse(const char *code, kernel_type type, const char *name) {
    char text[VM_LIBRARY_CODE + VM_LIBRARY_CODE / 4];
    char *end = text;
    for (const char *c = code; *c; c++) {
        assert(end + sizeof "bool" < text + sizeof text);
        kernel_type named = type_of_capital(*c, type);
        if (named)
            end = stpcpy(end, kernel_type_name(named));
        else
            *end++ = *c;
    }
    return kernel_module_parse(text, (size_t)(end - text), name);
}

/* No lock, which a fork could leave held: threads that race each make a module, and one wins. */
kernel_module *vm_library_keep(_Atomic(kernel_module *) *kept, kernel_module *made) {
    kernel_module *first = NULL;
    if (made && !atomic_compare_exchange_strong(kept, &first, made))
        kernel_module_free(made);
    return first ? first : made;
}

static const vm_function *assemble_once(_Atomic(kernel_module *) *kept, const char *code,
                                        kernel_op op, kernel_type type) {
    kernel_module *module = *kept;
    if (module)
        return module->functions.at;
    module = vm_library_parse(code, type, vm_opcodes[op].name);
    if (!module)
        return NULL;
    module->functions.at->from_library = true;
    for (uint32_t i = 0; i < module->functions.at->steps.count; i++)
        module->functions.at->steps.at[i].line = 0;
    return vm_library_keep(kept, module)->functions.at;
}

static const vm_function *random_function(kernel_op op, kernel_type type) {
    static _Atomic(kernel_module *) modules[KERNEL_OP_RANDEXP - KERNEL_OP_PHILOX + 1][2];
    _Atomic(kernel_module *) *kept = &modules[op - KERNEL_OP_PHILOX][type == KERNEL_F64];
    vm_code code = {""};
    if (!*kept)
        vm_random_write_opcode(&code, op, type);
    return assemble_once(kept, code.text, op, type);
}

const vm_function *vm_library_function(kernel_op op, kernel_type type) {
    static _Atomic(kernel_module *) modules[COUNT_OF(definitions)][KERNEL_F64 + 1];
    if (op == KERNEL_OP_PHILOX || vm_is_random(op))
        return random_function(op, type);
    assert(op < COUNT_OF(definitions) && definitions[op][0] && vm_is_scalar(type));
    const char *code = definitions[op][vm_is_float(type) && definitions[op][1]];
    return assemble_once(&modules[op][type], code, op, type);
}

bool vm_library_combines(kernel_op combine) {
    return memchr(operators, (int)combine, sizeof operators);
}

const vm_function *vm_library_collective(kernel_op op, kernel_type type, kernel_op combine) {
    static _Atomic(kernel_module *) modules[VM_COLLECTIVES][sizeof operators][KERNEL_F64 + 1];
    const uint8_t *found = memchr(operators, (int)combine, sizeof operators);
    assert(vm_opcodes[op].operand == VM_OPERAND_OPERATOR && found && vm_is_scalar(type));
    bool whole = op == KERNEL_OP_GROUP_SCAN || op == KERNEL_OP_GROUP_REDUCE;
    const char *team = whole ? "group" : "subgroup";
    char last[48] = "", code[512];
    if (op == KERNEL_OP_SUBGROUP_REDUCE || op == KERNEL_OP_GROUP_REDUCE)
        snprintf(last, sizeof last, "%s_count 1 sub %s_read", team, team);
    snprintf(code, sizeof code, COLLECTIVE, team,
             whole ? "group_size 0 group_size 1 mul group_size 2 mul" : "32", team,
             combine == KERNEL_OP_CALL ? "call operator" : vm_opcodes[combine].name, last);
    return assemble_once(&modules[op - KERNEL_OP_SUBGROUP_SCAN][found - operators][type], code, op,
                         type);
}
