/* What native code relies on when it calls a MATH routine: a lane's result depends on that lane
 * alone, and nothing past `count` lanes is touched. */
#include "tests/interpreter/functions.h"
#include "vm/arithmetic.h"
#include "vm/cpu.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_LANES = 64, BUFFERS = 3 };

/* Each buffer ends at a page that faults. */
static unsigned char *ends[BUFFERS];

static void map_buffers(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (int i = 0; i < BUFFERS && !ends[i]; i++) {
        unsigned char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CU_ASSERT_FATAL(pages != MAP_FAILED && mprotect(pages, page, PROT_READ | PROT_WRITE) == 0);
        ends[i] = pages + page;
    }
}

static bool same_as_alone(const opcode *code, kernel_type type, bool fast, size_t count) {
    size_t size = kernel_type_size(type);
    unsigned char *out = ends[0] - count * size, *a = ends[1] - count * size;
    unsigned char *b = ends[2] - count * size;
    uint64_t operands[MOST_LANES][2];
    for (size_t i = 0; i < count; i++) {
        hard_operands(type, &operands[i][0], &operands[i][1]);
        memcpy(a + i * size, &operands[i][0], size);
        memcpy(b + i * size, &operands[i][1], size);
    }
    vm_find_routine(code->op, type, type, fast)(out, a, arity_of(code) > 1 ? b : NULL, NULL, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t alone = vm_compute(code->op, type, type, fast, operands[i]), result = 0;
        memcpy(&result, out + i * size, size);
        if (result != alone && !(isnan(value_of(type, result)) && isnan(value_of(type, alone))))
            return false;
    }
    return true;
}

static void lanes_are_independent(void) {
    map_buffers();
    for (const opcode *code = opcodes; code < opcodes + opcode_count; code++) {
        bool same = true;
        for (size_t count = 1; find_function(code) && count <= MOST_LANES; count++)
            for (int fast = 0; fast < 2; fast++)
                same &= same_as_alone(code, KERNEL_F32, fast, count) &&
                        same_as_alone(code, KERNEL_F64, fast, count);
        expect(same, code->name, __FILE__, __LINE__);
    }
}

static uint64_t lgamma_under(int rounding, uint64_t operand) {
    fesetround(rounding);
    vm_float_mode mode = vm_float_enter();
    uint64_t result = vm_compute(KERNEL_OP_LGAMMA, KERNEL_F64, KERNEL_F64, false, &operand);
    vm_float_restore(mode);
    EXPECT_INT(fegetround(), rounding);
    fesetround(FE_TONEAREST);
    return result;
}

/* Negative operands of lgamma go to libm, in long double. */
static void libm_ignores_the_hosts_rounding(void) {
    for (int i = 0; i < 100; i++) {
        uint64_t operand = bits_of(KERNEL_F64, -10 * random_fraction());
        EXPECT(lgamma_under(FE_UPWARD, operand) == lgamma_under(FE_TONEAREST, operand));
    }
}

static void division_by_zero_gives_zero(void) {
    for (kernel_type type = KERNEL_I8; type <= KERNEL_U64; type++) {
        EXPECT(vm_compute(KERNEL_OP_DIV, type, type, false, (uint64_t[]){7, 0}) == 0);
        EXPECT(vm_compute(KERNEL_OP_REM, type, type, false, (uint64_t[]){7, 0}) == 0);
    }
}

TEST_MAIN(TEST(lanes_are_independent), TEST(libm_ignores_the_hosts_rounding),
          TEST(division_by_zero_gives_zero))
