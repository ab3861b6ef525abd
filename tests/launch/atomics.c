/* Every atomic on every type, in every space and at any alignment, against a model in C. */
#include "tests/launch/fixture.h"
#include "tests/launch/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum operation { LOAD, STORE, EXCHANGE, CAS, ADD, SUB, MIN, MAX, AND, OR, XOR } operation;

static const char *const names[] = {"load", "store", "exchange", "cas", "add", "sub",
                                    "min",  "max",   "and",      "or",  "xor"};

/* Where an item's own element is. The id alone proves that it is the item's own in DIRECT. */
typedef enum place { DIRECT, INDIRECT, LOCAL, PRIVATE } place;

static const char *const places[] = {"$direct $op $i", "$indirect $op $at", "$near $op local_id 0",
                                     "$own $op"};

/* The parameters in which those elements end up. */
static const char *const results[] = {"direct", "indirect", "from_local", "from_private"};

/* A group has an item for each pair of edge values. All items also meet in a few bins. */
enum { OPERATIONS = COUNT(names), PLACES = COUNT(places) };
enum { EDGES = 10, GROUP = EDGES * EDGES, GROUPS = 24, ITEMS = GROUP * GROUPS, BINS = 3 };

/* ---- The model, on bits ---- */

static bool is_float(kernel_type type) {
    return type == KERNEL_F32 || type == KERNEL_F64;
}

static kernel_type moved_as(kernel_type type) {
    return type == KERNEL_BOOL ? KERNEL_U8 : type >= KERNEL_F16 ? KERNEL_U16 : type;
}

static operation last_operation(kernel_type type) {
    return moved_as(type) != type ? CAS : is_float(type) ? MAX : XOR;
}

static uint64_t all_ones(kernel_type type) {
    return UINT64_MAX >> (64 - 8 * kernel_type_size(type));
}

typedef union scalar {
    uint64_t bits;
    float f32;
    double f64;
} scalar;

static uint64_t float_bits(kernel_type type, double value) {
    scalar result = {0};
    if (type == KERNEL_F32)
        result.f32 = (float)value;
    else
        result.f64 = value;
    return result.bits;
}

/* A sum of two f32 that is rounded to f64 first still rounds to the nearest f32. */
static uint64_t apply_to_floats(operation op, kernel_type type, scalar element, scalar value) {
    double a = type == KERNEL_F32 ? element.f32 : element.f64;
    double b = type == KERNEL_F32 ? value.f32 : value.f64;
    if (op == ADD || op == SUB || isnan(a) || isnan(b))
        return float_bits(type, op == SUB ? a - b : a + b);
    bool less = a < b || (a == b && signbit(a));
    return less == (op == MIN) ? element.bits : value.bits;
}

static uint64_t apply(operation op, kernel_type type, uint64_t a, uint64_t expected, uint64_t b) {
    if (op >= ADD && is_float(type))
        return apply_to_floats(op, type, (scalar){a}, (scalar){b});
    uint64_t sign = type >= KERNEL_I8 && type <= KERNEL_I64 ? all_ones(type) / 2 + 1 : 0;
    bool less = (a ^ sign) < (b ^ sign);
    const uint64_t outcomes[] = {
        [LOAD] = a,    [STORE] = b,   [EXCHANGE] = b,       [CAS] = a == expected ? b : a,
        [ADD] = a + b, [SUB] = a - b, [MIN] = less ? a : b, [MAX] = less ? b : a,
        [AND] = a & b, [OR] = a | b,  [XOR] = a ^ b,
    };
    return outcomes[op] & all_ones(type);
}

static uint64_t edge(kernel_type type, int64_t number) {
    double tiny = type == KERNEL_F32 ? 0x1p-149 : 0x1p-1074;
    uint64_t ones = all_ones(type), half = ones >> 4 * kernel_type_size(type);
    const double floats[EDGES] = {0, -0.0, 1, -1, 0.1, tiny, 3e38, INFINITY, -INFINITY, NAN};
    const uint64_t integers[EDGES] = {0,    1,        2,        ones,       ones / 2, ones / 2 + 1,
                                      half, half + 1, ones / 3, ones - half};
    return is_float(type) ? float_bits(type, floats[number % EDGES]) : integers[number % EDGES];
}

