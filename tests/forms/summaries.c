/* What the back ends are told about a kernel: its features, its waits, and its arrays. */
#include "kernelcast_builder.h"
#include "scheduler/instance.h"
#include "scheduler/range.h"
#include "tests/forms/common.h"

static kernel_module *with_body(const char *body) {
    char text[2048];
    snprintf(text, sizeof text,
             "kernel k(a: i64[], b: i64[]) var s: i64, t: i64, n: i64, done: bool\n%s\nend\n"
             "host tick()\n"
             "function poll(a: i64[], i: i64) -> i64 $a $i atomic_load end\n"
             "function poll_host(a: i64[]) -> i64 $a 0 atomic_load system end\n"
             "function nap(n: i64) -> i64 $n sleep  $n $n add end\n"
             "function expired(n: i64) $n 9 lt assert \"\" end\n"
             "function note(a: i64[]) $a 1 1 store end\n"
             "function bump(a: i64[]) -> i64 $a 0 $a 0 atomic_load 1 add atomic_exchange end\n"
             "function spin(a: i64[]) loop $a 0 atomic_load 0 ne break_if end end\n"
             "function again(x: i64, y: i64) -> i64 $x group_scan call again end\n"
             "function noisy(x: i64, y: i64) -> i64 print \"\" $x end",
             body);
    return required(parse(text));
}

/* A letter for each vm_feature, and ! for each loop of the kernel that waits. */
static void expect_summary(kernel_module *module, const char *expected, const char *what) {
    const vm_function *kernel = module->functions.at;
    char found[32] = "", *end = found;
    for (int bit = 0; bit < 8; bit++)
        if (kernel->features >> bit & 1)
            *end++ = "GLPHRACW"[bit];
    EXPECT_INT(kernel->features >> 8, 0);
    for (uint32_t i = 0; i < kernel->steps.count; i++)
        if (kernel->steps.at[i].waits)
            *end++ = '!';
    if (!EXPECT_TEXT(found, expected))
        fprintf(stderr, "in: %s\n", what);
    kernel_module_free(module);
}

