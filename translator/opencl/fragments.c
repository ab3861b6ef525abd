/* Tensor cores, which NVIDIA's devices have had in this form since compute capability 8.0. */
#include "translator/opencl/writer.h"

static const opencl_template fragment = {
    "mma_$N",
    "$14 $F(uint a0, uint a1, uint a2, uint a3, uint b0, uint b1,\n"
    "        $1 c0, $1 c1, $1 c2, $1 c3) {\n"
    "    __asm__ volatile(\"mma.sync.aligned.$2 \"\n"
    "                     \"{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};\"\n"
    "                     : \"+$3\"(c0), \"+$3\"(c1), \"+$3\"(c2), \"+$3\"(c3)\n"
    "                     : \"r\"(a0), \"r\"(a1), \"r\"(a2), \"r\"(a3), \"r\"(b0), \"r\"(b1));\n"
    "    return ($14)(c0, c1, c2, c3);\n"
    "}\n"};

void opencl_write_fragment(opencl_writer *w, ir_value v) {
    static const char *const forms[] = {
        [KERNEL_I8] = "m16n8k32.row.col.s32.s8.s8.s32",
        [KERNEL_U8] = "m16n8k32.row.col.s32.u8.u8.s32",
        [KERNEL_F32] = "m16n8k8.row.col.f32.tf32.tf32.f32",
        [KERNEL_F16] = "m16n8k16.row.col.f32.f16.f16.f32",
        [KERNEL_BF16] = "m16n8k16.row.col.f32.bf16.bf16.f32",
    };
    const ir_instruction *at = ir_at(w->f, v);
    kernel_type factors = (kernel_type)at->immediate, sums = at->type.element;
    opencl_subject subject = {
        factors, .parts = {opencl_type(sums), forms[factors], vm_is_float(sums) ? "f" : "r"}};
    opencl_indent(w);
    fprintf(w->out, "%s = %s(", opencl_value(w, v).text, opencl_helper(w, &fragment, subject).text);
    for (uint32_t i = 0; i < at->count; i++)
        fprintf(w->out, "%s%s", i ? ", " : "", opencl_operand(w, v, i).text);
    fputs(");\n", w->out);
}
