/* Graphs of jumps, run on the interpreter and compared with a direct walk. Each node stirs its
 * number into a hash, which picks the next edge, so the final hash stands for the whole path. */
#include "kernelcast_builder.h"
#include "tests/forms/common.h"

enum { ITEMS = 32, CHAIN = 5000, MOST_NODES = 4 * CHAIN + 2, MULTIPLIER = 1000003 };

/* A node goes to `taken` one time in `odds` while fuel lasts, and otherwise to `next`, which is
 * always a later node. The number after the last node is the exit. */
typedef struct node {
    int taken, next;
    int odds; /* 0 for never */
} node;

static node nodes[MOST_NODES];
static int node_count;

static uint64_t walk(uint64_t hash, int64_t fuel) {
    for (int n = 0; n < node_count;) {
        hash = hash * MULTIPLIER + (uint64_t)n + 1;
        bool takes = nodes[n].odds && --fuel > 0 && (hash >> 20) % (uint64_t)nodes[n].odds == 0;
        n = takes ? nodes[n].taken : nodes[n].next;
    }
    return hash;
}

typedef struct program {
    kernel_builder *b;
    kernel_variable hash, fuel;
    kernel_label labels[MOST_NODES + 1];
} program;

static void apply(kernel_builder *b, kernel_op op, kernel_type type, int64_t operand) {
    kernel_emit_int(b, type, operand);
    kernel_emit(b, op);
}

static void emit_condition(const program *p, int odds) {
    kernel_emit_get(p->b, p->fuel);
    apply(p->b, KERNEL_OP_SUB, KERNEL_I64, 1);
    kernel_emit(p->b, KERNEL_OP_DUP);
    kernel_emit_set(p->b, p->fuel);
    apply(p->b, KERNEL_OP_GT, KERNEL_I64, 0);
    kernel_emit_get(p->b, p->hash);
    apply(p->b, KERNEL_OP_SHR, KERNEL_U64, 20);
    apply(p->b, KERNEL_OP_REM, KERNEL_U64, odds);
    apply(p->b, KERNEL_OP_EQ, KERNEL_U64, 0);
    kernel_emit(p->b, KERNEL_OP_AND);
}

/* Goes to `target` if the condition holds, in one of the ways that a front end might write it. */
static void emit_branch(const program *p, int odds, kernel_label target, uint64_t style) {
    kernel_builder *b = p->b;
    kernel_region loop = style == 3 ? kernel_emit_region(b, KERNEL_OP_LOOP) : (kernel_region){0};
    emit_condition(p, odds);
    if (style == 0) {
        kernel_emit_jump_if(b, target);
        return;
    }
    if (style > 1)
        kernel_emit(b, KERNEL_OP_NOT);
    if (style == 3)
        kernel_emit_break_if(b, loop);
    else
        kernel_emit_region(b, KERNEL_OP_IF);
    if (style == 2)
        kernel_emit(b, KERNEL_OP_ELSE);
    kernel_emit_jump(b, target);
    kernel_emit(b, KERNEL_OP_END);
}

static void emit_node(const program *p, int n, uint64_t style) {
    kernel_emit_label(p->b, p->labels[n]);
    kernel_emit_get(p->b, p->hash);
    apply(p->b, KERNEL_OP_MUL, KERNEL_U64, MULTIPLIER);
    apply(p->b, KERNEL_OP_ADD, KERNEL_U64, n + 1);
    kernel_emit_set(p->b, p->hash);
    if (nodes[n].odds)
        emit_branch(p, nodes[n].odds, p->labels[nodes[n].taken], style % 4);
    if (nodes[n].next == node_count && style / 4 % 2) {
        kernel_emit_get(p->b, p->hash);
        kernel_emit(p->b, KERNEL_OP_RETURN);
    } else if (nodes[n].next != n + 1) {
        kernel_emit_jump(p->b, p->labels[nodes[n].next]);
    }
}

/* Without a random state, every node is written with plain jumps. */
static kernel_module *build(int64_t fuel, uint64_t *state) {
    static program p;
    kernel_builder *b = p.b = kernel_builder_create("graph");
    kernel_function walker = kernel_declare_function(b, "walk");
    p.hash = kernel_add_parameter(b, walker, "hash", KERNEL_U64, 0);
    p.fuel = kernel_add_parameter(b, walker, "fuel", KERNEL_I64, 0);
    kernel_add_result(b, walker, KERNEL_U64, 0);
    kernel_begin_body(b, walker);
    for (int n = 0; n <= node_count; n++)
        p.labels[n] = kernel_add_label(b);
    for (int n = 0; n < node_count; n++)
        emit_node(&p, n, state ? random_bits(state) : 0);
    kernel_emit_label(b, p.labels[node_count]);
    kernel_emit_get(b, p.hash);
    kernel_end_body(b);

    kernel_function entry = kernel_declare_kernel(b, "k", false);
    kernel_begin_body(b, entry);
    kernel_emit_get(b, kernel_add_parameter(b, entry, "out", KERNEL_U64, 1));
    kernel_emit_index(b, KERNEL_OP_GLOBAL_ID, 0);
    kernel_emit(b, KERNEL_OP_DUP);
    kernel_emit_type(b, KERNEL_OP_CONVERT, KERNEL_U64);
    kernel_emit_int(b, KERNEL_I64, fuel);
    kernel_emit_call(b, walker);
    kernel_emit(b, KERNEL_OP_STORE);
    kernel_end_body(b);
    return required(kernel_builder_finish(b));
}

