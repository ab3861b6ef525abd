/* What the members of a team do together. With PTX a team is a whole warp; without, it is a whole
 * work-group, and values pass through local memory. */
#include "translator/opencl/writer.h"

#include "translator/teams.h"

static const opencl_template ptx_share = {
    "share", "uint $F(uint bits, uint member) {\n"
             "    __asm__ volatile(\"shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;\"\n"
             "                     : \"+r\"(bits) : \"r\"(member));\n"
             "    return bits;\n"
             "}\n"};

static const opencl_template portable_share = {
    "share", "#define $F(bits, member) share_through(slots, bits, member)\n"
             "uint share_through(local uint *slots, uint bits, uint member) {\n"
             "    slots[get_local_id(0)] = bits;\n"
             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
             "    bits = slots[member];\n"
             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
             "    return bits;\n"
             "}\n"};

void opencl_start_team(opencl_writer *w) {
    opencl_line(w, "ulong id%d = (uint)get_local_id(0) %% %d;", IR_LOOP_AXIS, IR_TEAM);
    if (!(w->variant & OPENCL_PTX))
        opencl_line(w, "local uint slots[%d];", IR_TEAM);
}

static void write_shuffle(opencl_writer *w, ir_value v) {
    kernel_type type = ir_type_of(w->f, v).element;
    opencl_term share = opencl_helper(w, w->variant & OPENCL_PTX ? &ptx_share : &portable_share,
                                      (opencl_subject){0});
    opencl_term bits = opencl_bits(type, opencl_operand(w, v, 0)), member = opencl_operand(w, v, 1);
    opencl_term call = opencl_format("%s(%s, %s)", share.text, bits.text, member.text);
    if (kernel_type_size(type) == sizeof(uint64_t))
        call = opencl_format("upsample(%s(%s >> 32, %s), %s)", share.text, bits.text, member.text,
                             call.text);
    opencl_line(w, "%s = %s;", opencl_value(w, v).text, opencl_from_bits(type, call).text);
}

void opencl_write_team_meeting(opencl_writer *w, ir_value v) {
    if (ir_at(w->f, v)->op == IR_SHUFFLE)
        write_shuffle(w, v);
    else if (w->variant & OPENCL_PTX)
        opencl_line(w, "__asm__ volatile(\"bar.warp.sync 0xffffffff;\" ::: \"memory\");");
    else
        opencl_line(w, "barrier(CLK_GLOBAL_MEM_FENCE);");
}
