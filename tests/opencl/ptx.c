/* The form for NVIDIA, compiled by $CLANG and, if that is set, assembled by $PTXAS. */
#include "tests/harness.h"

#include "scheduler/assumptions.h"
#include "scheduler/instance.h"
#include "scheduler/opencl/repair.h"
#include "translator/opencl/emit.h"
#include "vm/tiles/tiles.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL = OPENCL_PTX | OPENCL_TYPED | OPENCL_DISJOINT | OPENCL_UNIT_STRIDES };

static bool succeeds(char *const *command) {
    pid_t child;
    int status = -1;
    return command[0] && posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

/* A heavy launch along one axis, whose arrays are all as long as its range. */
static char *emit_for_a_gpu(const vm_function *kernel, unsigned form, opencl_interface *interface) {
    enum { MOST_WORDS = 32, ITEMS = 1 << 20 };
    uint64_t words[MOST_WORDS] = {[VM_WORD_SIZE] = ITEMS, 1, 1}, fixed[MOST_WORDS] = {0};
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *array = &kernel->variables.at[i];
        words[vm_extent_word(array, 0)] = ITEMS;
        words[vm_stride_word(array, 0)] = kernel_type_size(array->type.element);
    }
    assumptions_choose(kernel, &(precedents){0}, words, fixed);
    return opencl_emit(kernel, form, &(opencl_sample){words, fixed, true, true}, interface);
}

static void write_source(const char *path, const char *text, unsigned form) {
    kernel_instance *kernel = test_kernel(text, NULL);
    opencl_interface interface = {0};
    const vm_function *entry = kernel->launch.kernel;
    if (entry->features & VM_USES_TILES)
        entry =
            tile_lower(&interface.memory, entry,
                       form & OPENCL_HOPPER ? TILE_FOR_WARPGROUPS : TILE_FOR_TENSOR_CORES, true);
    CU_ASSERT_FATAL(entry != NULL);
    char *source = form & OPENCL_GPU ? emit_for_a_gpu(entry, form, &interface)
                                     : opencl_emit(entry, form, NULL, &interface);
    FILE *out = fopen(path, "w");
    EXPECT_OK(source ? KERNEL_OK : kernel_last_error()->status);
    if (source && out)
        fputs(source, out);
    if (out)
        fclose(out);
    free(source);
    arena_free(&interface.memory);
    kernel_free(kernel);
}

/* A driver would supply OpenCL's own functions, whose names are mangled. Here they are external. */
static void assemble(const char *ptx, char *path, char *object) {
    FILE *out = fopen(path, "w");
    EXPECT(out);
    if (!out)
        return;
    for (size_t length; *ptx; ptx += length) {
        length = strcspn(ptx, "\n");
        length += ptx[length] == '\n';
        bool external = strncmp(ptx, ".func", 5) == 0 && memmem(ptx, length, " _Z", 3);
        fprintf(out, "%s%.*s", external ? ".extern " : "", (int)length, ptx);
    }
    fclose(out);
    EXPECT(succeeds(
        (char *[]){getenv("PTXAS"), "-arch=sm_90a", "-O0", "-c", path, "-o", object, NULL}));
}

/* The PTX of the entry point alone, until the next call. OpenCL's functions stay as calls. */
static const char *compile(const char *text, unsigned form) {
    static char ptx[1 << 21];
    char source[] = "/tmp/kernelcast-XXXXXX", output[] = "/tmp/kernelcast-XXXXXX";
    close(mkstemp(source));
    close(mkstemp(output));
    write_source(source, text, form);
    bool hopper = form & OPENCL_HOPPER;
    EXPECT(
        succeeds((char *[]){getenv("CLANG"), "-x", "cl", "-cl-std=CL1.2", "-w", "-target",
                            "nvptx64-nvidia-nvcl", hopper ? "-march=sm_90" : "-march=sm_80",
                            "-Xclang", "-target-feature", "-Xclang", hopper ? "+ptx80" : "+ptx70",
                            "-Xclang", "-cl-ext=+all", "-S", source, "-o", output, NULL}));
    FILE *in = fopen(output, "r");
    ptx[in ? fread(ptx, 1, sizeof ptx - 1, in) : 0] = '\0';
    if (in)
        fclose(in);
    char *repaired = repair_ptx(ptx);
    snprintf(ptx, sizeof ptx, "%s", repaired ? repaired : "");
    free(repaired);
    if (getenv("PTXAS"))
        assemble(ptx, source, output);
    unlink(source);
    unlink(output);
    const char *entry = strstr(ptx, ".entry " OPENCL_ENTRY);
    return EXPECT(entry) ? entry : "";
}

