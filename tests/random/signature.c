/* Draws what the kernels of a module share: parameters, declared arrays and the largest group. */
#include "tests/random/plan.h"

#include "support/integer.h"
#include "vm/module.h"

#include <stdio.h>

enum { SIGNATURE_STREAM = 1, MOST_PLAIN_ARRAYS = 5 };

/* For one array. All of a kernel's then fit the 32 KiB that every device has. */
enum { LOCAL_BYTES = 4096 };

static void add_array(plan_signature *signature, const char *name, int element, int rank,
                      unsigned access) {
    plan_parameter *array = &signature->arrays[signature->array_count++];
    *array = (plan_parameter){.type = {.element = element, .rank = rank}, .access = access};
    snprintf(array->name, sizeof array->name, "%s", name);
}

/* Types and ranks repeat often, since only like arrays can be selected between or overlaid. */
static void add_random_array(chance *random, plan_signature *signature) {
    static const int ranks[] = {1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5, 6};
    static const unsigned accesses[] = {PLAN_READ, PLAN_READ, PLAN_WRITE, PLAN_READ | PLAN_WRITE};
    static const char *const roles[] = {"", "in", "out", "both"};
    int index = signature->array_count;
    vm_type last = signature->arrays[index - 1].type;
    int element = chance_between(random, KERNEL_BOOL, KERNEL_BF16);
    if (chance_percent(random, 40))
        element = index > 1 ? last.element : KERNEL_F32;
    int rank = chance_percent(random, 50) ? last.rank : CHANCE_PICK(random, ranks);
    unsigned access = index == 1 ? PLAN_READ : CHANCE_PICK(random, accesses);
    if (index == 2)
        access |= PLAN_WRITE;
    char name[16];
    snprintf(name, sizeof name, "%s%d", roles[access], index);
    add_array(signature, name, element, rank, access);
}

static plan_parameter draw_tally(chance *random) {
    static const unsigned kinds[] = {PLAN_ADD, PLAN_ADD, PLAN_ADD, PLAN_ADD, PLAN_MIN,
                                     PLAN_MAX, PLAN_AND, PLAN_OR,  PLAN_XOR, PLAN_MARK};
    static const int ranks[] = {1, 1, 1, 2, 2, 3};
    plan_parameter tally = {.access = CHANCE_PICK(random, kinds)};
    bool bitwise = tally.access & (PLAN_AND | PLAN_OR | PLAN_XOR);
    tally.type.element = tally.access == PLAN_MARK
                             ? chance_between(random, KERNEL_BOOL, KERNEL_BF16)
                             : chance_between(random, KERNEL_I8, bitwise ? KERNEL_U64 : KERNEL_F64);
    tally.type.rank = CHANCE_PICK(random, ranks);
    return tally;
}

static void add_tallies(chance *random, plan_signature *signature) {
    plan_parameter tally = draw_tally(random);
    for (int i = 0, count = chance_between(random, 0, 2); i < count; i++) {
        if (chance_percent(random, 60))
            tally = draw_tally(random);
        snprintf(tally.name, sizeof tally.name, "tally%d", signature->array_count);
        signature->arrays[signature->array_count++] = tally;
    }
}

static void draw_group(chance *random, plan_signature *signature) {
    static const int axes[] = {1, 1, 1, 2, 2, 3};
    static const int limits[] = {8, 40, 40, 70, 70, 70, 130, 130, 300, VM_MAX_GROUP};
    signature->axes = CHANCE_PICK(random, axes);
    int room = (int)least(CHANCE_PICK(random, limits), (signature->most_items + 1) / 2);
    bool round = chance_percent(random, 35);
    for (int axis = KERNEL_MAX_AXES - 1; axis >= 0; axis--) {
        int size = axis >= signature->axes ? 1
                   : axis > 0              ? chance_between(random, 1, room < 12 ? room : 12)
                   : round                 ? room
                                           : chance_between(random, 1, room);
        while (round && size & (size - 1))
            size &= size - 1;
        signature->group[axis] = size;
        room /= size;
    }
}

/* With `axes`, the items of a group share the array out. */
static plan_store *add_store(chance *random, plan_signature *signature, const char *prefix,
                             plan_parameter parameter, unsigned axes, int room) {
    plan_store *store = &signature->stores[signature->store_count++];
    *store = (plan_store){.parameter = parameter,
                          .shape = plan_draw_array(random, axes, parameter.type.rank, room)};
    snprintf(store->parameter.name, sizeof parameter.name, "%s%d", prefix, signature->store_count);
    store->shape.owned = axes;
    for (int d = 0; d < parameter.type.rank; d++) {
        plan_dimension *dimension = &store->shape.dimensions[d];
        dimension->slots *= dimension->times_n ? PLAN_MOST_N : 1;
        dimension->times_n = false;
        dimension->axes |= dimension->axes ? PLAN_IN_GROUP : 0;
    }
    return store;
}

