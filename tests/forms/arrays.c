/* The arrays that kernels declare and the operands of cooperation: as text, built, and bound. */
#include "kernelcast_builder.h"
#include "tests/forms/common.h"

static void expect_text_of(kernel_module *module, const char *expected) {
    char *text = kernel_module_text(required(module), false);
    EXPECT_TEXT(text, expected);
    expect_round_trip(module);
    free(text);
    kernel_module_free(module);
}

/* ---- Text ---- */

static void declarations_move_up_and_defaults_are_left_out(void) {
    expect_text_of(parse("kernel k(a: i32[]) var x: i64  1 set $x\n"
                         "private p: i8[2], q: u8[1,3]  var r: private i8[]  $p set $r\n"
                         "$a $x atomic_load acquire device  $a 0 atomic_load relaxed  add drop\n"
                         "constant c: f32[2] = 1 2.5f32  $c $x vload 2 add subgroup_scan max drop\n"
                         "$a 0 1i32 atomic_store release group  fence seq_cst system  fence end"),
                   "kernel k(a: i32[])\n"
                   "    private p: i8[2]\n"
                   "    private q: u8[1, 3]\n"
                   "    constant c: f32[2] = 1.0 2.5\n"
                   "    var x: i64, r: private i8[]\n"
                   "    1 set $x\n"
                   "    $p set $r\n"
                   "    $a $x atomic_load $a 0 atomic_load relaxed add drop\n"
                   "    $c $x vload 2 add subgroup_scan max drop\n"
                   "    $a 0 1i32 atomic_store group\n"
                   "    fence seq_cst system\n"
                   "    fence\n"
                   "end\n");
}

static void no_name_is_reserved(void) {
    kernel_module *module = required(
        parse("function add(group: i64, local: i64) -> i64 $local end\n"
              "kernel constant(private: local i64[]) var acquire: i64  local constant: i64[1]\n"
              "$constant 0 atomic_load  group_scan call add  set $acquire end"));
    expect_round_trip(module);
    kernel_module_free(module);
}

static kernel_module *parse_element(const char *type, const char *word) {
    char text[256];
    snprintf(text, sizeof text,
             "kernel k(out: %s[]) constant c: %s[2] = %s %s  $out 0 $c 0 vload 2 vstore 2 end",
             type, type, word, word);
    return parse(text);
}

static void elements_have_their_bits(void) {
    static const struct {
        kernel_type type;
        const char *word;
        uint64_t bits;
    } cases[] = {
        {KERNEL_BOOL, "true", 1},
        {KERNEL_I8, "-128", 0x80},
        {KERNEL_U16, "0xffffu16", 0xffff},
        {KERNEL_U64, "18446744073709551615", UINT64_MAX},
        {KERNEL_F32, "3", 0x40400000},
        {KERNEL_F32, "1.00000005960464477539062501", 0x3f800001}, /* an f64 would be on the tie */
        {KERNEL_F64, "-0", UINT64_C(1) << 63},
        {KERNEL_F16, "0.1", 0x2e66},
        {KERNEL_F16, "-2f16", 0xc000},
        {KERNEL_F16, "65519", 0x7bff},
        {KERNEL_F16, "2049", 0x6800},
        {KERNEL_F16, "2051", 0x6802},
        {KERNEL_F16, "3e-8", 1},
        {KERNEL_F16, "0x1.ffep-15", 0x400},
        {KERNEL_F16, "-inf", 0xfc00},
        {KERNEL_BF16, "3.14bf16", 0x4049},
        {KERNEL_BF16, "0x1p-133", 1},
        {KERNEL_BF16, "nan", 0x7fc0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        kernel_type type = cases[i].type;
        kernel_instance *kernel = interpreted(parse_element(kernel_type_name(type), cases[i].word));
        uint64_t out[2] = {0}, bits = 0;
        EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(type, out, 2)));
        EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
        memcpy(&bits, (char *)out + kernel_type_size(type), kernel_type_size(type));
        EXPECT_INT((int64_t)bits, (int64_t)cases[i].bits);
        kernel_free(kernel);
    }
}