/* Expects each of the words, in this order. */
static void expect_in_order(const char *ptx, const char *const *words) {
    for (; *words; words++) {
        const char *found = strstr(ptx, *words);
        if (!EXPECT_TEXT(found ? *words : "nothing more like it", *words))
            return;
        ptx = found + 1;
    }
}
#define EXPECT_IN_ORDER(ptx, ...) expect_in_order(ptx, (const char *[]){__VA_ARGS__, NULL})

static int occurrences(const char *ptx, const char *word) {
    int count = 0;
    for (; (ptx = strstr(ptx, word)); ptx++)
        count++;
    return count;
}

static void vectors_move_128_bits(void) {
    static const char text[] = "kernel k(a: f32[], b: u8[], c: f64[], i: i64)\n"
                               "    local near: f32[64]\n"
                               "    private own: f32[8]\n"
                               "    $own 1  $a $i vload 4  vstore 4\n"
                               "    $near $i  $own $i vload 4  vstore 4\n"
                               "    barrier\n"
                               "    $a global_id 0  $near local_id 0 vload 4  vstore 4\n"
                               "    $b global_id 0  $b $i vload 16  vstore 16\n"
                               "    $c global_id 0  $c $i vload 3  vstore 3\n"
                               "end\n";
    static const unsigned forms[] = {USUAL, OPENCL_PTX};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *ptx = compile(text, forms[i]);
        EXPECT_INT(occurrences(ptx, "ld.global.v4.u32"), 3);
        EXPECT_INT(occurrences(ptx, "st.global.v4.u32"), 3);
        EXPECT_INT(occurrences(ptx, "ld.shared.v4.u32"), 1);
        EXPECT_INT(occurrences(ptx, "st.shared.v4.u32"), 2); /* one zeroes the array */
    }
}

static void a_stream_has_four_items_and_no_checks(void) {
    const char *ptx = compile("kernel k(a: f32[], b: f32[])\n"
                              "    $b global_id 0  $a global_id 0 load dup mul  store\n"
                              "end\n",
                              USUAL | OPENCL_GPU);
    EXPECT_INT(occurrences(ptx, "ld.global.nc.f32"), 4 + 1); /* and one at the row's end */
    EXPECT(!strstr(ptx, "atomic") && !strstr(ptx, "setp.ge.u64"));
}

/* A compiler unrolls a loop only if it sees that the loop is counted. */
static void a_loop_is_unrolled(void) {
    const char *ptx = compile("kernel k(a: f32[], b: f32[]) fastmath\n"
                              "    var k: i64, sum: f32\n"
                              "    loop  $k $a extent 0 ge break_if\n"
                              "        $sum $a $k load dup mul add set $sum  $k 1 add set $k\n"
                              "    end\n"
                              "    $b global_id 0 $sum store\n"
                              "end\n",
                              USUAL | OPENCL_GPU);
    EXPECT(occurrences(ptx, "fma.rn.f32") >= 4);
}

static void short_negations_avoid_the_assemblers_fault(void) {
    const char *ptx = compile("kernel k(a: i16[], b: i64[])\n"
                              "    $b 0  $a 0 load neg convert i64  store\n"
                              "    $b 1  $a 1 load abs convert i64  store\n"
                              "    $b 2  $a 2 load $a 3 load sub convert i64  store\n"
                              "end\n",
                              USUAL);
    EXPECT_IN_ORDER(ptx, "sub.u16", "abs.s32 wide, wide", "sub.u16");
    EXPECT(!repair_is_needed(ptx));
}