static plan_parameter draw_plain(chance *random, kernel_space space) {
    plan_parameter plain = {.type.space = space, .access = PLAN_PLAIN};
    plain.type.element = chance_between(random, KERNEL_BOOL, KERNEL_BF16);
    plain.type.rank = chance_percent(random, 50) ? 1 : chance_between(random, 2, 3);
    return plain;
}

static void add_local_arrays(chance *random, plan_signature *signature) {
    unsigned axes = (1U << signature->axes) - 1;
    int bytes = LOCAL_BYTES / (int)plan_count_items(signature->group, axes);
    plan_parameter like = draw_plain(random, KERNEL_LOCAL);
    for (int left = chance_between(random, 0, 2); left > 0; left--) {
        if (chance_percent(random, 35))
            like = draw_plain(random, KERNEL_LOCAL);
        int room = bytes / (int)kernel_type_size(like.type.element);
        plan_store *store = add_store(random, signature, "tile", like, axes, room < 16 ? room : 16);
        store->at_launch = chance_percent(random, 35);
    }
    if (signature->atomics && chance_percent(random, 40)) {
        like = draw_tally(random);
        like.type.space = KERNEL_LOCAL;
        plan_store *store = add_store(random, signature, "bins", like, 0, 128);
        store->at_launch = chance_percent(random, 35);
    }
}

static void add_private_and_constant_arrays(chance *random, plan_signature *signature) {
    plan_parameter like = draw_plain(random, KERNEL_PRIVATE);
    for (int left = chance_between(random, -1, 2); left > 0; left--) {
        if (chance_percent(random, 35))
            like = draw_plain(random, KERNEL_PRIVATE);
        add_store(random, signature, "own", like, 0, 24);
    }
    for (int left = chance_between(random, -2, 2); left > 0; left--) {
        like = draw_plain(random, KERNEL_GLOBAL);
        if (chance_percent(random, 50)) /* so that it can be chosen in place of the input */
            like.type.element = signature->arrays[1].type.element;
        like.access = PLAN_READ;
        add_store(random, signature, "table", like, 0, 24);
    }
}

static void extend(chance *random, plan_signature *signature, int cooperating) {
    signature->cooperates = chance_percent(random, cooperating);
    signature->extended = signature->cooperates || chance_percent(random, 20);
    if (!signature->extended)
        return;
    if (signature->atomics)
        add_tallies(random, signature);
    add_private_and_constant_arrays(random, signature);
    if (!signature->cooperates)
        return;
    signature->grouped = true;
    draw_group(random, signature);
    add_local_arrays(random, signature);
    if (signature->atomics && chance_percent(random, 12)) {
        signature->chain = signature->array_count;
        add_array(signature, "chain", KERNEL_U64, 1, PLAN_WRITE);
    }
}

plan_signature plan_draw_signature(uint64_t seed, plan_demands demands, bool bundled) {
    chance random = chance_start(seed, SIGNATURE_STREAM);
    plan_signature signature = {.atomics = demands.atomics,
                                .portable = demands.portable,
                                .tidy = demands.tidy,
                                .bundled = bundled};
    signature.liberties = plan_draw_liberties(&random);
    signature.grouped = chance_percent(&random, 15);
    signature.prints = chance_percent(&random, 6);
    signature.most_items = signature.prints ? (int)least(demands.items, 100) : demands.items;
    signature.calls_host = chance_percent(&random, 5) && !demands.portable;

    unsigned access = chance_percent(&random, 25) ? PLAN_READ | PLAN_WRITE : PLAN_WRITE;
    add_array(&signature, "hash", KERNEL_U64, chance_between(&random, 1, 2), access);
    for (int left = chance_between(&random, 2, MOST_PLAIN_ARRAYS); left > 0; left--)
        add_random_array(&random, &signature);
    extend(&random, &signature, demands.cooperating);
    if (demands.portable)
        add_array(&signature, "rough", KERNEL_F64, 2, PLAN_WRITE);

    signature.scalar_count = chance_between(&random, 1, PLAN_SCALARS);
    for (int i = 0; i < signature.scalar_count; i++) {
        plan_parameter *scalar = &signature.scalars[i];
        snprintf(scalar->name, sizeof scalar->name, "s%d", i);
        scalar->type = vm_scalar(chance_between(&random, KERNEL_BOOL, KERNEL_F64));
        if (i == 0)
            scalar->type.element = chance_percent(&random, 50) ? KERNEL_I64 : KERNEL_I32;
    }
    return signature;
}
