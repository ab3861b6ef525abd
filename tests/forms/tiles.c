/* Tiles in the text form, the binary form, the builder and the verifier. */
#include "tests/forms/common.h"

#include "kernelcast_builder.h"

static const char every_instruction[] =
    "function twice(t: f32<2,4>) -> f32<2,4>\n"
    "    $t $t add\n"
    "end\n"
    "\n"
    "kernel k(a: f32[,])\n"
    "    var t: f32<2,4>\n"
    "    $a 0 0 0.0f32 tile_load <2,4> call twice set $t\n"
    "    $a 0 0 $t $t permute <1,0> 1.0f32 broadcast <2,2> mma tf32 tile_store\n"
    "    $a iota <2> 0 $a iota <2> 1 0.0f32 gather scatter\n"
    "    $t $t cat 0 1 0 extract <1,2> scan mul 1 reduce max 1 reshape <> drop\n"
    "end\n";

static void text_and_binary_keep_everything(void) {
    kernel_module *module = required(parse(every_instruction));
    char *text = kernel_module_text(module, false);
    EXPECT_TEXT(text, every_instruction);
    expect_round_trip(module);
    free(text);
    kernel_module_free(module);
}

static void the_builder_makes_what_the_text_says(void) {
    kernel_shape square = {2, {4, 4}};
    kernel_builder *b = kernel_builder_create("t.kca");
    kernel_builder_line(b, 1);
    kernel_function f = kernel_declare_function(b, "f");
    kernel_variable t = kernel_add_parameter(b, f, "t", KERNEL_F32, 0);
    kernel_set_shape(b, t, square);
    kernel_add_tile_result(b, f, KERNEL_F32, (kernel_shape){1, {4}});
    kernel_begin_body(b, f);
    for (int i = 0; i < 3; i++)
        kernel_emit_get(b, t);
    kernel_emit_permute(b, 2, (int[]){1, 0});
    kernel_emit_mma(b, KERNEL_PRECISION_BF16);
    kernel_emit_along(b, KERNEL_OP_REDUCE, KERNEL_OP_MIN, 1);
    kernel_emit_shape(b, KERNEL_OP_RESHAPE, (kernel_shape){1, {4}});
    kernel_end_body(b);
    kernel_module *built = required(kernel_builder_finish(b));
    kernel_module *parsed = required(parse("function f(t: f32<4,4>) -> f32<4> $t $t $t "
                                           "permute <1,0> mma bf16 reduce min 1 reshape <4> end"));
    EXPECT(same_binary(built, parsed));
    kernel_module_free(built);
    kernel_module_free(parsed);

    b = kernel_builder_create("t.kca");
    kernel_add_tile_result(b, kernel_declare_function(b, "f"), KERNEL_F32, (kernel_shape){1, {6}});
    EXPECT_ERROR(status_of(kernel_builder_finish(b)), KERNEL_ERROR_MODULE,
                 "a power of two, from 1 to 1048576, not 6");
}

static void wrong_tiles_are_refused(void) {
    static const char *const cases[][2] = {
        {"$t $u add", "4:7: 'add' cannot broadcast the shapes <4,8> and <8,4> together"},
        {"$t iota <8> add", "operands of one type, but found f32 and i64"},
        {"$u set $t", "needs a value of type f32<4,8>, but found f32<8,4>"},
        {"iota <3>", "4:7: expected an extent that is a power of two"},
        {"iota <2,>", "expected an extent"},
        {"iota <1,1,1,1,1,1,1>", "a tile has at most 6 dimensions"},
        {"iota <2048,1024>", "a tile of shape <2048,1024> is past the limit of 1048576 elements"},
        {"iota <2048,1> iota <1024> add", "<2048,1024> is past the limit"},
        {"$a 0 0f32 tile_load <4,4>", "on f32[] needs a tile of rank 1, but the shape is <4,4>"},
        {"$a iota <2> 0f32 tile_load <4>", "needs an index of type i64, but found i64<2>"},
        {"$a 0 iota <4> tile_store", "needs a value of type f32<4>, but found i64<4>"},
        {"$a iota <4> $t scatter", "cannot broadcast the shapes <4> and <4,8>"},
        {"$a iota <4> load", "needs an index of type i64, but found i64<4>"},
        {"$t reshape <16>", "has f32<4,8> and <16>, but they must have as many elements"},
        {"$t broadcast <8,8>", "has f32<4,8> and <8,8>"},
        {"$t broadcast <8>", "has f32<4,8> and <8>"},
        {"$t permute <1,1>", "must name each dimension once"},
        {"$t 0 0 extract <8,8>", "has f32<4,8> and <8,8>"},
        {"$t $u cat 0", "has f32<4,8> and f32<8,4>"},
        {"$t reduce add 2", "names dimension 2, but f32<4,8> has 2"},
        {"$t scan xor 0", "'scan xor' works on integers and bool, but found f32<4,8>"},
        {"$t reduce sub 0", "expected an operator"},
        {"1 reduce add 0", "needs a tile, but found i64"},
        {"$t $t $t mma", "has f32<4,8> and f32<4,8>, but they must be <M,K> and <K,N>"},
        {"$t $u $t mma", "makes a product of f32<4,4>, but the accumulator is f32<4,8>"},
        {"iota <2,2> dup dup mma", "both must be f32, f64, i8 or u8"},
        {"1.0 broadcast <2,2> dup dup mma f16", "only f32 takes a precision"},
        {"$t $t lt if end", "needs a condition of type bool, but found bool<4,8>"},
        {"$a $a $t $t lt select", "a tile cannot choose between arrays"},
        {"$t print \"{}\"", "'print' works on scalars, but found f32<4,8>"},
        {"$t group_reduce add", "works on scalars, but found f32<4,8>"},
        {"barrier", "'k' uses tiles, and so cannot use groups, barriers or local arrays"},
        {"private p: f32[2]", "cannot use private arrays"},
        {"$a call k", "cannot use recursion"},
        {"$t call place drop", "4:4: 'place' is called for each element of a tile"},
        {"end kernel j(t: i8<2>)", "parameter 't' of kernel 'j' cannot be a tile"},
        {"end host h(t: i8<2>) kernel j()", "may take and give scalars only"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "function place(x: f32) -> i64 global_id 0 end\n"
                 "kernel k(a: f32[])\nvar t: f32<4,8>, u: f32<8,4>\n%s\nend",
                 cases[i][0]);
        EXPECT_ERROR(status_of(parse(text)), KERNEL_ERROR_MODULE, cases[i][1]);
    }
}

TEST_MAIN(TEST(text_and_binary_keep_everything), TEST(the_builder_makes_what_the_text_says),
          TEST(wrong_tiles_are_refused))
