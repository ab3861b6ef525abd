/* A node's key is the middle of the keys that it covers, and the key's lowest set bit is how far
 * they reach on either side. Leaves have odd keys. Trees are at most 64 deep. */
#include "vm/check/clock.h"

struct check_clock {
    uint64_t key;
    uint32_t references;
    uint32_t time;         /* of a leaf */
    check_clock *sides[2]; /* of a branch: the keys below its own, and those above */
};

/* Clocks that grew apart share nothing, yet many items may join them, each after small changes. */
enum { REMEMBERED_JOINS = 4096, LONG_JOIN = 128 };

typedef struct check_join {
    check_clock *a, *b, *result;
} check_join;

static uint64_t leaf_key(uint64_t number) {
    return 2 * number + 1;
}

static uint64_t reach(const check_clock *node) {
    return node->key & -node->key;
}

static bool covers(const check_clock *node, uint64_t key) {
    return (key < node->key ? node->key - key : key - node->key) < reach(node);
}

static check_clock *share(check_clock *node) {
    if (node)
        node->references++;
    return node;
}

static void release(check_clocks *pool, check_clock *node) {
    if (!node || --node->references)
        return;
    release(pool, node->sides[0]);
    release(pool, node->sides[1]);
    node->sides[0] = pool->unused;
    pool->unused = node;
}

static check_clock *make(check_clocks *pool, check_clock contents) {
    check_clock *node = pool->unused;
    if (node)
        pool->unused = node->sides[0];
    else
        node = ARENA_NEW(pool->memory, check_clock, 1);
    if (node) {
        *node = contents;
        node->references = 1;
    }
    return node;
}

static bool has_sides(const check_clock *node, check_clock *const *sides) {
    return node->sides[0] == sides[0] && node->sides[1] == sides[1];
}

/* Takes two sides, and gives a branch with the key of `a`. That is `a` or `b` if either will do. */
static check_clock *rebuild(check_clocks *pool, check_clock *a, check_clock *b,
                            check_clock *const *sides) {
    check_clock *same = has_sides(a, sides) ? a : has_sides(b, sides) ? b : NULL;
    if (!same)
        return make(pool, (check_clock){.key = a->key, .sides = {sides[0], sides[1]}});
    release(pool, sides[0]);
    release(pool, sides[1]);
    return share(same);
}

static check_join *place_of(const check_clocks *pool, const check_clock *a, const check_clock *b) {
    uint64_t hash = ((uintptr_t)a + 31 * (uintptr_t)b) * UINT64_C(0x9e3779b97f4a7c15);
    return pool->joins ? &pool->joins[(hash >> 32) % REMEMBERED_JOINS] : NULL;
}

static void remember(check_clocks *pool, check_clock *a, check_clock *b, check_clock *result) {
    if (!pool->joins)
        pool->joins = ARENA_NEW(pool->memory, check_join, REMEMBERED_JOINS);
    check_join *place = place_of(pool, a, b);
    if (!place)
        return;
    check_join old = *place;
    *place = (check_join){share(a), share(b), share(result)};
    release(pool, old.a);
    release(pool, old.b);
    release(pool, old.result);
}

static check_clock *join(check_clocks *pool, check_clock *a, check_clock *b);

static check_clock *join_branches(check_clocks *pool, check_clock *a, check_clock *b) {
    const check_join *known = place_of(pool, a, b);
    if (known && known->a == a && known->b == b)
        return share(known->result);
    uint64_t start = pool->visits;
    check_clock *sides[] = {join(pool, a->sides[0], b->sides[0]),
                            join(pool, a->sides[1], b->sides[1])};
    check_clock *result = rebuild(pool, a, b, sides);
    if (pool->visits - start > LONG_JOIN)
        remember(pool, a, b, result);
    return result;
}

/* Borrows both. Ties go to the lower address, so that equal trees come to be the same tree. */
static check_clock *join(check_clocks *pool, check_clock *a, check_clock *b) {
    if (!a || !b || a == b)
        return share(a ? a : b);
    pool->visits++;
    if (reach(a) == reach(b) ? (uintptr_t)a > (uintptr_t)b : reach(a) < reach(b))
        return join(pool, b, a);
    if (a->key == b->key)
        return reach(a) > 1 ? join_branches(pool, a, b) : share(b->time > a->time ? b : a);
    bool above = b->key > a->key;
    check_clock *sides[2];
    if (covers(a, b->key)) {
        sides[above] = join(pool, a->sides[above], b);
        sides[!above] = share(a->sides[!above]);
        return rebuild(pool, a, a, sides);
    }
    uint64_t parting = UINT64_C(1) << (63 - __builtin_clzll(a->key ^ b->key));
    sides[above] = share(b);
    sides[!above] = share(a);
    return make(pool,
                (check_clock){.key = (a->key & -parting) | parting, .sides = {sides[0], sides[1]}});
}

uint32_t check_clock_read(const check_clock *clock, uint64_t number) {
    uint64_t key = leaf_key(number);
    while (clock && clock->key != key)
        clock = covers(clock, key) ? clock->sides[key > clock->key] : NULL;
    return clock ? clock->time : 0;
}

void check_clock_join(check_clocks *pool, check_clock **clock, check_clock *other) {
    pool->requests += *clock && other && *clock != other;
    check_clock *joined = join(pool, *clock, other);
    release(pool, *clock);
    *clock = joined;
}

void check_clock_advance(check_clocks *pool, check_clock **clock, uint64_t number, uint32_t time) {
    check_clock *leaf = make(pool, (check_clock){.key = leaf_key(number), .time = time});
    check_clock_join(pool, clock, leaf);
    release(pool, leaf);
}

void check_clock_clear(check_clocks *pool, check_clock **clock) {
    release(pool, *clock);
    *clock = NULL;
}

bool check_clocks_are_slow(const check_clocks *pool) {
    enum { FREE_VISITS = 1 << 21, VISITS_PER_JOIN = 64 };
    return pool->visits > FREE_VISITS + VISITS_PER_JOIN * pool->requests;
}
