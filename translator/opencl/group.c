/* What the items of a cooperating group do together, between its phases.
 *
 * The work-group is the launch's group flattened to one dimension, so that `me` counts along axis 0
 * first and a subgroup is one of NVIDIA's warps. Without PTX, values pass through local memory. */
#include "translator/opencl/writer.h"

#include "vm/tiles/fragment.h"

/* Votes use the rows of `votes` in turn, and each clears the next row, which no item has read since
 * the vote before last. So one barrier is enough. */
enum { VOTE_BYTES = sizeof(uint32_t[4][VM_SUBGROUP]) };
static const opencl_template vote = {
    "vote", "uint $F(local uint *votes, uint row, uint column, uint bits) {\n"
            "    if (bits) atomic_or(&votes[row % 4 * 32 + column], bits);\n"
            "    if (get_local_id(0) < 32) votes[(row + 1) % 4 * 32 + get_local_id(0)] = 0;\n"
            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
            "    return votes[row % 4 * 32 + column];\n"
            "}\n"};

/* These read the row of the latest vote, as a bit for each item. */
static const opencl_template count_votes = {
    "count_votes",
    "uint $F(local uint *bits, uint items) {\n"
    "    uint count = items % 32 ? popcount(bits[items / 32] << (32 - items % 32)) : 0;\n"
    "    for (uint i = 0; i < items / 32; i++) count += popcount(bits[i]);\n"
    "    return count;\n"
    "}\n"};
static const opencl_template find_voter = {
    "find_voter", "uint $F(local uint *bits, uint rank) {\n"
                  "    uint i = 0;\n"
                  "    for (; popcount(bits[i]) <= rank; i++) rank -= popcount(bits[i]);\n"
                  "    uint rest = bits[i];\n"
                  "    for (; rank; rank--) rest &= rest - 1;\n"
                  "    return 32 * i + popcount(~rest & (rest - 1));\n"
                  "}\n"};

/* After a trap the item may be anything, and must still not lead outside `exchange`. */
static const opencl_template fetch = {"fetch",
                                      "ulong $F(local ulong *exchange, ulong bits, uint item) {\n"
                                      "    exchange[get_local_id(0)] = bits;\n"
                                      "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                      "    bits = exchange[item < get_local_size(0) ? item : 0];\n"
                                      "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                      "    return bits;\n"
                                      "}\n"};

static const opencl_template ptx_members = {
    "members", "uint $F(void) {\n"
               "    uint lanes = get_local_size(0) - get_local_id(0) / 32 * 32;\n"
               "    return lanes < 32 ? (1U << lanes) - 1 : ~0U;\n"
               "}\n"};

/* Unlike bar.red, this works even if a compiler copies it into both arms of a branch. */
static const opencl_template ptx_any = {
    "group_any",
    "uint $F(uint holds) {\n"
    "    uint result;\n"
    "    __asm__ volatile(\"{ .reg .pred mine, any; setp.ne.u32 mine, %1, 0; \"\n"
    "                     \"barrier.red.or.pred any, 0, mine; selp.u32 %0, 1, 0, any; }\"\n"
    "                     : \"=r\"(result) : \"r\"(holds) : \"memory\");\n"
    "    return result;\n"
    "}\n"};

static const opencl_template ptx_ballot = {
    "ballot", "uint $F(uint holds) {\n"
              "    uint bits;\n"
              "    __asm__ volatile(\"{ .reg .pred mine; setp.ne.u32 mine, %1, 0; \"\n"
              "                     \"vote.sync.ballot.b32 %0, mine, %2; }\"\n"
              "                     : \"=r\"(bits) : \"r\"(holds), \"r\"(members()));\n"
              "    return bits;\n"
              "}\n"};

static const opencl_template ptx_shuffle = {
    "shuffle32",
    "uint $F(uint bits, uint item) {\n"
    "    uint result;\n"
    "    __asm__ volatile(\"shfl.sync.idx.b32 %0, %1, %2, 31, %3;\"\n"
    "                     : \"=r\"(result) : \"r\"(bits), \"r\"(item % 32), \"r\"(members()));\n"
    "    return result;\n"
    "}\n"};

