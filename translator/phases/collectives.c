/* The GROUP opcodes, in terms of cells. Where every item is active, ranks are positions and a read
 * is one fetch; elsewhere a ballot or a count of the active items comes first. */
#include "translator/phases/cutter.h"

static ir_value lane_of(ir_function *f) {
    return ir_range_value(f, KERNEL_OP_LANE_ID, 0);
}

static ir_value is_below(ir_function *f, ir_value index, ir_value count) {
    return ir_binary(f, KERNEL_OP_LT, ir_convert(f, index, KERNEL_U64),
                     ir_convert(f, count, KERNEL_U64));
}

static ir_value u32(ir_function *f, uint32_t bits) {
    return ir_const(f, ir_scalar(KERNEL_U32), bits);
}

bool cut_is_arithmetic(const cutter *c, ir_value v) {
    return !ir_at(c->rewrite.from, v)->count && ir_type_of(c->rewrite.from, v).element &&
           !ir_is_parted(&c->group, v);
}

ir_value cut_derive_sync(cutter *c, kernel_op op) {
    ir_function *f = c->rewrite.to;
    ir_value items = ir_group_items(f), full = ir_i64(f, VM_SUBGROUP);
    switch (op) {
    case KERNEL_OP_GROUP_RANK: return ir_item(f);
    case KERNEL_OP_GROUP_COUNT: return items;
    case KERNEL_OP_SUBGROUP_RANK: return lane_of(f);
    default: break;
    }
    if (ir_equals(f, ir_binary(f, KERNEL_OP_REM, items, full), 0))
        return full;
    ir_value start = ir_binary(f, KERNEL_OP_SUB, ir_item(f), lane_of(f));
    return ir_binary(f, KERNEL_OP_MIN, ir_binary(f, KERNEL_OP_SUB, items, start), full);
}

/* ---- Who is active ---- */

static cut_cell ballot(cutter *c, cut_cell flags) {
    cut_cell bits = cut_new_cell(c, KERNEL_U32);
    cut_close(c);
    IR_EMIT(c->rewrite.to, IR_BALLOT, IR_VOID, 0, cut_name(c, bits), cut_name(c, flags));
    return bits;
}

static void take_census(cutter *c, bool whole_group) {
    cut_census *census = &c->census;
    if (!whole_group && !census->ballot)
        census->ballot = ballot(c, cut_active(c));
    if (!whole_group || census->rank)
        return;
    census->rank = cut_new_cell(c, KERNEL_I32);
    census->holder = cut_new_cell(c, KERNEL_I32);
    cut_close(c);
    census->count =
        IR_EMIT(c->rewrite.to, IR_RANK, ir_scalar(KERNEL_I64), 0, cut_name(c, census->rank),
                cut_name(c, census->holder), cut_name(c, cut_active(c)));
}

ir_value cut_is_whole(cutter *c) {
    ir_function *f = c->rewrite.to;
    if (cut_active(c))
        take_census(c, true);
    cut_close(c);
    return cut_active(c) ? ir_binary(f, KERNEL_OP_EQ, c->census.count, ir_group_items(f))
                         : ir_bool(f, true);
}

/* How many of the bits below that u32 position are set. */
static ir_value count_below(ir_function *f, ir_value bits, ir_value position) {
    ir_value below =
        ir_unary(f, KERNEL_OP_NOT, ir_binary(f, KERNEL_OP_SHL, u32(f, UINT32_MAX), position));
    return ir_unary(f, KERNEL_OP_POPCOUNT, ir_binary(f, KERNEL_OP_AND, bits, below));
}

/* The position of the set bit that has `rank` set bits below it, by halving. */
static ir_value find_bit(ir_function *f, ir_value bits, ir_value rank) {
    ir_value position = u32(f, 0);
    for (uint32_t step = VM_SUBGROUP / 2; step; step /= 2) {
        ir_value further = ir_binary(f, KERNEL_OP_OR, position, u32(f, step));
        position = ir_select(f, further, position,
                             ir_binary(f, KERNEL_OP_LE, count_below(f, bits, further), rank));
    }
    return position;
}

/* A rank or a count, from the census. */
static ir_value count_active(cutter *c, kernel_op op) {
    ir_function *f = c->rewrite.to;
    cut_open(c);
    if (op == KERNEL_OP_GROUP_COUNT)
        return c->census.count;
    if (op == KERNEL_OP_GROUP_RANK)
        return ir_convert(f, cut_take(c, c->census.rank), KERNEL_I64);
    ir_value bits = cut_take(c, c->census.ballot);
    return ir_convert(f,
                      op == KERNEL_OP_SUBGROUP_COUNT
                          ? ir_unary(f, KERNEL_OP_POPCOUNT, bits)
                          : count_below(f, bits, ir_convert(f, lane_of(f), KERNEL_U32)),
                      KERNEL_I64);
}

/* ---- Reading another item's value ---- */

