/* Writes the bytecode of Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel Random Numbers: As
 * Easy as 1, 2, 3", 2011), and of the numbers that its words become.
 *
 * It uses only exact opcodes, with series in place of `log` and `sin`, so that a seed gives the
 * same numbers wherever a launch lands. Programs rely on those numbers: even the order in which the
 * series round must stay as it is. */
#include "vm/random.h"

#define LOW_HALF " 0xffffffffu64 and "
#define HIGH_HALF " 32u64 shr "

enum { ROUNDS = 10 };

typedef struct precision {
    int bits, fraction_bits;
    int log_terms, sine_terms; /* enough that the next is under half an ulp */
} precision;

static precision precision_of(kernel_type type) {
    return type == KERNEL_F32 ? (precision){32, 23, 5, 7} : (precision){64, 52, 10, 11};
}

/* Each word lies in the low half of a u64, below bits that nothing looks at. A vector of products
 * is then one instruction, and no lane moves between rounds. */
static void write_philox(vm_code *code) {
    VM_WRITE(code, "function f(k0: u64, c0: u64, c2: u64) -> u64, u64\n"
                   "var k1: u64, c1: u64, c3: u64\n"
                   "$k0" HIGH_HALF "set $k1  $c0" HIGH_HALF "set $c1  $c2" HIGH_HALF "set $c3\n");
    for (uint32_t round = 0; round < ROUNDS; round++)
        VM_WRITE(code,
                 "$c0" LOW_HALF "0xd2511f53u64 mul  $c2" LOW_HALF "0xcd9e8d57u64 mul\n"
                 "dup" HIGH_HALF "$c1 xor  $k0 %uu64 add xor  set $c0  set $c1\n"
                 "dup" HIGH_HALF "$c3 xor  $k1 %uu64 add xor  set $c2  set $c3\n",
                 round * 0x9e3779b9, round * 0xbb67ae85);
    VM_WRITE(code, "$c0" LOW_HALF "$c1 32u64 shl or  $c2" LOW_HALF "$c3 32u64 shl or end");
}

/* ---- Each of these pops a word, a U, and pushes a T ---- */

/* The word's leading bits fit a T, so no step rounds, and fast math has nothing to change. */
static void write_uniform(vm_code *code, precision p) {
    int digits = p.fraction_bits + 1;
    VM_WRITE(code, "%dU shr bitcast S convert T  0x1p-%dT mul\n", p.bits - digits, digits);
}

/* -log v, for the v strictly between 0 and 1 that is nearest to the word with its last bit set.
 * With v = 2^e m, and m within a factor of sqrt 2 of 1, log m is 2 atanh x for x = (m-1)/(m+1). */
static void write_exponential(vm_code *code, precision p) {
    VM_WRITE(code,
             "1U or convert T  0x1p-%dT mul  1T 0x1p-%dT sub  min  bitcast S\n"
             "dup 0.70710678118654752T bitcast S sub  %dS shr  set $power\n"
             "$power %dS shl sub  bitcast T  set $x\n"
             "$x 1T sub  $x 1T add  div  set $x  $x $x mul  set $square\n",
             p.bits, p.fraction_bits + 1, p.fraction_bits, p.fraction_bits);
    VM_WRITE(code, "$power convert i32 convert T  -0.69314718055994531T mul\n");
    for (int k = p.log_terms - 1; k >= 0; k--)
        VM_WRITE(code, k == p.log_terms - 1 ? "2T %dT div\n" : "$square mul  2T %dT div add\n",
                 2 * k + 1);
    VM_WRITE(code, "$x mul  sub\n");
}

/* The length of a pair of normal numbers, as Box and Muller have it. */
static void write_radius(vm_code *code, precision p) {
    write_exponential(code, p);
    VM_WRITE(code, "2T mul sqrt\n");
}

static double factorial(int n) {
    double product = 1; /* exact up to 22 */
    while (n > 1)
        product *= n--;
    return product;
}