static void features_follow_from_the_code(void) {
    static const char *const cases[][2] = {
        {"private p: i8[4] constant c: i8[1] = 1  fence 1 sleep", ""},
        {"local_id 0 drop", "G"},
        {"local p: i8[4]", "GC"},
        {"lane_id drop", "GC"},
        {"barrier", "GC"},
        {"return barrier", ""},
        {"true vote_any drop", "GC"},
        {"1.0 match_any drop", "GLC"},
        {"1 subgroup_reduce add drop", "GLC"},
        {"1 group_scan call noisy drop", "GLPC"},
        {"1 group_reduce call again drop", "GLRC"},
        {"$a 0 call poll drop", "A"},
        {"$a call spin", "LACW"},
        {"loop $a group_id 0 1 atomic_add 9 gt break_if end", "GLACW"},
        {"loop $a group_id 0 1 atomic_add drop  $done break_if end", "GLA"},
        {"local p: i64[1] loop $p 0 1 atomic_add 9 gt break_if end", "GLAC"},
        {"$a group_id 0 atomic_load drop  $a 0 call poll set $s", "GA"},
        {"loop loop $a 0 atomic_load 0 ne break_if end  $a 0 0 store end", "LACW!"},
        {"loop $a 0 atomic_load 0 ne break_if  loop break end end", "LACW"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_summary(with_body(cases[i][0]), cases[i][1], cases[i][0]);
}

static void expect_loops(const char *const *bodies, size_t count, const char *expected) {
    for (size_t i = 0; i < count; i++) {
        char *loop = repeat("loop ", bodies[i], 1, " end");
        expect_summary(with_body(loop), expected, loop);
        free(loop);
    }
}

#define READY "$a 0 atomic_load 0 ne "
#define COUNT_TRIPS " $n 1 add set $n "

static void loops_that_only_poll_wait(void) {
    static const char *const bodies[] = {
        READY "break_if",
        READY "if return end  fence  true assert \"\"  100 sleep",
        "$a 0 0 1 atomic_cas 0 eq break_if",
        "$a $b 0 load 1 atomic_exchange 0 eq break_if",
        "$a 0 0 atomic_add  $a 1 0 atomic_xor  $a 2 0 atomic_or  add add 0 ne break_if",
        READY "if  $a 0 0 atomic_min 0 ne break_if  end",
        "$s 0 ne break_if  $a $n atomic_load set $s",
        "$s set $t  $t 0 ne break_if  $a 0 atomic_load set $s",
        "$a 0 atomic_load set $s  $s 3 and set $s  $s 2 floor_mod 0 ne break_if",
        "$done break_if " READY "if true set $done end",
        READY "break_if" COUNT_TRIPS,
        READY "break_if  $n sleep  $n 2 mul 1 add 1000 min set $n",
        "$a 0 call poll 0 ne break_if  $n call nap set $n",
        "$a 0 1 slice 0 0 call poll  $b 0 vload 2 add  eq break_if",
    };
    expect_loops(bodies, COUNT(bodies), "LACW!");
}

static void loops_that_get_somewhere_do_not(void) {
    static const char *const bodies[] = {
        READY "break_if  $b 0 1 store",
        READY "break_if  $b 0 1 2 vstore 2",
        READY "break_if  $b 0 1 atomic_store",
        READY "break_if  $b 0 1 atomic_or drop",
        READY "break_if  $b call note",
        READY "break_if" COUNT_TRIPS "$n 9 gt break_if",
        READY "break_if  $n 9 gt if return end" COUNT_TRIPS,
        READY "break_if  $n 1 add set $t  $t set $n  $t 9 lt assert \"\"",
        READY "break_if  $n 9 gt set $done  $done break_if" COUNT_TRIPS,
        READY "break_if  $done if 0 set $n end" COUNT_TRIPS "$n 9 gt break_if",
        READY "break_if  block $done break_if @0  0 set $n end" COUNT_TRIPS "$n 9 gt break_if",
        READY "break_if  $n call nap set $n  $n 9 gt break_if",
        READY "break_if  $n call expired" COUNT_TRIPS,
        READY "break_if  $b $n load sleep" COUNT_TRIPS,
        READY "break_if  1 $n div sleep" COUNT_TRIPS,
        "$a $n atomic_load 0 ne break_if" COUNT_TRIPS,
        "$a $n call poll 0 ne break_if" COUNT_TRIPS,
        "$a $s atomic_load set $s  $s 0 eq break_if",
        READY "break_if  $a 1 $a extent 0 slice 0 set $a",
        "$t 0 ne break_if  $s set $t  $a 0 atomic_load set $s",
    };
    expect_loops(bodies, COUNT(bodies), "LACW");
    expect_summary(with_body("loop $a 0 1 atomic_add 9 gt break_if end"), "LA", "add");
    expect_summary(with_body("loop $a 0 $n atomic_sub 9 gt break_if end"), "LA", "sub");
    expect_summary(with_body("loop " READY "break_if print \"\" end"), "LPACW", "print");
    expect_summary(with_body("loop " READY "break_if call tick end"), "LHACW", "host");
    expect_summary(with_body("loop " READY "break_if barrier end"), "GLACW!", "barrier");
    expect_summary(with_body("loop " READY "vote_all break_if end"), "GLACW!", "vote");
    expect_summary(with_body("loop $a 0 load 0 ne break_if end"), "L", "plain load");
}

static void loops_that_the_host_or_their_own_writes_can_end_only_may_wait(void) {
    static const char *const bodies[] = {
        "$a 0 atomic_load system 0 ne break_if",
        "$a 0 atomic_load  $a call poll_host  ne break_if",
        "$a 0 atomic_load set $s  $a 0 $s $s 1 add atomic_cas 9 gt break_if",
        "$a 0 $a 0 load 1 add atomic_max 9 gt break_if",
        "$a call bump 9 gt break_if",
    };
    expect_loops(bodies, COUNT(bodies), "LACW");

    /* This counts to 2^30 in flags, with no arithmetic. */
    char *flags =
        repeat("kernel k(a: i64[])", " var f%: bool", 30, " loop " READY "break_if block");
    char *text = repeat(flags, " $f% not if true set $f% break @1 end false set $f%", 30,
                        " return end end end");
    expect_summary(required(parse(text)), "LACW", "a counter of flags");
    free(flags);
    free(text);
}

/* `while atomic_load(a, 0) == 0: pass`, with the test at the top, or at the bottom too. */
static kernel_module *build_while(bool tested_twice) {
    kernel_builder *b = kernel_builder_create("t.py");
    kernel_function k = kernel_declare_kernel(b, "k", false);
    kernel_variable a = kernel_add_parameter(b, k, "a", KERNEL_I64, 1);
    kernel_variable idle = kernel_add_variable(b, k, NULL, KERNEL_BOOL, 0);
    kernel_begin_body(b, k);
    kernel_label top = kernel_add_label(b), body = kernel_add_label(b), done = kernel_add_label(b);
    for (int test = 0; test <= tested_twice; test++) {
        kernel_emit_label(b, test ? body : top);
        kernel_emit_get(b, a);
        kernel_emit_int(b, KERNEL_I64, 0);
        kernel_emit_ordered(b, KERNEL_OP_ATOMIC_LOAD, KERNEL_ACQUIRE, KERNEL_SCOPE_DEVICE);
        kernel_emit_int(b, KERNEL_I64, 0);
        kernel_emit(b, KERNEL_OP_EQ);
        kernel_emit_set(b, idle);
        kernel_emit_get(b, idle);
        kernel_emit_jump_if(b, body);
        kernel_emit_jump(b, done);
    }
    if (!tested_twice) {
        kernel_emit_label(b, body);
        kernel_emit_jump(b, top);
    }
    kernel_emit_label(b, done);
    kernel_end_body(b);
    return required(kernel_builder_finish(b));
}

static void loops_from_jumps_wait(void) {
    expect_summary(build_while(false), "LACW!", "tested at the top");
    expect_summary(build_while(true), "LACW!", "tested twice");
}

static void reductions_are_one_relaxed_opcode(void) {
    static const struct {
        const char *body;
        kernel_op reduction;
    } cases[] = {
        {"$a 0 1 atomic_add drop  $a 1 2 atomic_sub group drop", KERNEL_OP_ATOMIC_ADD},
        {"$a $b $done select 0 1 atomic_max drop  $a extent 0 drop", KERNEL_OP_ATOMIC_MAX},
        {"$a 0 1 atomic_xor drop  return  $a 0 1 store", KERNEL_OP_ATOMIC_XOR},
        {"$a 0 1 atomic_add drop  $a 0 1 atomic_min drop", 0},
        {"$a 0 1 atomic_add set $s", 0},
        {"$a 0 1 atomic_add release drop", 0},
        {"$a 0 1 atomic_add system drop", 0},
        {"$a 0 1 atomic_exchange drop", 0},
        {"$a 0 1 atomic_and drop  $a 0 load drop", 0},
        {"$a 0 1 atomic_or drop  $a call note", 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        kernel_module *module = with_body(cases[i].body);
        const vm_variable *arrays = module->functions.at->variables.at;
        EXPECT(arrays[0].atomic && arrays[1].atomic == (strstr(cases[i].body, "$b") != NULL));
        EXPECT_INT(arrays[0].reduction, cases[i].reduction);
        kernel_module_free(module);
    }
}

static void arrays_lie_apart_in_their_blocks(void) {
    kernel_instance *kernel =
        interpreted(parse("kernel k(s: local f64[,]) local t: u8[17] private p: i16[3, 3], q: "
                          "u8[1] constant c: u8[1] = 7 end"));
    EXPECT_OK(kernel_bind_local(kernel, "s", 2, (int64_t[]){3, 5}));
    const vm_variable *arrays = kernel->launch.kernel->variables.at;
    const uint64_t *words = kernel->launch.words;
    static const int64_t offsets[] = {32, 0, 16, 0}, strides[] = {40, 1, 6, 1};
    for (size_t i = 0; i < COUNT(offsets); i++) {
        EXPECT_INT(words[arrays[i].word], offsets[i]);
        EXPECT_INT(words[vm_stride_word(&arrays[i], 0)], strides[i]);
        EXPECT(!kernel->views[i].data);
    }
    EXPECT_INT(kernel->launch.local_bytes, 32 + 128);
    EXPECT_INT(kernel->launch.private_bytes, 16 + 32);
    EXPECT(kernel->views[4].read_only && *(uint8_t *)kernel->views[4].data == 7);
    EXPECT(words[arrays[4].word] == (uintptr_t)kernel->views[4].data);
    kernel_free(kernel);
}

static void a_written_array_must_not_overlap_itself(void) {
    static const struct {
        int64_t extent[2], stride[2];
        bool disjoint;
    } cases[] = {
        {{3, 5}, {20, 4}, true},  {{5, 3}, {4, 20}, true},  {{3, 5}, {-20, -4}, true},
        {{3, 3}, {20, 8}, true},  {{3, 5}, {35, 7}, true},  {{1, 5}, {0, 4}, true},
        {{0, 5}, {0, 0}, true},   {{3, 5}, {0, 4}, false},  {{3, 5}, {4, 4}, false},
        {{3, 5}, {16, 4}, false}, {{1, 5}, {20, 2}, false}, {{3, 5}, {-19, 4}, false},
    };
    static char memory[512];
    kernel_instance *kernel =
        interpreted(parse("kernel k(a: i32[,], b: i32[]) local s: i32[1], t: i32[1]\n"
                          "$a 0 0 $b 0 load store  $s 0 $t 0 load store end"));
    EXPECT_OK(kernel_bind_array(kernel, "b", (kernel_view){memory, KERNEL_I32, 1, {9}, {0}, true}));
    for (size_t i = 0; i < COUNT(cases); i++) {
        kernel_view view = kernel_view_nd(KERNEL_I32, memory + 256, 2, cases[i].extent);
        memcpy(view.stride, cases[i].stride, sizeof cases[i].stride);
        EXPECT_OK(kernel_bind_array(kernel, "a", view));
        EXPECT_INT(instance_is_disjoint(kernel), cases[i].disjoint);
    }
    kernel_free(kernel);
}

static void a_kernel_that_only_waits_takes_any_group(void) {
    static const int64_t cases[][3] = {
        {1000, 0, 250}, {1000, 500, 500}, {1000, 64, 250}, {10007, 32, 1}};
    kernel_instance *waiting = interpreted(with_body("$a call spin"));
    for (size_t i = 0; i < COUNT(cases); i++) {
        kernel_range range = {.axes = 1, .size = {cases[i][0]}, .group = {cases[i][1]}};
        EXPECT_OK(range_apply(&range, 1, &waiting->launch));
        EXPECT_INT(vm_group_items(waiting->launch.words), cases[i][2]);
    }
    kernel_free(waiting);
    kernel_instance *meeting = interpreted(with_body("barrier"));
    kernel_range range = {.axes = 1, .size = {1000}, .group = {64}};
    EXPECT_ERROR(range_apply(&range, 1, &meeting->launch), KERNEL_ERROR_ARGUMENT,
                 "use a range of 1024");
    kernel_free(meeting);
}

TEST_MAIN(TEST(features_follow_from_the_code), TEST(loops_that_only_poll_wait),
          TEST(loops_that_get_somewhere_do_not),
          TEST(loops_that_the_host_or_their_own_writes_can_end_only_may_wait),
          TEST(loops_from_jumps_wait), TEST(reductions_are_one_relaxed_opcode),
          TEST(arrays_lie_apart_in_their_blocks), TEST(a_written_array_must_not_overlap_itself),
          TEST(a_kernel_that_only_waits_takes_any_group))