/* Values whose result is the same in any order. Few items clear or set a bit. */
static uint64_t contribution(operation op, kernel_type type, int64_t item) {
    uint64_t bits = mix_bits(item * OPERATIONS + op);
    uint64_t rare = item % 97 ? 0 : UINT64_C(1) << bits % (8 * kernel_type_size(type));
    if (is_float(type))
        return float_bits(type, (double)(bits % 2001) - 1000);
    return (op == AND ? ~rare : op == OR ? rare : bits) & all_ones(type);
}

/* ---- The kernel ---- */

/* Goes through all the orders and scopes, none of which changes a result here. */
static void write_atomic(FILE *text, operation op, int turn) {
    static const char *const orders[] = {"", "relaxed", "seq_cst", "acquire", "release", "acq_rel"};
    static const char *const scopes[] = {"", "group", "device", "system"};
    const char *order = orders[turn % (op == LOAD ? 4 : op == STORE ? 3 : COUNT(orders))];
    fprintf(text, "%s atomic_%s %s %s",
            op == LOAD  ? ""
            : op == CAS ? "$z $y"
                        : "$y",
            names[op], order, *order ? scopes[turn % COUNT(scopes)] : "");
}

static void write_own_element(FILE *text, kernel_type type, operation op, place where) {
    if (where >= LOCAL)
        fprintf(text, "%s $x atomic_store relaxed\n", places[where]);
    if (op != STORE)
        fprintf(text, "$old %d $op $i  ", where);
    fprintf(text, "%s ", places[where]);
    write_atomic(text, op, (int)(type + op + 5 * where));
    fputs(op == STORE ? "\n" : "  store\n", text);
    if (where >= LOCAL)
        fprintf(text, "$%s $op $i  %s atomic_load relaxed  store\n", results[where], places[where]);
}

/* Each global bin's array sees one operation only, as in a reduction. */
static void write_meetings(FILE *text, operation last) {
    for (operation op = ADD; op <= last; op++)
        fprintf(text, "$met %d  $given %d 0 load  atomic_store relaxed group\n", op, op);
    fputs("barrier\n", text);
    for (operation op = ADD; op <= last; op++)
        fprintf(text,
                "$given %d $i load  set $y\n"
                "$bins_%s $i %d rem $y atomic_%s drop  $met %d $y atomic_%s drop\n",
                op, names[op], BINS, names[op], op, names[op]);
    fputs("barrier\n", text);
    for (operation op = ADD; op <= last; op++)
        fprintf(text, "$totals %d $i  $met %d load  store\n", op, op);
}

static kernel_instance *make_atomics(kernel_type type) {
    const char *element = kernel_type_name(type), *value = kernel_type_name(moved_as(type));
    operation last = last_operation(type);
    draft kernel;
    FILE *text = start_draft(&kernel);
    fprintf(text, "kernel atomics(zero: i64[], operands: %s[,], old: %s[,,]", value, value);
    for (place where = DIRECT; where <= PRIVATE; where++)
        fprintf(text, ", %s: %s[,]", results[where], where < LOCAL ? element : value);
    fprintf(text, ", given: %s[,], totals: %s[,]", value, value);
    for (operation op = ADD; op <= last; op++)
        fprintf(text, ", bins_%s: %s[]", names[op], element);
    fprintf(text, ")\nlocal near: %s[%d, %d]\n", element, OPERATIONS, GROUP);
    fprintf(text, "local met: %s[%d]\nprivate own: %s[%d]\n", element, OPERATIONS, element,
            OPERATIONS);
    fprintf(text, "var i: i64, at: i64, op: i64, x: %s, y: %s, z: %s\n", value, value, value);
    fputs("global_id 0 set $i  $i $zero 0 load xor set $at\n"
          "$operands 0 $i load set $x  $operands 1 $i load set $y  $operands 2 $i load set $z\n",
          text);
    for (operation op = LOAD; op <= last; op++) {
        fprintf(text, "%d set $op\n", op);
        for (place where = DIRECT; where <= PRIVATE; where++)
            write_own_element(text, type, op, where);
    }
    write_meetings(text, last);
    fputs("end\n", text);
    return finish_draft(&kernel, unit_under_test());
}

