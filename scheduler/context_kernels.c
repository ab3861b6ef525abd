/* Writes the kernels that fill arrays, each when it is first needed. Axis 1 of a range counts the
 * view's rows in C order. Along axis 0, a work-item zeroes one element of its row, or computes one
 * block of Philox and stores those of its numbers that fall in the row. */
#include "scheduler/context_kernels.h"

#include "vm/random.h"

#include <inttypes.h>

/* Back ends specialise on how small integer arguments are, and would compile again and again as a
 * counter grew. Seeds and counters are therefore passed with these bits flipped. */
static const uint64_t disguise = 0xaaaaaaaaaaaaaaaa;

static const kernel_op opcodes[] = {[KERNEL_UNIFORM] = KERNEL_OP_RANDOM,
                                    [KERNEL_NORMAL] = KERNEL_OP_RANDN,
                                    [KERNEL_EXPONENTIAL] = KERNEL_OP_RANDEXP};

/* The type that elements are computed in. */
static kernel_type scalar_of(kernel_type type) {
    return type == KERNEL_F16 || type == KERNEL_BF16 ? KERNEL_F32 : type;
}

/* Opens the kernel, and sets $row. Fast math cannot change a uniform number, and lets a device that
 * lacks exact floats compute it. */
static void write_opening(vm_code *code, kernel_fill fill, kernel_type type, int rank) {
    const char *element = kernel_type_name(type);
    VM_WRITE(code, "kernel fill(out: %s[%.*s]%s) %s\n", element, rank - 1, ",,,,,",
             fill == KERNEL_ZEROS ? "" : ", seed: u64, first: u64",
             fill == KERNEL_UNIFORM ? "fastmath" : "");
    VM_WRITE(code, "var row: %s[], rest: i64\nglobal_id 1  set $rest  $out\n", element);
    for (int d = rank - 2; d > 0; d--)
        VM_WRITE(code, "$rest $out extent %d rem  pick %d  $rest $out extent %d div  set $rest\n",
                 d, d, d);
    VM_WRITE(code, "%s set $row\n", rank > 1 ? "$rest pick 0" : "");
}

/* Pops a block's numbers into $x0 and so on. No uniform one may round up to 1 when it is stored. */
static void write_numbers(vm_code *code, kernel_fill fill, kernel_type type, int count) {
    const char *bound = fill != KERNEL_UNIFORM ? ""
                        : type == KERNEL_F16   ? "0x1.ffcp-1T min"
                        : type == KERNEL_BF16  ? "0x1.fep-1T min"
                                               : "";
    for (int i = count - 1; i >= 0; i--)
        VM_WRITE(code, "var x%d: T  %s set $x%d\n", i, bound, i);
}

/* Only the first and last blocks of a row can reach beyond it. */
static void write_stores(vm_code *code, int count) {
    VM_WRITE(code, "$at 0 ge  $at %d add $row extent 0 lt  and  if\n", count - 1);
    for (int i = 0; i < count; i++)
        VM_WRITE(code, "$row $at %d add $x%d store\n", i, i);
    VM_WRITE(code, "else\n");
    for (int i = 0; i < count; i++)
        VM_WRITE(code,
                 "$at 0 ge  $at $row extent 0 lt  and  if $row $at $x%d store end\n"
                 "$at 1 add  set $at\n",
                 i);
    VM_WRITE(code, "end\n");
}

static void write_random(vm_code *code, kernel_fill fill, kernel_type type) {
    int count = vm_random_per_block(scalar_of(type));
    VM_WRITE(code,
             "var at: i64, n: u64\n"
             "$seed %" PRIu64 "u64 xor  set $seed  $first %" PRIu64 "u64 xor  set $first\n"
             "global_id 1 $row extent 0 mul convert u64  $first add  set $n\n"
             "global_id 0 %d mul  $n convert i64 %d and  sub  set $at\n"
             "$n $at convert u64 add  set $n\n",
             disguise, disguise, count, count - 1);
    vm_random_write_block(code, opcodes[fill], scalar_of(type));
    write_numbers(code, fill, type, count);
    write_stores(code, count);
}

static kernel_module *assemble(kernel_fill fill, kernel_type type, int rank) {
    vm_code code = {""};
    write_opening(&code, fill, type, rank);
    if (fill == KERNEL_ZEROS)
        VM_WRITE(&code, "$row global_id 0 0T store\n");
    else
        write_random(&code, fill, type);
    VM_WRITE(&code, "end");
    return vm_library_parse(code.text, scalar_of(type), "context");
}

static kernel_instance *create_kernel(kernel_fill fill, kernel_type type, int rank) {
    static _Atomic(kernel_module *) modules[COUNT_OF(opcodes)][KERNEL_BF16 + 1][KERNEL_MAX_RANK];
    _Atomic(kernel_module *) *kept = &modules[fill][type][rank - 1];
    kernel_module *module = *kept;
    return kernel_create(module ? module : vm_library_keep(kept, assemble(fill, type, rank)), NULL);
}

static kernel_range range_of(kernel_fill fill, const kernel_view *view, uint64_t first) {
    int64_t rows = 1, length = view->extent[view->rank - 1];
    for (int d = 0; d < view->rank - 1; d++)
        rows *= view->extent[d];
    int64_t count = fill == KERNEL_ZEROS ? 1 : vm_random_per_block(scalar_of(view->type));
    bool in_step = rows == 1 || length % count == 0; /* all rows start at one place in a block */
    int64_t skipped = in_step ? (int64_t)(first % (uint64_t)count) : count - 1;
    return kernel_range_2d((skipped + length + count - 1) / count, rows);
}

kernel_status context_launch(const char *units, kernel_view view, kernel_fill fill, uint64_t seed,
                             uint64_t first) {
    if (fill == KERNEL_ZEROS) /* which a device can then write whatever floats it lacks */
        view.type = vm_unsigned(view.type);
    kernel_instance *kernel = create_kernel(fill, view.type, view.rank);
    bool failed = !kernel || kernel_set_unit(kernel, units) ||
                  kernel_bind_array(kernel, "out", view) ||
                  (fill != KERNEL_ZEROS && (kernel_bind_uint(kernel, "seed", seed ^ disguise) ||
                                            kernel_bind_uint(kernel, "first", first ^ disguise))) ||
                  kernel_execute(kernel, range_of(fill, &view, first));
    kernel_free(kernel);
    return failed ? error_current()->status : KERNEL_OK;
}