static void a_team_is_a_warp(void) {
    const char *ptx =
        compile("kernel k(a: f64[], b: f32[]) fastmath\n"
                "    var k: i64, sum: f64\n"
                "    loop  $k 256 ge break_if\n"
                "        $sum $a global_id 0 4095 and 256 mul $k add load add set $sum\n"
                "        $k 1 add set $k\n"
                "    end\n"
                "    $b global_id 0  3f32 $sum sin convert f32 div  store\n"
                "end\n",
                USUAL | OPENCL_GPU);
    EXPECT_INT(occurrences(ptx, "shfl.sync.idx.b32"), 2L * (5 + 1));
    EXPECT_IN_ORDER(ptx, "_Z3fmaddd", "rcp.approx.ftz.f32");
    EXPECT_CONTAINS(ptx, "bar.warp.sync");
}

static void a_large_block_is_declared(void) {
    const char *ptx = compile("kernel k(a: i32[], near: local i32[])\n"
                              "    $near local_id 0  $a global_id 0 load  store  barrier\n"
                              "    $a global_id 0  $near 0 load 40 group_read  store\n"
                              "end\n",
                              USUAL | 40 * OPENCL_DECLARED_KIB);
    EXPECT(strstr(ptx, "block[40960]") && strstr(ptx, "exchange[8192]"));
}

static void subgroups_are_warps(void) {
    const char *ptx = compile("kernel k(a: f32[], b: f64[], c: i8[], d: bool[], e: u32[])\n"
                              "    $a global_id 0  $a global_id 0 load 1 shuffle_up  store\n"
                              "    $b global_id 0  $b global_id 0 load 1 shuffle_down  store\n"
                              "    $c global_id 0  $c global_id 0 load 1 shuffle_xor  store\n"
                              "    $d global_id 0  $d global_id 0 load 3 shuffle  store\n"
                              "    $e global_id 0  $d global_id 0 load ballot  store\n"
                              "end\n",
                              USUAL);
    EXPECT_INT(occurrences(ptx, "shfl.sync.idx.b32"), 5);
    EXPECT_INT(occurrences(ptx, "vote.sync.ballot.b32"), 1);
    EXPECT(!strstr(ptx, "barrier") && !strstr(ptx, ".shared"));
}

static void groups_vote_and_scan(void) {
    const char *ptx = compile("kernel k(a: i64[])\n"
                              "    var n: i64\n"
                              "    loop\n"
                              "        $n local_id 0 ge  break_if\n"
                              "        $n $n group_scan add add 1 add  set $n\n"
                              "    end\n"
                              "    $a global_id 0  $n match_any convert i64  store\n"
                              "    $n print \"{}\"\n"
                              "end\n",
                              USUAL);
    EXPECT_CONTAINS(ptx, "barrier.red.or.pred");
    EXPECT_CONTAINS(ptx, "st.shared.u64");
}

static void orders_become_fences(void) {
    const char *ptx = compile("kernel k(a: i32[], b: f64[], c: u8[])\n"
                              "    local near: u64[1]\n"
                              "    $a 0  $a 0 atomic_load  atomic_store\n"
                              "    $b 0  $b 0 atomic_load seq_cst system  atomic_store seq_cst\n"
                              "    $near 0  $near 0 atomic_load acquire group  atomic_store "
                              "relaxed group\n"
                              "    $a 0 1i32 atomic_xor acq_rel group  drop\n"
                              "    fence release\n"
                              "    $c 0 atomic_load  convert i64 sleep\n"
                              "end\n",
                              USUAL);
    EXPECT_IN_ORDER(ptx, "ld.acquire.gpu.global.b32", "st.release.gpu.global.b32", "fence.sc.gpu",
                    "ld.acquire.gpu.global.b64", "fence.sc.gpu", "st.release.gpu.global.b64",
                    "ld.acquire.cta.shared.b64", "st.relaxed.cta.shared.b64", "fence.acq_rel.cta",
                    "atomic_xor", "fence.acq_rel.cta", "fence.acq_rel.gpu",
                    "ld.relaxed.gpu.global.b32", "fence.acq_rel.gpu", "nanosleep.u32");
    EXPECT_INT(occurrences(ptx, "fence."), 6);
}

