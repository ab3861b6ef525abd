/* Whatever a formula of integers and constants gives lies within the bounds worked out for it. */
#include "tests/translator/fixture.h"

#include "tests/random/chance.h"
#include "translator/reals.h"
#include "vm/arithmetic.h"

enum { FORMULAS = 20000, LEAVES = 4, OPERATIONS = 8, MOST_VALUES = 256 };

static const kernel_type integers[] = {KERNEL_I8,  KERNEL_U8,  KERNEL_I16, KERNEL_I32,
                                       KERNEL_U32, KERNEL_I64, KERNEL_U64};
static const kernel_op operations[] = {
    KERNEL_OP_ADD, KERNEL_OP_SUB, KERNEL_OP_MUL,   KERNEL_OP_DIV,  KERNEL_OP_MIN,    KERNEL_OP_MAX,
    KERNEL_OP_NEG, KERNEL_OP_ABS, KERNEL_OP_FLOOR, KERNEL_OP_CEIL, KERNEL_OP_CONVERT};

/* Each word is an integer of its own. */
static void write_formula(ir_function *f, chance *random) {
    kernel_type type = chance_percent(random, 50) ? KERNEL_F32 : KERNEL_F64;
    ir_value floats[LEAVES + OPERATIONS];
    for (int i = 0; i < LEAVES; i++)
        floats[i] = i % 2 ? ir_const(f, ir_scalar(type), chance_value(random, type))
                          : ir_convert(f, ir_word(f, CHANCE_PICK(random, integers), i), type);
    for (int i = LEAVES; i < LEAVES + OPERATIONS; i++) {
        kernel_op op = CHANCE_PICK(random, operations);
        ir_value a = floats[chance_below(random, i)], b = floats[chance_below(random, i)];
        floats[i] = op == KERNEL_OP_CONVERT ? ir_convert(f, ir_convert(f, a, KERNEL_F32), type)
                                            : ir_binary(f, op, a, b);
        ir_binary(f, i % 2 ? KERNEL_OP_LT : KERNEL_OP_LE, floats[i], b);
        ir_convert(f, floats[i], CHANCE_PICK(random, integers));
    }
}

/* One run of a formula, by value. */
typedef struct run {
    uint64_t bits[MOST_VALUES];
    ir_real reals[MOST_VALUES];
    ir_interval integers[MOST_VALUES];
} run;

static uint64_t compute(const ir_function *f, ir_value v, const run *r) {
    const ir_instruction *at = ir_at(f, v);
    uint64_t operands[3] = {0};
    for (uint32_t i = 0; i < at->count; i++)
        operands[i] = r->bits[ir_operand(f, v, i)];
    return at->op == IR_CONST ? at->immediate
                              : vm_compute(at->op, ir_type_of(f, ir_operand(f, v, 0)).element,
                                           at->type.element, false, operands);
}

/* The number is at one end of the interval. */
static void draw_word(kernel_type type, ir_value v, run *r, chance *random) {
    r->bits[v] = chance_value(random, type);
    ir_interval number = ir_exactly(vm_extend(type, r->bits[v]));
    r->integers[v] = ir_hull(number, ir_exactly(vm_extend(type, chance_value(random, type))));
}

/* Gives whether the instruction's result is within its bounds. */
static bool step(const ir_function *f, ir_value v, run *r) {
    kernel_type type = ir_type_of(f, v).element;
    r->bits[v] = compute(f, v, r);
    if (!vm_is_float(type))
        return !ir_at(f, v)->count || ir_covers(ir_bound_by_reals(f, v, r->reals),
                                                ir_exactly(vm_extend(type, r->bits[v])));
    ir_real bounds = r->reals[v] = ir_bound_real(f, v, r->reals, r->integers);
    double value = vm_float_value(type, r->bits[v]);
    return !bounds.known || (bounds.low <= value && value <= bounds.high);
}

static void every_result_is_inside_its_bounds(void) {
    chance random = chance_start(1, 0);
    bool sound = true;
    int bounded = 0;
    for (int formula = 0; sound && formula < FORMULAS; formula++) {
        ir_context context = {.kernel = &(vm_function){0}};
        ir_function f;
        CU_ASSERT_FATAL(ir_begin(&f, &context));
        write_formula(&f, &random);
        CU_ASSERT_FATAL(f.code.count <= MOST_VALUES);
        run r = {0};
        for (ir_value v = 1; sound && v < f.code.count; v++) {
            if (ir_at(&f, v)->op == IR_WORD)
                draw_word(ir_type_of(&f, v).element, v, &r, &random);
            else
                sound = step(&f, v, &r);
            if (!sound)
                printf("Value %u of formula %d is out of its bounds\n", v, formula);
            bounded += r.reals[v].known;
        }
        arena_free(&context.memory);
    }
    EXPECT(sound);
    EXPECT(bounded > FORMULAS * OPERATIONS / 2);
}

#define ASSERTING(limit)                                                    \
    "kernel k(a: u8[]) $a global_id 0 load convert f64 -0.5 mul abs " limit \
    " lt assert \"small\" end"

static void a_test_that_the_bounds_decide_is_dropped(void) {
    ir_function f = translated(ASSERTING("128.0"));
    EXPECT_INT(count_of(&f, IR_ASSERT), 0);
    f = translated(ASSERTING("127.5"));
    EXPECT_INT(count_of(&f, IR_ASSERT), 1);
}

TEST_MAIN(TEST(every_result_is_inside_its_bounds), TEST(a_test_that_the_bounds_decide_is_dropped))
