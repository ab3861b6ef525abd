/* Fails each allocation in turn, through the linker's --wrap. Every path must end in a clean error.
 */
#include "kernelcast_builder.h"
#include "tests/forms/common.h"
#include "vm/tiles/tiles.h"

static int countdown; /* the allocation that brings it to zero fails */

static bool fails(void) {
    if (countdown == 0)
        return false;
    return --countdown == 0;
}

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *failing_malloc(size_t size) __asm__("__wrap_malloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

void *failing_malloc(size_t size) {
    return fails() ? NULL : real_malloc(size);
}

void *failing_calloc(size_t count, size_t size) {
    return fails() ? NULL : real_calloc(count, size);
}

/* Whether the module was made and passed through both forms. It frees the module. */
static bool pass_through_both_forms(kernel_module *built) {
    char *text = built ? kernel_module_text(built, true) : NULL;
    kernel_module *assembled = text ? parse(text) : NULL;
    size_t size;
    void *binary = assembled ? kernel_module_binary(assembled, &size) : NULL;
    kernel_module *decoded = binary ? kernel_module_parse(binary, size, "t.kcb") : NULL;
    bool worked = decoded;
    kernel_module_free(built);
    kernel_module_free(assembled);
    kernel_module_free(decoded);
    free(text);
    free(binary);
    return worked;
}

/* Loops with two entries. Their number shifts which allocation finds an arena's block full. */
static kernel_module *build(int loops) {
    kernel_builder *b = kernel_builder_create("t");
    kernel_function k = kernel_declare_kernel(b, "k", false);
    kernel_begin_body(b, k);
    for (int i = 0; i < loops; i++) {
        kernel_variable x = kernel_add_variable(b, k, NULL, KERNEL_BOOL, 0);
        kernel_label top = kernel_add_label(b), middle = kernel_add_label(b);
        kernel_emit_get(b, x);
        kernel_emit_jump_if(b, middle);
        kernel_emit_label(b, top);
        kernel_emit_string(b, KERNEL_OP_PRINT, "top");
        kernel_emit_label(b, middle);
        kernel_emit_call(b, k);
        kernel_emit_get(b, x);
        kernel_emit_jump_if(b, top);
    }
    kernel_end_body(b);
    return kernel_builder_finish(b);
}

/* Declared arrays, a collective with a function, and loops that wait. */
static kernel_module *build_cooperating(int loops) {
    kernel_builder *b = kernel_builder_create("t");
    kernel_function first = kernel_declare_function(b, "first");
    kernel_variable left = kernel_add_parameter(b, first, NULL, KERNEL_I64, 0);
    kernel_add_parameter(b, first, NULL, KERNEL_I64, 0);
    kernel_add_result(b, first, KERNEL_I64, 0);
    kernel_begin_body(b, first);
    kernel_emit_get(b, left);
    kernel_end_body(b);
    kernel_function k = kernel_declare_kernel(b, "k", false);
    kernel_begin_body(b, k);
    for (int i = 0; i < loops; i++) {
        kernel_variable index = kernel_add_variable(b, k, NULL, KERNEL_I64, 0);
        kernel_variable flags =
            kernel_add_constant(b, k, NULL, kernel_view_1d(KERNEL_I64, (int64_t[9]){0}, 9));
        kernel_emit_get(b, index);
        kernel_emit_collective_call(b, KERNEL_OP_GROUP_SCAN, first);
        kernel_emit_set(b, index);
        kernel_region loop = kernel_emit_region(b, KERNEL_OP_LOOP);
        kernel_emit_get(b, flags);
        kernel_emit_get(b, index);
        kernel_emit_ordered(b, KERNEL_OP_ATOMIC_LOAD, KERNEL_ACQUIRE, KERNEL_SCOPE_DEVICE);
        kernel_emit_set(b, index);
        kernel_emit_bits(b, KERNEL_BOOL, 1);
        kernel_emit_break_if(b, loop);
        kernel_emit(b, KERNEL_OP_END);
    }
    kernel_end_body(b);
    return kernel_builder_finish(b);
}

static void fail_each_allocation(kernel_module *(*make)(int loops), int most) {
    for (int loops = 1; loops <= most; loops++) {
        bool worked = false;
        for (int failing = 1; !worked && failing < 1000; failing++) {
            countdown = failing;
            worked = pass_through_both_forms(make(loops));
            EXPECT_INT(worked, countdown > 0);
            if (!worked)
                EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_MEMORY, "out of memory");
        }
        EXPECT(worked);
    }
}

static void every_failed_allocation_is_reported(void) {
    fail_each_allocation(build, 60);
    /* The library keeps what it assembles, which would change the count of allocations midway. */
    countdown = 0;
    EXPECT(pass_through_both_forms(build_cooperating(1)));
    fail_each_allocation(build_cooperating, 40);
}

static bool lower_tiles(const kernel_module *module, tile_target target) {
    arena memory = {0};
    bool worked = tile_lower(&memory, &VECTOR_LAST(&module->functions), target, true);
    arena_free(&memory);
    return worked;
}

static void lowering_tiles_reports_failed_allocations(void) {
    for (int loops = 1; loops <= 12; loops++) {
        countdown = 0;
        char *text =
            repeat("function f(t: f32<16,16>) -> f32<16,16> $t scan add 0 end\n"
                   "kernel k(a: f32[,], n: i64) var t: f32<16,16>\n",
                   "loop  $n % eq break_if  $n 1 add set $n\n"
                   "    $n 2 lt if  $t call f set $t  end\n"
                   "    $a $n 0 0f32 tile_load <16,16>  $t permute <1,0>  $t mma f16  set $t\n"
                   "end\n",
                   loops, "$a 0 0 $t reduce max 1 tile_store end");
        kernel_module *module = required(parse(text));
        tile_target target = (tile_target)(loops % TILE_TARGETS);
        EXPECT(lower_tiles(module, target)); /* which assembles what it needs of the library */
        for (int failing = 1; !countdown; failing++) {
            countdown = failing;
            bool worked = lower_tiles(module, target);
            EXPECT_INT(worked, countdown > 0);
            if (!worked)
                EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_MEMORY, "out of memory");
        }
        kernel_module_free(module);
        free(text);
    }
}

TEST_MAIN(TEST(every_failed_allocation_is_reported),
          TEST(lowering_tiles_reports_failed_allocations))