/* ---- The launch ---- */

/* An array of rows, each of `length` elements, with `skew` spare bytes before every element. */
typedef struct table {
    char *memory;
    int64_t length;
    size_t size, skew;
} table;

enum { SPARE = 0x5a };

static char *cell(const table *self, int64_t row, int64_t column) {
    return self->memory + (row * self->length + column) * (self->size + self->skew) + self->skew;
}

static uint64_t get(const table *self, int64_t row, int64_t column) {
    uint64_t bits = 0;
    memcpy(&bits, cell(self, row, column), self->size);
    return bits;
}

static void put(const table *self, int64_t row, int64_t column, uint64_t bits) {
    memcpy(cell(self, row, column), &bits, self->size);
}

static table make_table(kernel_type type, int64_t rows, int64_t length, size_t skew) {
    table self = {.length = length, .size = kernel_type_size(type), .skew = skew};
    size_t bytes = rows * length * (self.size + skew);
    self.memory = memset(zeroed(bytes, 1), SPARE, bytes);
    return self;
}

/* Binds the table from `row` on. Rank 3 has a plane for each place. */
static void bind_table(kernel_instance *kernel, const char *name, kernel_type type,
                       const table *self, int64_t row, int rank) {
    const int64_t extent[] = {PLACES, OPERATIONS, self->length};
    kernel_view view = kernel_view_nd(type, cell(self, row, 0), rank, extent + 3 - rank);
    for (int i = 0; i < rank; i++)
        view.stride[i] = view.stride[i] / (int64_t)self->size * (int64_t)(self->size + self->skew);
    EXPECT_OK(kernel_bind_array(kernel, name, view));
}

typedef struct trial {
    kernel_type type;
    table operands, old, new, given, totals, bins;
} trial;

static void fill(const trial *self) {
    kernel_type type = self->type;
    for (int64_t i = 0; i < ITEMS; i++) {
        put(&self->operands, 0, i, edge(type, i));
        put(&self->operands, 1, i, edge(type, i / EDGES));
        put(&self->operands, 2, i, edge(type, i + i / GROUP));
        for (operation op = LOAD; op <= XOR; op++) {
            put(&self->new, DIRECT * OPERATIONS + op, i, edge(type, i));
            put(&self->new, INDIRECT * OPERATIONS + op, i, edge(type, i));
            put(&self->given, op, i, contribution(op, type, i));
            put(&self->bins, op, i % BINS, contribution(op, type, 0));
        }
    }
}

static bool expect_bits(const trial *self, operation op, const char *what, int64_t item,
                        uint64_t actual, uint64_t expected) {
    if (actual == expected || (op >= ADD && values_match(self->type, &actual, &expected)))
        return true;
    char message[256];
    snprintf(message, sizeof message,
             "atomic_%s on %s, skewed by %zu, at %s, item %" PRId64 ": %#" PRIx64
             " is not %#" PRIx64,
             names[op], kernel_type_name(self->type), self->new.skew, what, item, actual, expected);
    return expect(false, message, __FILE__, __LINE__);
}

static void check_own_elements(const trial *self, operation op, place where) {
    int64_t row = where * OPERATIONS + op;
    bool right = true;
    for (int64_t i = 0; i < ITEMS && right; i++) {
        uint64_t x = get(&self->operands, 0, i), y = get(&self->operands, 1, i);
        uint64_t result = apply(op, self->type, x, get(&self->operands, 2, i), y);
        right =
            expect_bits(self, op, places[where], i, get(&self->new, row, i), result) &&
            (op == STORE || expect_bits(self, op, places[where], i, get(&self->old, row, i), x));
        right &= !self->new.skew || EXPECT_INT(cell(&self->new, row, i)[-1], SPARE);
    }
}