static const opencl_template ptx_wide_shuffle = {
    "shuffle64", "ulong $F(ulong bits, uint item) {\n"
                 "    uint low = shuffle32(bits, item), high = shuffle32(bits >> 32, item);\n"
                 "    return (ulong)high << 32 | low;\n"
                 "}\n"};

static opencl_term define(opencl_writer *w, const opencl_template *from) {
    return opencl_helper(w, from, (opencl_subject){0});
}

static opencl_term cell_operand(opencl_writer *w, ir_value v, uint32_t index) {
    return opencl_cell(w, opencl_cell_number(w, v, index));
}

static opencl_term condition(opencl_writer *w, ir_value v, uint32_t index) {
    return opencl_format("%s%s", w->traps ? "alive && " : "", cell_operand(w, v, index).text);
}

opencl_term opencl_group_any(opencl_writer *w, const char *holds) {
    if (w->variant & OPENCL_PTX)
        return opencl_format("%s(%s)", define(w, &ptx_any).text, holds);
    w->votes = true;
    return opencl_format("%s(votes, row++, 0, %s)", define(w, &vote).text, holds);
}

static void write_group_any(opencl_writer *w, ir_value v) {
    opencl_line(w, "%s = %s;", opencl_value(w, v).text,
                opencl_group_any(w, condition(w, v, 0).text).text);
}

static opencl_term vote_by_subgroup(opencl_writer *w, opencl_term holds) {
    w->votes = true;
    return opencl_format("%s(votes, row++, me / 32, (uint)(%s) << me %% 32)", define(w, &vote).text,
                         holds.text);
}

static void write_rank(opencl_writer *w, ir_value v) {
    const char *bits = "votes + (row - 1) % 4 * 32";
    opencl_term total = opencl_value(w, v), count = define(w, &count_votes);
    opencl_line(w, "%s;", vote_by_subgroup(w, condition(w, v, 2)).text);
    opencl_line(w, "%s = %s(%s, get_local_size(0));", total.text, count.text, bits);
    opencl_line(w, "%s = %s(%s, me);", cell_operand(w, v, 0).text, count.text, bits);
    opencl_line(w, "%s = me < %s ? %s(%s, me) : 0;", cell_operand(w, v, 1).text, total.text,
                define(w, &find_voter).text, bits);
}

static void write_ballot(opencl_writer *w, ir_value v) {
    opencl_term to = cell_operand(w, v, 0), holds = condition(w, v, 1);
    if (w->variant & OPENCL_PTX) {
        define(w, &ptx_members);
        opencl_line(w, "%s = %s(%s);", to.text, define(w, &ptx_ballot).text, holds.text);
    } else {
        opencl_line(w, "%s = %s;", to.text, vote_by_subgroup(w, holds).text);
    }
}

static void write_fetch(opencl_writer *w, ir_value v) {
    kernel_type type = w->f->context->cells.at[opencl_cell_number(w, v, 1)];
    opencl_term bits = opencl_bits(type, cell_operand(w, v, 1)), item = cell_operand(w, v, 2), call;
    if (w->variant & OPENCL_PTX && ir_at(w->f, v)->immediate) {
        define(w, &ptx_members);
        opencl_term shuffle = define(w, &ptx_shuffle);
        if (kernel_type_size(type) == sizeof(uint64_t))
            shuffle = define(w, &ptx_wide_shuffle);
        call = opencl_format("%s(%s, %s)", shuffle.text, bits.text, item.text);
    } else {
        w->interface->exchange_bytes = sizeof(uint64_t);
        call = opencl_format("%s(exchange, %s, %s)", define(w, &fetch).text, bits.text, item.text);
    }
    opencl_line(w, "%s = %s;", cell_operand(w, v, 0).text, opencl_from_bits(type, call).text);
}