/* Only the array that nothing writes may be read through the cache that is not coherent. */
static void published_data_is_read_afresh(void) {
    const char *ptx = compile("kernel k(ready: i32[], mail: f32[], table: f64[])\n"
                              "    loop  $ready group_id 0 atomic_load 0i32 ne  break_if  end\n"
                              "    $mail global_id 0\n"
                              "    $mail 0 load  $table global_id 0 load convert f32  add  store\n"
                              "end\n",
                              USUAL);
    EXPECT_IN_ORDER(ptx, "atomic_inc", "ld.acquire.gpu.global.b32");
    EXPECT_CONTAINS(ptx, "ld.global.f32");
    EXPECT(!strstr(ptx, "ld.global.nc.f32"));
}

static void float_additions_keep_denormals(void) {
    static const char *const modes[] = {"fastmath", ""};
    for (int exact = 0; exact < 2; exact++) {
        char text[512];
        snprintf(text, sizeof text,
                 "kernel k(a: f32[], b: f64[], x: f32, y: f64) %s\n"
                 "    local c: f32[1]\n"
                 "    local d: f64[1]\n"
                 "    $a 0  $c 0 $x atomic_sub  atomic_add drop\n"
                 "    $b 0  $d 0 $y atomic_add  atomic_sub drop\n"
                 "end\n",
                 modes[exact]);
        const char *ptx = compile(text, USUAL);
        EXPECT_CONTAINS(ptx, "atom.global.add.f32");
        EXPECT_CONTAINS(ptx, "atom.global.add.f64");
        EXPECT_CONTAINS(ptx, "atom.shared.add.f32");
        EXPECT_CONTAINS(ptx, "atom.shared.add.f64");
        EXPECT_INT(occurrences(ptx, "add.rn.f32") > 0, exact); /* in a compare-and-swap loop */
    }
}

static void write_atomics(FILE *out, const char *array, kernel_type type) {
    for (kernel_op op = KERNEL_OP_ATOMIC_LOAD; op <= KERNEL_OP_ATOMIC_XOR; op++) {
        if (vm_is_float(type) && vm_opcodes[op].domain == VM_DOMAIN_INTEGER)
            continue;
        fprintf(out, "$%s_%s 0", array, kernel_type_name(type));
        for (int i = 0; i < vm_atomic_arity(op); i++)
            fprintf(out, " global_id 0 convert %s", kernel_type_name(type));
        fprintf(out, " %s%s\n", vm_opcodes[op].name, op == KERNEL_OP_ATOMIC_STORE ? "" : " drop");
    }
}

static void every_atomic_assembles(void) {
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    for (kernel_type type = KERNEL_I8; type <= KERNEL_F64; type++) {
        const char *name = kernel_type_name(type);
        fprintf(out, "%s far_%s: %s[], near_%s: local %s[]", type == KERNEL_I8 ? "kernel k(" : ",",
                name, name, name, name);
    }
    fputs(")\n", out);
    for (kernel_type type = KERNEL_I8; type <= KERNEL_F64; type++) {
        write_atomics(out, "far", type);
        write_atomics(out, "near", type);
    }
    fputs("end\n", out);
    fclose(out);
    const char *ptx = compile(text, USUAL);
    EXPECT_INT(occurrences(ptx, "st.release.gpu.global.b"), 6);
    EXPECT_INT(occurrences(ptx, "ld.acquire.gpu.shared.b"), 6);
    free(text);
}

typedef struct product_case {
    const char *array, *sum, *padding, *precision, *instruction;
} product_case;

/* Only the factors go through shared memory: the sums stay in registers from trip to trip. */
static const char *compile_product(const product_case *c, int depth, unsigned form) {
    char text[512];
    snprintf(text, sizeof text,
             "kernel k(a: %s[,], c: %s[,], n: i64) var sum: %s<64,64>, zero: %s\n"
             "loop  $n 0 le break_if  $n 1 sub set $n\n"
             "    $a 0 $n $zero tile_load <64,%d>  $a $n 0 $zero tile_load <%d,64>\n"
             "    $sum mma %s  set $sum\n"
             "end  $c 0 0 $sum tile_store end",
             c->array, c->sum, c->sum, c->padding, depth, depth, c->precision);
    const char *ptx = compile(text, form);
    EXPECT_INT(occurrences(ptx, ".shared.f32") + occurrences(ptx, ".local"), 0);
    EXPECT_CONTAINS(ptx, "st.global.b64"); /* a pair of sums */
    return ptx;
}

