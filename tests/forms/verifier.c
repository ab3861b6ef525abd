/* The verifier, through the text form: types, the stack, the limits, and what is read or written.
 */
#include "tests/forms/common.h"

static kernel_status check_body(const char *body) {
    char text[512];
    snprintf(text, sizeof text,
             "function f(x: f32) -> i64 0 end\n"
             "kernel k(a: f32[], m: i32[,], h: f16[], x: f32)\n%s\nend",
             body);
    return status_of(parse(text));
}

static void wrong_code_is_refused_at_its_place(void) {
    static const char *const cases[][2] = {
        {"1 2.0 add", "3:7: 'add' needs operands of one type, but found i64 and f64"},
        {"1.0 2.0 rem", "3:9: 'rem' works on integers"},
        {"1 sqrt", "3:3: 'sqrt' works on f32 and f64"},
        {"true true add", "3:11: 'add' works on integers and floats"},
        {"1.0 not", "3:5: 'not' works on integers and bool"},
        {"$a $a eq", "3:7: 'eq' works on scalars"},
        {"$a $m true select", "3:12: 'select' needs operands of one type"},
        {"1 2 3 select", "3:7: 'select' needs a condition"},
        {"1.0 set $x", "3:5: 'set' needs a value of type f32"},
        {"$a 0i32 load", "3:9: 'load' needs an index of type i64"},
        {"$m 0 load", "3:6: 'load' on i32[,] needs 2 operands"},
        {"0 load", "3:3: 'load' needs an array"},
        {"$h 0 1u16 store", "3:11: 'store' needs a value of type f32"},
        {"$a extent 1", "3:4: 'extent' names dimension 1"},
        {"$x extent 0", "3:4: 'extent' needs an array"},
        {"$a 0 pick 0", "3:6: 'pick' needs an array of rank 2"},
        {"global_id 3", "3:1: 'global_id' names axis 3"},
        {"$x bitcast i64", "3:4: 'bitcast' needs two number types of one width"},
        {"$x convert f16", "3:4: 'convert' needs bool, an integer type, f32 or f64"},
        {"1 call f", "3:3: 'call' needs argument 'x' for 'f' of type f32"},
        {"$a print \"{}\"", "3:4: 'print' works on scalars"},
        {"1 print \"{} {}\"", "3:3: 'print' needs a value for each {}"},
        {"print \"{\"", "3:1: 'print' has a lone {"},
        {"1 assert \"\"", "3:3: 'assert' needs a condition"},
        {"1 add", "3:3: 'add' needs an operand, but the stack is empty"},
        {"1", "4:1: 'end' leaves 1 unused value"},
        {"1 block drop end", "3:9: 'drop' needs an operand, but the stack is empty in this region"},
        {"block 1 end drop", "3:9: 'end' leaves 1 unused value"},
        {"true if 1 else end", "3:11: 'else' leaves 1 unused value"},
        {"loop 1 2 break end", "3:10: 'break' leaves 2 unused values"},
        {"loop break @1 end", "3:6: 'break' has depth 1"},
        {"block else end", "3:7: 'else' belongs directly inside an 'if'"},
        {"true if else else end", "3:14: 'else' belongs"},
        {"return 1 sqrt", "3:10: 'sqrt' works on"},
        {"$a 0 100 atomic_add", "3:10: 'atomic_add' needs a value of type f32"},
        {"$a 0 $x atomic_cas", "needs 3 operands after the array (its indices and 2 values)"},
        {"$a 0 $x atomic_xor", "'atomic_xor' works on arrays of integers, but found f32[]"},
        {"$h 0 1u16 atomic_max", "works on arrays of integers and floats, but found f16[]"},
        {"$h 0 $x atomic_store", "'atomic_store' needs a value of type u16"},
        {"$a 0 atomic_load release", "cannot be release; use relaxed, acquire or seq_cst"},
        {"$a 0 $x atomic_store acq_rel", "cannot be acq_rel; use relaxed, release or seq_cst"},
        {"fence group acquire", "3:13: 'fence' takes one order, which comes before its scope"},
        {"$a 0 vload 1", "3:6: 'vload' moves from 2 to 16 elements, not 1"},
        {"$a 0 vload 17", "not 17"},
        {"$a 0 vload drop", "3:12: expected a number of elements"},
        {"$a 0 $x vstore 2", "'vstore' on f32[] needs 3 operands"},
        {"$h 0 vload 2 sqrt", "but found u16"},
        {"$x 1i32 shuffle", "'shuffle' needs an operand of type i64"},
        {"$a 1 shuffle_up", "'shuffle_up' works on scalars"},
        {"1 ballot", "'ballot' needs a condition"},
        {"$x group_scan sub", "3:15: expected an operator"},
        {"$x group_scan xor", "3:4: 'group_scan xor' works on integers and bool, but found f32"},
        {"true subgroup_reduce add", "works on integers and floats, but found bool"},
        {"$x group_reduce call f", "on f32 needs an operator (f32, f32) -> f32, which 'f' is not"},
        {"$x group_reduce call missing", "3:22: unknown function 'missing'"},
        {"local t: f32[4] $t set $a", "needs a value of type f32[], but found local f32[]"},
        {"local t: f32[4] private p: f32[4] $t $p true select", "local f32[] and private f32[]"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        EXPECT_ERROR(check_body(cases[i][0]), KERNEL_ERROR_MODULE, cases[i][1]);
}

static void wrong_declarations_are_refused(void) {
    static const char *const cases[][2] = {
        {"kernel k() -> i64 1 end", "cannot have results"},
        {"function f() fastmath end", "fastmath belongs on the kernel"},
        {"host h(a: f32[])", "scalars only"},
        {"host h() -> i8, i8", "one result at most"},
        {"kernel k(x: f16) end", "f16 is for array elements only"},
        {"function f() -> i64 end", "needs a result"},
        {"function f() -> i64 1.0 return end", "needs a result of type i64"},
        {"function f() -> i64 true if 1 return end end", "needs a result"},
        {"kernel k(x: local f32) end", "only an array can be local, and f32 is a scalar"},
        {"kernel k(p: private f32[]) end", "parameter 'p' of kernel 'k' cannot be private"},
        {"kernel k(t: local f32[4]) end", "1:23: expected ']', not '4'; only an array that"},
        {"function f() local t: f32[4] end", "1:14: only a kernel can declare an array"},
        {"kernel k() local t: f32 end", "1:25: expected '[' and the array's extents"},
        {"kernel k() local t: f32[] end", "1:25: expected an extent"},
        {"kernel k() local t: f32[4, 0] end", "'t' has an extent of 0; the least is 1"},
        {"kernel k(t: i8) local t: f32[4] end", "1:23: 't' is declared twice"},
        {"kernel k() local t: u8[1048577] end",
         "local arrays of 'k' are past the limit of 1048576"},
        {"kernel k() local t: u8[1], u: u8[1048561] end", "with 'u', the local arrays"},
        {"kernel k() private t: f32[16385] end",
         "private arrays of 'k' are past the limit of 65536"},
        {"kernel k() local t: u8[65536, 65536, 65536, 65536] end", "past the limit"},
        {"kernel k() constant c: i8[2] 1 2 end", "1:30: expected '='"},
        {"kernel k() constant c: i8[2] = 1, 2 end", "1:33: put only spaces"},
        {"kernel k() subgroup_id end", "1:12: unknown instruction 'subgroup_id'; use"},
        {"kernel k() constant c: i8[2, 2] = 1 2 3 end", "1:41: 'c' needs 4 elements, but has 3"},
        {"kernel k() constant c: i8[4000000000] = 1 end", "needs 4000000000 elements, but has 1"},
        {"kernel k() constant c: i8[1] = 1 $c 0 0i8 store end",
         "may write to the constant array 'c'"},
        {"kernel k() constant c: i8[1] = 1 $c call f end function f(a: i8[]) $a 0 0i8 atomic_or "
         "drop end",
         "may write to the constant array 'c'"},
        {"kernel k() private p: i8[1] end kernel j() call k end", "kernel 'k' cannot be called"},
        {"kernel k(t: local i8[]) $t call k end", "only a launch can make its array 't'"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        EXPECT_ERROR(status_of(parse(cases[i][0])), KERNEL_ERROR_MODULE, cases[i][1]);
}

/* Text is `head`, `first` n times, `middle`, `second` n times and `tail`. */
typedef struct limit {
    int most;
    const char *part, *head, *first, *middle, *second, *tail;
} limit;

static kernel_module *parse_with_count(const limit *row, int count) {
    char *start = repeat(row->head, row->first, count, row->middle);
    char *text = repeat(start, row->second, count, row->tail);
    kernel_module *module = parse(text);
    free(start);
    free(text);
    return module;
}

static void each_limit_is_exact(void) {
    static const limit limits[] = {
        {65536, "functions; the limit is 65536", "", "function f%() call f% end\n", "", "", ""},
        {65536, "variables; the limit is 65536", "kernel k()", " var v%: i8", "", " $v% drop",
         " end"},
        {254, "parameters; the limit is 255", "kernel k(p: i8", ", p%: i8", ")", "", " end"},
        {254, "parameters and declared arrays; the limit is 255", "kernel k(p: i8)",
         " local t%: i8[1]", "", " $t% drop", " end"},
        {16, "past the limit of 1048576 bytes", "kernel k()", " local t%: f32[128, 128]", "", "",
         " end"},
        {16, "past the limit of 65536 bytes", "kernel k()", " private t%: u8[4081]", "", "",
         " end"},
        {254, "results; the limit is 255", "function f() -> i64", ", i64", " 0", " %", " end"},
        {1024, "the limit of 1024 values", "kernel k()", " %", "", " drop", " end"},
        {1024, "nest past the limit of 1024", "kernel k()", " block @b%", " break @b0", " end",
         " end"},
        {127, "the limit is 127", "kernel ", "k", "()", "", " end"},
        {127, "the limit is 127", "kernel k(", "v", ": i8)", "", " end"},
        {4096, "the limit of 4096 bytes", "kernel k() print \"", "s", "\"", "", " end"},
        {32, "the limit is 32", "kernel k()", " %", " print \"", "{}", "\" end"},
    };
    for (size_t i = 0; i < COUNT(limits); i++) {
        kernel_module *module = required(parse_with_count(&limits[i], limits[i].most));
        expect_round_trip(module);
        kernel_module_free(module);
        EXPECT_ERROR(status_of(parse_with_count(&limits[i], limits[i].most + 1)),
                     KERNEL_ERROR_MODULE, limits[i].part);
    }
}

static void reads_and_writes_follow_references(void) {
    /* For each of a, b and c: r if it is read, w if written, x if both, and - if neither. */
    static const char *const cases[][2] = {
        {"$a extent 0 drop", "---"},
        {"$b 0 $a 0 load store", "rw-"},
        {"$a 0 $a 0 load store", "x--"},
        {"$a $b true select 0 1 store", "ww-"},
        {"$a set $v  $v 0 load drop", "r--"},
        {"loop $v 0 1 store  $b set $v end", "-w-"},
        {"$a 0 1 slice 0 -1 step 0 0 1 store", "w--"},
        {"$c 0 pick 0 0 load drop", "--r"},
        {"$b set $a  $a 0 1 store", "ww-"},
        {"$a $b call copy", "wr-"},
        {"$b call same 0 1 store", "-w-"},
        {"$a $b call swap", "ww-"},
        {"return $a 0 1 store", "---"},
        {"$a 0 atomic_load drop  $b 0 1 atomic_store  $c 0 0 1 atomic_add drop", "rwx"},
        {"$a 0 $c 0 0 vload 2 vstore 2", "w-r"},
        {"local t: i64[4] $a $t call second 0 1 store", "---"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[768], found[4] = "";
        snprintf(text, sizeof text,
                 "kernel k(a: i64[], b: i64[], c: i64[,]) var v: i64[] %s end\n"
                 "function copy(to: i64[], from: i64[]) $to 0 $from 0 load store end\n"
                 "function same(x: i64[]) -> i64[] $x end\n"
                 "function second(x: i64[], y: local i64[]) -> local i64[] $y end\n"
                 "function swap(x: i64[], y: i64[]) $x 0 1 store $y $x call swap end",
                 cases[i][0]);
        kernel_instance *kernel = interpreted(parse(text));
        kernel_parameter parameter;
        for (int p = 0; kernel_get_parameter(kernel, p, &parameter); p++)
            found[p] = "-rwx"[parameter.read + 2 * parameter.written];
        EXPECT_TEXT(found, cases[i][1]);
        kernel_free(kernel);
    }
}

TEST_MAIN(TEST(wrong_code_is_refused_at_its_place), TEST(wrong_declarations_are_refused),
          TEST(each_limit_is_exact), TEST(reads_and_writes_follow_references))