typedef struct shape {
    int nesting;
    bool has_selector;
} shape;

static shape measure(const kernel_module *module) {
    char *text = kernel_module_text(module, false), *rest = text;
    shape result = {.has_selector = strstr(text, "var _1")};
    int depth = 0;
    for (const char *word; (word = strsep(&rest, " \n"));) {
        depth += !strcmp(word, "block") + !strcmp(word, "loop") + !strcmp(word, "if");
        depth -= !strcmp(word, "end");
        result.nesting = depth > result.nesting ? depth : result.nesting;
    }
    free(text);
    return result;
}

static shape expect_same_as_walk(int64_t fuel, uint64_t *state) {
    kernel_module *module = build(fuel, state);
    shape result = measure(module);
    kernel_instance *kernel = interpreted(module);
    uint64_t out[ITEMS] = {0};
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_U64, out, ITEMS)));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(ITEMS)));
    EXPECT(ran_on(kernel, "vm"));
    int wrong = 0;
    for (uint64_t i = 0; i < ITEMS; i++)
        wrong += out[i] != walk(i, fuel);
    EXPECT_INT(wrong, 0);
    kernel_free(kernel);
    return result;
}

static void random_graphs_follow_the_same_path(void) {
    uint64_t state = 5;
    int irreducible = 0, trials = 3000;
    for (int trial = 0; trial < trials; trial++) {
        node_count = 1 + trial % 40;
        int reach = trial % 3 ? 2 + trial % 7 : node_count;
        for (int n = 0; n < node_count; n++) {
            int taken = n - reach + (int)(random_bits(&state) % (uint64_t)(2 * reach + 1));
            int next = n + 1 + (random_bits(&state) % 3 ? 0 : (int)(random_bits(&state) % 4));
            nodes[n].taken = taken < 0 ? 0 : taken > node_count ? node_count : taken;
            nodes[n].next = next > node_count ? node_count : next;
            nodes[n].odds = (int)(random_bits(&state) % 4);
        }
        irreducible += expect_same_as_walk(100, trial % 2 ? &state : NULL).has_selector;
    }
    EXPECT(irreducible > trials / 10 && irreducible < trials - trials / 10);
}

enum { EXIT = 9 };

/* A piece of a chain. Its targets count from its own first node, or are EXIT. */
typedef struct piece {
    int count;
    node nodes[4];
    bool irreducible;
} piece;

static void long_chains_come_out_flat(void) {
    static const piece pieces[] = {
        {3, {{2, 1, 2}, {0, 3, 0}, {0, 3, 0}}, false},            /* if, else */
        {2, {{2, 1, 2}, {0, 2, 2}}, false},                       /* while */
        {1, {{0, 1, 2}}, false},                                  /* do, while */
        {1, {{EXIT, 1, 4000}}, false},                            /* goto exit */
        {2, {{1, 2, 4000}, {0, EXIT, 0}}, false},                 /* else if */
        {3, {{2, 1, 4000}, {2, 3, 4000}, {0, EXIT, 0}}, false},   /* if (a || b) fail */
        {4, {{3, 1, 3}, {0, 2, 3}, {0, 4, 2}, {0, 4, 0}}, false}, /* for, continue, else */
        {3, {{2, 1, 2}, {0, 2, 0}, {1, 3, 2}}, true},             /* into a loop's middle */
    };
    for (size_t i = 0; i < COUNT(pieces); i++) {
        node_count = CHAIN * pieces[i].count;
        for (int n = 0; n < node_count; n++) {
            int first = n - n % pieces[i].count;
            node own = pieces[i].nodes[n - first];
            nodes[n] = (node){own.taken == EXIT ? node_count : first + own.taken,
                              own.next == EXIT ? node_count : first + own.next, own.odds};
        }
        shape result = expect_same_as_walk(100000, NULL);
        EXPECT(result.nesting <= 4);
        EXPECT_INT(result.has_selector, pieces[i].irreducible);
    }
}

static void graphs_deeper_than_the_limit_still_run(void) {
    node_count = 3000;
    for (int n = 0; n < node_count; n++) /* a switch whose cases fall through */
        nodes[n] = (node){n + node_count / 2, n + 1, n < node_count / 2 ? 1000 : 0};
    EXPECT(expect_same_as_walk(100000, NULL).has_selector);
    for (int n = 0; n < node_count; n++) /* loops within loops */
        nodes[n] = (node){node_count - 1 - n, n + 1, n < node_count / 2 ? 0 : 500};
    EXPECT(expect_same_as_walk(5000, NULL).has_selector);
}

TEST_MAIN(TEST(random_graphs_follow_the_same_path), TEST(long_chains_come_out_flat),
          TEST(graphs_deeper_than_the_limit_still_run))