static void products_use_tensor_cores(void) {
    static const product_case cases[] = {
        {"f16", "f32", "f32", "f16", "m16n8k16.row.col.f32.f16.f16.f32"},
        {"bf16", "f32", "f32", "bf16", "m16n8k16.row.col.f32.bf16.bf16.f32"},
        {"f32", "f32", "f32", "tf32", "m16n8k8.row.col.f32.tf32.tf32.f32"},
        {"i8", "i32", "i8", "", "m16n8k32.row.col.s32.s8.s8.s32"},
        {"u8", "i32", "u8", "", "m16n8k32.row.col.s32.u8.u8.s32"},
    };
    for (const product_case *c = cases; c < cases + COUNT_OF(cases); c++) {
        const char *ptx = compile_product(c, 32, USUAL);
        EXPECT_IN_ORDER(ptx, "ldmatrix", c->instruction);
        EXPECT_INT(strstr(ptx, "cp.async.cg") != NULL, strcmp(c->precision, "tf32") != 0);
    }
}

static void warpgroups_multiply_squares_where_they_lie(void) {
    static const product_case c = {"bf16", "f32", "f32", "bf16", "m64n64k16.f32.bf16.bf16"};
    const char *ptx = compile_product(
        &c, 256, USUAL | OPENCL_HOPPER | OPENCL_ALIGNED_ROWS | 32 * OPENCL_DECLARED_KIB);
    EXPECT_IN_ORDER(ptx, ".shared .align 1024", "[32768]", "cp.async.wait_all",
                    "fence.proxy.async.shared::cta", "barrier");
    EXPECT_IN_ORDER(ptx, "wgmma.fence", c.instruction, "wgmma.wait_group");
    EXPECT(!strstr(ptx, OPENCL_DORMANT) && !strstr(ptx, "ldmatrix") && !strstr(ptx, "ld.global"));
}

/* The last checks are those for the next slab, which is staged in the loop of the product. */
static void a_trap_keeps_the_whole_group_from_tensor_cores(void) {
    char path[] = "/tmp/kernelcast-XXXXXX";
    static char source[1 << 18];
    int file = mkstemp(path);
    write_source(path,
                 "kernel k(a: f16[,], b: i32[,], c: f32[,]) var sum: f32<16,8>\n"
                 "    $c 0 0  $a 0 0 0f32 tile_load <16,2048>\n"
                 "    6i32 $b 0 0 1i32 tile_load <2048,8> div convert f32\n"
                 "    $sum mma f16  tile_store\n"
                 "end\n",
                 USUAL);
    EXPECT(read(file, source, sizeof source - 1) > 0);
    close(file);
    unlink(path);
    const char *vote = strstr(source, "alive = !group_any(!alive);");
    EXPECT(vote && !strstr(vote, "CHECK("));
    EXPECT_IN_ORDER(source, "CHECK(1,", "alive = !group_any(!alive);", "= patches_", "= mma_");
    EXPECT(strstr(source, "= patches_") > vote);
}

static void halves_are_converted_by_the_hardware(void) {
    const char *ptx = compile("kernel k(a: f16[])\n"
                              "    $a 0  $a 0 load dup mul  store\n"
                              "end\n",
                              USUAL);
    EXPECT_IN_ORDER(ptx, "cvt.f32.f16", "cvt.rn.f16.f32");
}

TEST_MAIN(TEST(vectors_move_128_bits), TEST(a_stream_has_four_items_and_no_checks),
          TEST(a_loop_is_unrolled), TEST(short_negations_avoid_the_assemblers_fault),
          TEST(a_team_is_a_warp), TEST(a_large_block_is_declared), TEST(subgroups_are_warps),
          TEST(groups_vote_and_scan), TEST(orders_become_fences),
          TEST(published_data_is_read_afresh), TEST(float_additions_keep_denormals),
          TEST(every_atomic_assembles), TEST(products_use_tensor_cores),
          TEST(warpgroups_multiply_squares_where_they_lie),
          TEST(a_trap_keeps_the_whole_group_from_tensor_cores),
          TEST(halves_are_converted_by_the_hardware))