static uint64_t combine(const trial *self, operation op, int64_t first, int64_t end, int64_t step) {
    uint64_t result = get(&self->given, op, 0);
    for (int64_t i = first; i < end; i += step)
        result = apply(op, self->type, result, 0, get(&self->given, op, i));
    return result;
}

static void check_meetings(const trial *self, operation op) {
    for (int64_t bin = 0; bin < BINS; bin++)
        expect_bits(self, op, "$bins", bin, get(&self->bins, op, bin),
                    combine(self, op, bin, ITEMS, BINS));
    for (int64_t first = 0; first < ITEMS; first += GROUP)
        expect_bits(self, op, "$met", first, get(&self->totals, op, first),
                    combine(self, op, first, first + GROUP, 1));
}

static void bind_trial(kernel_instance *kernel, const trial *self) {
    kernel_type type = self->type, value = moved_as(type);
    for (place where = DIRECT; where <= PRIVATE; where++)
        bind_table(kernel, results[where], where < LOCAL ? type : value, &self->new,
                   (int64_t)where * OPERATIONS, 2);
    bind_table(kernel, "operands", value, &self->operands, 0, 2);
    bind_table(kernel, "old", value, &self->old, 0, 3);
    bind_table(kernel, "given", value, &self->given, 0, 2);
    bind_table(kernel, "totals", value, &self->totals, 0, 2);
    for (operation op = ADD; op <= last_operation(type); op++) {
        char name[16];
        snprintf(name, sizeof name, "bins_%s", names[op]);
        bind_table(kernel, name, type, &self->bins, op, 1);
    }
}

static void run_trial(kernel_instance *kernel, kernel_type type, size_t skew) {
    enum { ROWS = PLACES * OPERATIONS };
    trial self = {
        .type = type,
        .operands = make_table(type, OPERATIONS, ITEMS, 0),
        .old = make_table(type, ROWS, ITEMS, 0),
        .new = make_table(type, ROWS, ITEMS, skew),
        .given = make_table(type, OPERATIONS, ITEMS, 0),
        .totals = make_table(type, OPERATIONS, ITEMS, 0),
        .bins = make_table(type, OPERATIONS, BINS, skew),
    };
    int64_t zero = 0;
    fill(&self);
    bind_trial(kernel, &self);
    bind_1d(kernel, "zero", KERNEL_I64, &zero, 1);
    bool ran = EXPECT_RUNS(kernel, in_groups(GROUPS, GROUP));
    for (operation op = LOAD; ran && op <= last_operation(type); op++) {
        for (place where = DIRECT; where <= PRIVATE; where++)
            check_own_elements(&self, op, where);
        if (op >= ADD)
            check_meetings(&self, op);
    }
    const table tables[] = {self.operands, self.old, self.new, self.given, self.totals, self.bins};
    for (size_t i = 0; i < COUNT(tables); i++)
        free(tables[i].memory);
}

/* An odd stride gives the elements every alignment. */
static void check_type(void) {
    kernel_type type = KERNEL_BOOL;
    while (strcmp(kernel_type_name(type), CU_get_current_test()->pName) != 0)
        type++;
    kernel_instance *kernel = make_atomics(type);
    run_trial(kernel, type, 0);
    if (kernel_type_size(type) > 1)
        run_trial(kernel, type, 1);
    kernel_free(kernel);
}

/* Each type is a test of its own name. */
int main(int argc, char **argv) {
    test_case tests[KERNEL_BF16];
    for (kernel_type type = KERNEL_BOOL; type <= KERNEL_BF16; type++)
        tests[type - KERNEL_BOOL] = (test_case){kernel_type_name(type), check_type};
    return run_tests(tests, COUNT(tests), argc, argv);
}