/* The sine of the word as a fraction of a turn. An angle whose two leading bits differ is more than
 * a quarter turn from zero, and is reflected while it is still an integer, which is exact. */
static void write_sine(vm_code *code, precision p) {
    VM_WRITE(code,
             "bitcast S  set $angle\n"
             "1S %dS shl $angle sub  $angle  $angle $angle 1S shl xor 0S lt  select\n"
             "convert T  0x1.921fb54442d18p-%dT mul  set $x  $x $x mul neg  set $square\n",
             p.bits - 1, p.bits - 2);
    for (int k = p.sine_terms - 1; k >= 0; k--)
        VM_WRITE(code, k == p.sine_terms - 1 ? "1T %.0fT div\n" : "$square mul  1T %.0fT div add\n",
                 factorial(2 * k + 1));
    VM_WRITE(code, "$x mul\n");
}

/* ---- Blocks ---- */

/* Sets $low and $high to the block of number $n. Each distribution and type has counters of its
 * own, so that numbers never share bits, however a program mixes them. */
static void write_halves(vm_code *code, kernel_op op, kernel_type type) {
    VM_WRITE(code,
             "var low: u64, high: u64, power: S, angle: S, x: T, square: T, radius: T\n"
             "$seed  $n %du64 shr  0x%d%08du64  philox  set $high  set $low\n",
             __builtin_ctz(vm_random_per_block(type)), type == KERNEL_F32, op - KERNEL_OP_RANDOM);
}

static void write_word(vm_code *code, kernel_type type, int index) {
    int bit = index * precision_of(type).bits;
    VM_WRITE(code, "%s %s convert U\n", bit < 64 ? "$low" : "$high", bit % 64 ? HIGH_HALF : "");
}

void vm_random_write_block(vm_code *code, kernel_op op, kernel_type type) {
    precision p = precision_of(type);
    write_halves(code, op, type);
    for (int i = 0; i < vm_random_per_block(type); i++) {
        if (op != KERNEL_OP_RANDN) {
            write_word(code, type, i);
            (op == KERNEL_OP_RANDOM ? write_uniform : write_exponential)(code, p);
            continue;
        }
        if (i % 2 == 0) {
            write_word(code, type, i);
            write_radius(code, p);
            VM_WRITE(code, "set $radius\n");
        }
        write_word(code, type, i | 1);
        if (i % 2)
            VM_WRITE(code, "1U %dU shl add\n", p.bits - 2);
        write_sine(code, p);
        VM_WRITE(code, "$radius mul\n");
    }
}

/* As write_word, for the u64 that the code `index` pushes, modulo the words in a block. */
static void write_chosen_word(vm_code *code, kernel_type type, const char *index) {
    VM_WRITE(code, "$low $high  %s %du64 and 0u64 eq  select\n", index,
             vm_random_per_block(type) / 2);
    if (type == KERNEL_F32)
        VM_WRITE(code, "%s 5u64 shl  shr convert U\n", index);
}

void vm_random_write_opcode(vm_code *code, kernel_op op, kernel_type type) {
    if (op == KERNEL_OP_PHILOX) {
        write_philox(code);
        return;
    }
    precision p = precision_of(type);
    VM_WRITE(code, "function f(seed: u64, n: u64) -> T\n");
    write_halves(code, op, type);
    if (op == KERNEL_OP_RANDN) {
        write_chosen_word(code, type, "$n 1u64 not and");
        write_radius(code, p);
        write_chosen_word(code, type, "$n 1u64 or");
        VM_WRITE(code, "$n convert U 1U and %dU shl add\n", p.bits - 2);
        write_sine(code, p);
        VM_WRITE(code, "mul\n");
    } else {
        write_chosen_word(code, type, "$n");
        (op == KERNEL_OP_RANDOM ? write_uniform : write_exponential)(code, p);
    }
    VM_WRITE(code, "end");
}