/* Whether the lane or the rank that a shuffle or a read asks for is there. */
static ir_value has_source(cutter *c, kernel_op op, ir_value wanted) {
    ir_function *f = c->rewrite.to;
    kernel_op count = op == KERNEL_OP_GROUP_READ ? KERNEL_OP_GROUP_COUNT : KERNEL_OP_SUBGROUP_COUNT;
    if (!cut_active(c))
        return is_below(f, wanted, cut_derive_sync(c, count));
    if (op != KERNEL_OP_SHUFFLE)
        return is_below(f, wanted, count_active(c, count));
    ir_value bits = ir_binary(f, KERNEL_OP_SHR, cut_take(c, c->census.ballot),
                              ir_convert(f, wanted, KERNEL_U32));
    return ir_binary(f, KERNEL_OP_AND, is_below(f, wanted, ir_i64(f, VM_SUBGROUP)),
                     ir_convert(f, ir_binary(f, KERNEL_OP_AND, bits, u32(f, 1)), KERNEL_BOOL));
}

/* A cell's value in another item, or anything unless the SYNC has a source. It may cut the phase.
 */
static ir_value fetch(cutter *c, ir_value v, cut_cell cell, ir_value item) {
    ir_function *f = c->rewrite.to;
    kernel_op op = (kernel_op)ir_at(c->rewrite.from, v)->immediate;
    kernel_type type = ir_is_open(f) ? f->context->cells.at[cell - 1] : 0;
    if (f->context->target.peeks)
        return IR_EMIT(f, IR_PEEK, ir_scalar(type), cell - 1, item);
    ir_value found = has_source(c, op, cut_use(c, ir_operand(c->rewrite.from, v, 1)));
    cut_cell source = cut_new_cell(c, KERNEL_I32), fetched = cut_new_cell(c, type);
    cut_put(c, source, ir_convert(f, ir_select(f, item, ir_item(f), found), KERNEL_I32));
    cut_close(c);
    IR_EMIT(f, IR_FETCH, IR_VOID, op != KERNEL_OP_GROUP_READ, cut_name(c, fetched),
            cut_name(c, cell), cut_name(c, source));
    cut_open(c);
    return cut_take(c, fetched);
}

static ir_value find_source(cutter *c, ir_value v) {
    ir_function *f = c->rewrite.to;
    kernel_op op = (kernel_op)ir_at(c->rewrite.from, v)->immediate;
    ir_value wanted = cut_use(c, ir_operand(c->rewrite.from, v, 1));
    if (op == KERNEL_OP_GROUP_READ)
        return cut_active(c) ? ir_convert(f, fetch(c, v, c->census.holder, wanted), KERNEL_I64)
                             : wanted;
    if (op == KERNEL_OP_SUBGROUP_READ && cut_active(c))
        wanted = ir_convert(
            f, find_bit(f, cut_take(c, c->census.ballot), ir_convert(f, wanted, KERNEL_U32)),
            KERNEL_I64);
    return ir_binary(f, KERNEL_OP_ADD, ir_item(f), ir_binary(f, KERNEL_OP_SUB, wanted, lane_of(f)));
}

static ir_value read_other(cutter *c, ir_value v, cut_cell offered) {
    const ir_function *from = c->rewrite.from;
    if (c->rewrite.to->context->target.peeks)
        cut_close(c);
    ir_value other = fetch(c, v, offered, find_source(c, v));
    ir_value found =
        has_source(c, (kernel_op)ir_at(from, v)->immediate, cut_use(c, ir_operand(from, v, 1)));
    return ir_select(c->rewrite.to, other, cut_take(c, offered), found);
}

/* The group also walks through arms that none of its items takes. */
static void run_errand(cutter *c, uint64_t errand) {
    ir_function *f = c->rewrite.to;
    cut_cell active = cut_active(c);
    ir_value reached =
        ir_open_if(f,
                   active ? IR_EMIT(f, IR_GROUP_ANY, ir_scalar(KERNEL_BOOL), 0, cut_name(c, active))
                          : ir_bool(f, true),
                   0);
    ir_emit(f, IR_ERRAND, IR_VOID, errand, 0, NULL);
    ir_close(f, reached);
}

void cut_sync(cutter *c, ir_value v) {
    const ir_function *from = c->rewrite.from;
    kernel_op op = (kernel_op)ir_at(from, v)->immediate;
    if (op == KERNEL_OP_BARRIER) {
        cut_close(c);
        ir_emit(c->rewrite.to, IR_BARRIER, IR_VOID, 0, 0, NULL);
        if (ir_at(from, v)->count)
            run_errand(c, ir_at(from, ir_operand(from, v, 0))->immediate);
        return;
    }
    /* The operand gets a cell of its own, which no phase that reads other items' copies writes. */
    cut_cell offered = ir_at(from, v)->count ? cut_store(c, cut_use(c, ir_operand(from, v, 0))) : 0;
    if (op == KERNEL_OP_BALLOT) {
        cut_clear_inactive(c, offered, 0);
        cut_cell bits = ballot(c, offered);
        cut_open(c);
        cut_define(c, v, cut_take(c, bits));
        return;
    }
    if (cut_active(c))
        take_census(c, op == KERNEL_OP_GROUP_RANK || op == KERNEL_OP_GROUP_COUNT ||
                           op == KERNEL_OP_GROUP_READ);
    cut_define(c, v, offered ? read_other(c, v, offered) : count_active(c, op));
}
