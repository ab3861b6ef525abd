/* Tensor cores, which NVIDIA's devices have had in this form since compute capability 8.0. */
#include "translator/opencl/writer.h"

#include "vm/tiles/fragment.h"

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

static const opencl_template patches = {
    "patches_$1",
    "uint4 $F(local uchar *p) {\n"
    "    uint a, b, c, d;\n"
    "    __asm__ volatile(\"ldmatrix.sync.aligned.m8n8.x4$2.shared.b16 {%0, %1, %2, %3}, [%4];\"\n"
    "                     : \"=r\"(a), \"=r\"(b), \"=r\"(c), \"=r\"(d) : \"l\"(p) : \"memory\");\n"
    "    return (uint4)(a, b, c, d);\n"
    "}\n"};

static const opencl_template pack_copy = {
    "copy_pack", "void $F(local uchar *to, global uchar *from, uint bytes) {\n"
                 "    __asm__ volatile(\"cp.async.cg.shared.global [%0], [%1], 16, %2;\"\n"
                 "                     :: \"l\"(to), \"l\"(from), \"r\"(bytes) : \"memory\");\n"
                 "}\n"};

void opencl_write_patches(opencl_writer *w, ir_value v) {
    bool rows = ir_at(w->f, v)->immediate == VM_DEAL_ROWS;
    opencl_subject subject = {.parts = {rows ? "rows" : "columns", rows ? "" : ".trans"}};
    opencl_line(w, "%s = %s(%s);", opencl_value(w, v).text,
                opencl_helper(w, &patches, subject).text, opencl_address(w, v, KERNEL_LOCAL).text);
}

void opencl_write_pack_copy(opencl_writer *w, ir_value v) {
    opencl_line(w, "%s(%s, %s, %s);", opencl_helper(w, &pack_copy, (opencl_subject){0}).text,
                opencl_address_at(w, v, 2, KERNEL_LOCAL).text,
                opencl_address(w, v, KERNEL_GLOBAL).text, opencl_operand(w, v, 4).text);
}

void opencl_await_copies(opencl_writer *w) {
    if (w->copies)
        opencl_line(w, "__asm__ volatile(\"cp.async.wait_all;\" ::: \"memory\");");
    if (w->has_squares) /* A warpgroup's reads are not ordered by barriers alone. */
        opencl_line(w, "__asm__ volatile(\"fence.proxy.async.shared::cta;\" ::: \"memory\");");
}

/* Tensor cores wait for every item of a warp or a warpgroup. So once one item has trapped, the
 * whole group must skip them. */
void opencl_muster(opencl_writer *w, ir_value phase) {
    for (ir_value v = phase; w->traps && v < ir_end(w->f, phase); v++) {
        if (ir_at(w->f, v)->op == IR_FRAGMENT || ir_at(w->f, v)->op == IR_SQUARES) {
            opencl_line(w, "alive = !%s;", opencl_group_any(w, "!alive").text);
            return;
        }
    }
}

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

/* ---- Warpgroups ---- */

/* In units of 16 bytes: the address, the distance between squares, and that between eights of rows.
 * The top bits say that packs are exchanged within rows of 128 bytes. */
static const opencl_template descriptor = {
    "describe", "ulong $F(local uchar *p) {\n"
                "    return (uint)(size_t)p % 0x40000 / 16 | 512 << 16 | 64UL << 32 | 1UL << 62;\n"
                "}\n"};

enum { SQUARE_STEPS = 4, STEP_ALONG_ROWS = 32, STEP_ACROSS_ROWS = 2048 }; /* the last in bytes */

static void write_square_steps(opencl_writer *w, vm_squares squares) {
    const char *type = kernel_type_name(squares.factors);
    opencl_line(w, "__asm__ volatile(\"" OPENCL_DORMANT " wgmma.fence.sync.aligned; \"");
    for (int step = 0; step < SQUARE_STEPS; step++) {
        opencl_indent(w);
        fprintf(w->out, "    \"wgmma.mma_async.sync.aligned.m64n%dk16.f32.%s.%s {",
                2 * squares.sums, type, type);
        for (int i = 0; i < squares.sums; i++)
            fprintf(w->out, "%s%%%d", i ? ", " : "", i);
        fprintf(w->out, "}, %%%d, %%%d, 1, 1, 1, %d, %d; \"\n", squares.sums + 2 * step,
                squares.sums + 2 * step + 1, !squares.along_k[0], !squares.along_k[1]);
    }
    opencl_line(w, "    \"wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;\"");
}

/* It is one statement, so that no compiler moves a sum while the tensor cores have it. */
void opencl_write_squares(opencl_writer *w, ir_value v) {
    vm_squares squares = {.bits = ir_at(w->f, v)->immediate};
    opencl_term sums = opencl_value(w, v);
    opencl_term describe = opencl_helper(w, &descriptor, (opencl_subject){0});
    for (uint32_t i = 0; i < squares.sums; i++)
        opencl_line(w, "%s[%u] = %s;", sums.text, i, opencl_operand(w, v, 4 + i).text);
    write_square_steps(w, squares);
    for (int i = 0; i < squares.sums; i++)
        opencl_line(w, "    %c \"+f\"(%s[%d])", i ? ',' : ':', sums.text, i);
    for (uint32_t i = 0; i < 2 * SQUARE_STEPS; i++)
        opencl_line(w, "    %c \"l\"(%s(%s) + %u)", i ? ',' : ':', describe.text,
                    opencl_address_at(w, v, i % 2 * 2, KERNEL_LOCAL).text,
                    i / 2 * (squares.along_k[i % 2] ? STEP_ALONG_ROWS : STEP_ACROSS_ROWS) /
                        VM_PACK_BYTES);
    opencl_line(w, "    : \"memory\");");
}