static void wrong_elements_are_named(void) {
    static const char *const cases[][3] = {
        {"i8", "128", "i8 holds -128 to 127"},
        {"i32", "1.5", "1.5 is f64, but the array's elements are i32"},
        {"i32", "1i64", "1i64 is i64, but the array's elements are i32"},
        {"f16", "1bf16", "is bf16, but the array's elements are f16"},
        {"f32", "true", "true is bool"},
        {"bool", "1", "the array's elements are bool"},
        {"f16", "65520", "as an f16 it would be inf"},
        {"f16", "0x1p-25", "as an f16 it would be 0"},
        {"bf16", "1e-320", "it would be 0"},
        {"bf16", "nan.128", "from 1 to 127"},
        {"f32", "1x", "is not a constant"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        EXPECT_ERROR(status_of(parse_element(cases[i][0], cases[i][1])), KERNEL_ERROR_MODULE,
                     cases[i][2]);
    EXPECT_ERROR(status_of(parse("kernel k() 1f16 drop end")), KERNEL_ERROR_MODULE,
                 "'1f16' is not a constant");
}

/* ---- The builder ---- */

static kernel_builder *b;
static kernel_function k;

static void begin(void) {
    b = kernel_builder_create("t.py");
    k = kernel_declare_kernel(b, "k", false);
    kernel_begin_body(b, k);
}

static kernel_module *finish(void) {
    kernel_end_body(b);
    return kernel_builder_finish(b);
}

static void every_16_bit_float_has_a_spelling(void) {
    static uint16_t all[1 << 16];
    for (size_t i = 0; i < COUNT(all); i++)
        all[i] = (uint16_t)i;
    begin();
    kernel_add_constant(b, k, NULL, kernel_view_1d(KERNEL_F16, all, COUNT(all)));
    kernel_add_constant(b, k, NULL, kernel_view_1d(KERNEL_BF16, all, COUNT(all)));
    kernel_module *module = required(finish());
    expect_round_trip(module);
    kernel_module_free(module);
}

static void arrays_may_come_in_the_middle_of_a_body(void) {
    begin();
    kernel_set_space(b, kernel_add_parameter(b, k, "sized", KERNEL_I8, 1), KERNEL_LOCAL);
    kernel_variable x = kernel_add_variable(b, k, "x", KERNEL_I64, 0);
    kernel_emit_get(b, x);
    kernel_emit_collective(b, KERNEL_OP_GROUP_REDUCE, KERNEL_OP_XOR);
    kernel_emit_set(b, x);
    kernel_variable own =
        kernel_add_array(b, k, "own", KERNEL_PRIVATE, KERNEL_I64, 1, (int64_t[]){4});
    kernel_variable alias = kernel_add_variable(b, k, "alias", KERNEL_I64, 1);
    kernel_set_space(b, alias, KERNEL_PRIVATE);
    uint8_t flags[2][3] = {{0, 7, 0}, {1, 1, 0}};
    kernel_view turned = {&flags[0][2], KERNEL_BOOL, 2, {3, 2}, {-1, 3}, true};
    kernel_add_constant(b, k, "turned", turned);
    flags[0][0] = 1;
    kernel_emit_get(b, own);
    kernel_emit_set(b, alias);
    kernel_emit_get(b, alias);
    kernel_emit_get(b, x);
    kernel_emit_index(b, KERNEL_OP_VLOAD, 2);
    kernel_function last = kernel_declare_function(b, "last");
    kernel_emit_collective_call(b, KERNEL_OP_SUBGROUP_SCAN, last);
    kernel_emit(b, KERNEL_OP_SLEEP);
    kernel_emit(b, KERNEL_OP_SLEEP);
    kernel_emit_ordered(b, KERNEL_OP_FENCE, KERNEL_RELEASE, KERNEL_SCOPE_GROUP);
    kernel_end_body(b);

    kernel_add_parameter(b, last, "a", KERNEL_I64, 0);
    kernel_variable second = kernel_add_parameter(b, last, "b", KERNEL_I64, 0);
    kernel_add_result(b, last, KERNEL_I64, 0);
    kernel_begin_body(b, last);
    kernel_emit_get(b, second);
    kernel_end_body(b);

    kernel_function none = kernel_declare_function(b, "none");
    kernel_add_result_in(b, none, KERNEL_LOCAL, KERNEL_F16, 2);
    kernel_begin_body(b, none);
    kernel_emit_call(b, none);
    expect_text_of(finish(), "kernel k(sized: local i8[])\n"
                             "    private own: i64[4]\n"
                             "    constant turned: bool[3, 2] = false false true true false true\n"
                             "    var x: i64, alias: private i64[]\n"
                             "    $x group_reduce xor set $x\n"
                             "    $own set $alias\n"
                             "    $alias $x vload 2 subgroup_scan call last sleep\n"
                             "    sleep\n"
                             "    fence release group\n"
                             "end\n\n"
                             "function last(a: i64, b: i64) -> i64\n    $b\nend\n\n"
                             "function none() -> local f16[,]\n    call none\nend\n");
}

#define EXPECT_MISUSE(call, part) \
    (begin(), (void)(call), EXPECT_ERROR(status_of(finish()), KERNEL_ERROR_MODULE, part))

static void misuses_of_arrays_are_named(void) {
    int64_t four[] = {4}, data[4] = {0};
    EXPECT_MISUSE(kernel_add_array(b, k, "a", KERNEL_GLOBAL, KERNEL_I8, 1, four),
                  "local or private");
    EXPECT_MISUSE(kernel_add_array(b, k, "a", 257, KERNEL_I8, 1, four),
                  "257 is not a kernel_space");
    EXPECT_MISUSE(kernel_add_array(b, k, "a", KERNEL_LOCAL, KERNEL_I8, 1, NULL),
                  "extents are NULL");
    EXPECT_MISUSE(kernel_add_array(b, k, "a", KERNEL_LOCAL, KERNEL_I8, 7, four), "the rank 7");
    EXPECT_MISUSE(kernel_add_array(b, k, "a", KERNEL_LOCAL, KERNEL_I8, 0, four), "is a scalar");
    EXPECT_MISUSE(kernel_add_array(b, k, "a", KERNEL_LOCAL, KERNEL_I8, 1, (int64_t[]){-4}),
                  "an extent of -4");
    EXPECT_MISUSE(kernel_add_constant(b, k, "c", kernel_view_1d(KERNEL_I64, NULL, 4)), "is NULL");
    EXPECT_MISUSE(kernel_add_constant(b, k, "c", kernel_view_1d(KERNEL_I64, data, 0)),
                  "an extent of 0");
    EXPECT_MISUSE(kernel_add_constant(b, k, "c", kernel_view_1d(KERNEL_I64, data, INT64_MAX)),
                  "constant arrays of 'k' are past the limit");
    EXPECT_MISUSE(kernel_add_constant(b, k, "c", kernel_view_nd(KERNEL_I64, data, 0, four)),
                  "must be an array");
    EXPECT_MISUSE(kernel_set_space(b, (kernel_variable){0}, KERNEL_LOCAL),
                  "not one that this builder");
    EXPECT_MISUSE(
        kernel_set_space(b, kernel_add_constant(b, k, "c", kernel_view_1d(KERNEL_I64, data, 4)),
                         KERNEL_LOCAL),
        "keeps the space");
}

static void misuses_of_operands_are_named(void) {
    EXPECT_MISUSE(kernel_emit(b, KERNEL_OP_FENCE), "emitted with kernel_emit_ordered");
    EXPECT_MISUSE(kernel_emit(b, KERNEL_OP_GROUP_SCAN), "emitted with kernel_emit_collective");
    EXPECT_MISUSE(kernel_emit_ordered(b, KERNEL_OP_FENCE, KERNEL_RELAXED, 257),
                  "an order or a scope");
    EXPECT_MISUSE(kernel_emit_ordered(b, KERNEL_OP_FENCE, 256, KERNEL_SCOPE_GROUP),
                  "an order or a scope");
    EXPECT_MISUSE(kernel_emit_collective(b, KERNEL_OP_GROUP_SCAN, KERNEL_OP_CALL),
                  "through kernel_emit_collective_call");
    EXPECT_MISUSE(kernel_emit_collective_call(b, KERNEL_OP_GROUP_SCAN, (kernel_function){9}),
                  "not one that this builder");
}

/* ---- Binding ---- */

static void local_parameters_are_bound_by_size(void) {
    kernel_instance *kernel =
        interpreted(parse("kernel k(out: i64[], s: local f32[,], t: local u8[]) local own: u8[16]\n"
                          "$out 0 $s extent 0 $s extent 1 $t extent 0 vstore 3 end"));
    kernel_parameter parameter;
    EXPECT(kernel_get_parameter(kernel, 0, &parameter) && !parameter.local);
    EXPECT(kernel_get_parameter(kernel, 2, &parameter) && parameter.local);
    EXPECT(!kernel_get_parameter(kernel, 3, &parameter));

    int64_t out[3] = {0}, full[] = {512, 512};
    kernel_view view = kernel_view_1d(KERNEL_I64, out, 3);
    const kernel_status wrong = KERNEL_ERROR_ARGUMENT;
    EXPECT_ERROR(kernel_bind_local(kernel, "own", 1, full), wrong, "it has: out, s, t");
    EXPECT_ERROR(kernel_bind_local(kernel, "out", 1, full), wrong, "is for a local array");
    EXPECT_ERROR(kernel_bind_array(kernel, "t", view), wrong,
                 "is local u8[], but the argument is a view");
    EXPECT_ERROR(kernel_bind_int(kernel, "t", 4), wrong, "the argument is a scalar");
    EXPECT_ERROR(kernel_bind_local(kernel, "s", 1, full), wrong, "the argument has rank 1");
    EXPECT_ERROR(kernel_bind_local(kernel, "s", 2, NULL), wrong, "the extents are NULL");
    EXPECT_ERROR(kernel_bind_local(kernel, "s", 2, (int64_t[]){4, -1}), wrong, "its extent 1, -1,");
    EXPECT_ERROR(kernel_bind_local(kernel, "s", 2, (int64_t[]){512, 513}), wrong, "past the limit");

    EXPECT_OK(kernel_bind_array(kernel, "out", view));
    EXPECT_OK(kernel_bind_local(kernel, "t", 1, (int64_t[]){0}));
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), wrong,
                 "'s' of kernel 'k' is local f32[,], but it is not bound");
    EXPECT_OK(kernel_bind_local(kernel, "s", 2, (int64_t[]){3, 5}));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    EXPECT(out[0] == 3 && out[1] == 5 && out[2] == 0);
    EXPECT_OK(kernel_bind_local(kernel, "s", 2, full));
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), wrong,
                 "take 1048592 bytes; the limit is 1048576");
    EXPECT_OK(kernel_bind_local(kernel, "s", 2, (int64_t[]){4, 65535}));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    EXPECT_INT(out[1], 65535);
    kernel_free(kernel);
}