void opencl_write_meeting(opencl_writer *w, ir_value v) {
    if (opencl_is_serial(w)) {
        opencl_write_serial_meeting(w, v);
        return;
    }
    if (w->interface->in_teams) {
        opencl_write_team_meeting(w, v);
        return;
    }
    opencl_await_copies(w);
    switch (ir_at(w->f, v)->op) {
    case IR_GROUP_ANY: write_group_any(w, v); break;
    case IR_BALLOT: write_ballot(w, v); break;
    case IR_RANK: write_rank(w, v); break;
    case IR_FETCH: write_fetch(w, v); break;
    default: opencl_line(w, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
    }
}

static void write_ids(opencl_writer *w) {
    opencl_line(w, "ulong id0 = me %% (uint)group0, id1 = me / (uint)group0 %% (uint)group1;");
    opencl_line(w, "ulong id2 = me / (uint)(group0 * group1);");
    if (w->kernel->features & VM_MAY_WAIT) {
        opencl_line(w, "ulong group_id0 = begin0 + ticket %% (uint)count0;");
        opencl_line(w, "ulong group_id1 = begin1 + ticket / (uint)count0 %% (uint)count1;");
        opencl_line(w, "ulong group_id2 = begin2 + ticket / (uint)(count0 * count1);");
        return;
    }
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++)
        opencl_line(w, "ulong group_id%d = begin%d + get_group_id(%d);", axis, axis, axis);
}

static void write_own_state(opencl_writer *w) {
    const ir_context *context = w->f->context;
    if (w->traps)
        opencl_line(w, "bool alive = true;");
    for (uint32_t cell = 0; cell < context->cells.count; cell++) {
        if (!w->cells[cell])
            continue;
        opencl_line(w, "%s %s = 0;", opencl_type(context->cells.at[cell]),
                    opencl_cell(w, cell).text);
        w->interface->private_bytes += kernel_type_size(context->cells.at[cell]);
    }
}

static void declare_local_memory(opencl_writer *w, size_t block_bytes) {
    if (w->interface->has_block)
        opencl_line(w, "local uint4 block[%zu] __attribute__((aligned(%d)));",
                    block_bytes / sizeof(uint32_t[4]), VM_SQUARES_ALIGNMENT);
    if (w->interface->exchange_bytes)
        opencl_line(w, "local ulong exchange[%d];", VM_MAX_GROUP);
}

void opencl_start_group(opencl_writer *w) {
    if (opencl_declared_bytes(w->variant))
        declare_local_memory(w, opencl_declared_bytes(w->variant));
    bool has_ticket = w->kernel->features & VM_MAY_WAIT;
    opencl_line(w, opencl_is_serial(w) ? "ulong me = 0;" : "uint me = get_local_id(0);");
    if (has_ticket) {
        /* Groups start in any order, but one that has a ticket has started. */
        opencl_line(w, "local uint ticket;");
        opencl_line(w, "if (me == 0) ticket = atomic_inc(&report->tickets) - first_ticket;");
        w->interface->local_bytes += VM_BLOCK_ALIGNMENT;
    }
    if (w->votes) {
        opencl_line(w, "local uint votes[4 * 32];");
        opencl_line(w, "uint row = 0;");
        opencl_line(w, "if (me < 32) votes[me] = 0;");
        w->interface->local_bytes += VOTE_BYTES;
    }
    bool zeroes = w->interface->has_block && !w->kernel->block_items;
    if (zeroes)
        opencl_line(w, "for (uint i = me; i < block_size / 16; i += get_local_size(0)) "
                       "block[i] = 0;");
    if (!opencl_is_serial(w) && (has_ticket || w->votes || zeroes))
        opencl_line(w, "barrier(CLK_LOCAL_MEM_FENCE);");
    write_ids(w);
    if (opencl_is_serial(w))
        opencl_start_serial_group(w);
    else
        write_own_state(w);
}