static int64_t join(int64_t earlier, int64_t own) {
    return 10 * earlier + own;
}

static void an_operator_may_reach_the_host(void) {
    kernel_instance *kernel = interpreted(
        parse("host unused()  host join(a: i64, b: i64) -> i64\n"
              "function both(a: i64, b: i64) -> i64 $a $b call join end\n"
              "kernel k(out: i64[]) $out lane_id  lane_id 1 add group_scan call both  store end"));
    int64_t out[2] = {0};
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_I64, out, 2)));
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(2)), KERNEL_ERROR_ARGUMENT,
                 "host function 'join'");
    EXPECT_OK(kernel_bind_function(kernel, "join", (kernel_host_function)join, KERNEL_ANY_THREAD));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(2)));
    EXPECT(out[0] == 1 && out[1] == 12);
    kernel_free(kernel);
}

TEST_MAIN(TEST(declarations_move_up_and_defaults_are_left_out), TEST(no_name_is_reserved),
          TEST(elements_have_their_bits), TEST(wrong_elements_are_named),
          TEST(every_16_bit_float_has_a_spelling), TEST(arrays_may_come_in_the_middle_of_a_body),
          TEST(misuses_of_arrays_are_named), TEST(misuses_of_operands_are_named),
          TEST(local_parameters_are_bound_by_size), TEST(an_operator_may_reach_the_host))
