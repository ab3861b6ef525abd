/* Brings the factors of an `mma` to the type that is multiplied: that of the accumulator, or for
 * tensor cores the bits that they take. */
#include "vm/library.h"
#include "vm/tiles/fragment.h"
#include "vm/tiles/graph.h"

static const vm_function *tf32_rounding(void) {
    static const char code[] = "line 0 function f(a: f32) -> f32\n"
                               "var bits: u32\n"
                               "$a bitcast u32  set $bits\n"
                               "$bits 0x400000u32 or\n"
                               "$bits 0xfffu32 add  $bits 13u32 shr 1u32 and add\n"
                               "$a $a ne  select\n"
                               "0xffffe000u32 and  bitcast f32 end";
    static _Atomic(kernel_module *) kept;
    kernel_module *module = kept;
    if (!module)
        module = vm_library_keep(&kept, vm_library_parse(code, KERNEL_F32, "tf32"));
    return module ? module->functions.at : NULL;
}

/* What is done to a factor stands where the product does. */
typedef struct preparer {
    tile_graph *g;
    const tile_node *product;
    tile_node *factor;
} preparer;

static void apply(preparer *p, vm_step step, kernel_type to) {
    step.line = p->product->step.line;
    if (!tile_failed(p->g))
        p->factor = tile_add(p->g, (tile_node){TILE_TILED,
                                               step,
                                               {to, .shape = p->factor->type.shape},
                                               .count = 1,
                                               .operands = &p->factor,
                                               .loop = p->product->loop});
}

static void change(preparer *p, kernel_op op, kernel_type from, kernel_type to) {
    apply(p, (vm_step){.op = op, .type = vm_scalar(from), .to = to}, to);
}

static void call(preparer *p, const vm_function *callee) {
    p->g->memory->failed |= !callee;
    if (callee)
        apply(p, (vm_step){.op = KERNEL_OP_CALL, .callee = callee}, callee->results.at->element);
}

/* Whether a tile is sure to hold only values of f16 or bf16. */
static bool is_exact(const tile_node *node, kernel_type half, const vm_function *widen) {
    while (node->kind == TILE_TILED && tile_is_view(node) && node->step.op != KERNEL_OP_CAT)
        node = node->operands[0];
    if (node->kind != TILE_TILED || !tile_is_load(node))
        return node->step.op == KERNEL_OP_CALL && node->step.callee == widen;
    return node->step.type.element == half && tile_pads_with_zero(node);
}

static bool swaps_last_dimensions(const tile_node *node) {
    int last = vm_list_length(node->type.shape) - 1;
    vm_list order = (vm_list)node->step.bits;
    return node->step.op == KERNEL_OP_PERMUTE && vm_list_at(order, last) == last - 1 &&
           vm_list_at(order, last - 1) == last;
}

/* A factor that its array has as tensor cores take it is loaded again for them, as its bits. */
static bool load_again(preparer *p, kernel_type element, bool *transposed) {
    bool swapped = swaps_last_dimensions(p->factor);
    tile_node load = *(swapped ? p->factor->operands[0] : p->factor);
    if (load.step.op != KERNEL_OP_TILE_LOAD || load.step.type.element != element ||
        !load.operands[0]->constant || !tile_pads_with_zero(&load))
        return false;
    load.type.element = vm_stored_as(element);
    load.loop = p->product->loop;
    tile_node *zero = tile_add(
        p->g,
        (tile_node){TILE_CONSTANT, {.op = KERNEL_OP_CONST}, .type = vm_scalar(load.type.element)});
    p->factor = tile_add(p->g, load);
    if (p->factor)
        p->factor->operands[load.count - 1] = zero;
    *transposed = swapped;
    return true;
}

static void round_to_half(preparer *p, kernel_type half) {
    bool brain = half == KERNEL_BF16;
    const vm_function *widen =
        vm_library_function(brain ? KERNEL_OP_FROM_BF16 : KERNEL_OP_FROM_F16, KERNEL_U16);
    if (!p->product->by_fragments && is_exact(p->factor, half, widen))
        return;
    call(p, vm_library_function(brain ? KERNEL_OP_TO_BF16 : KERNEL_OP_TO_F16, KERNEL_F32));
    if (!p->product->by_fragments)
        call(p, widen);
}

static void prepare(preparer *p, kernel_type element) {
    bool bits = p->product->by_fragments;
    switch (p->product->step.bits) {
    case KERNEL_PRECISION_F16: round_to_half(p, KERNEL_F16); break;
    case KERNEL_PRECISION_BF16: round_to_half(p, KERNEL_BF16); break;
    case KERNEL_PRECISION_TF32:
        call(p, tf32_rounding());
        if (bits)
            change(p, KERNEL_OP_BITCAST, KERNEL_F32, KERNEL_U32);
        break;
    default:
        if (vm_is_integer(element) && !bits)
            change(p, KERNEL_OP_CONVERT, element, KERNEL_I32);
    }
}

kernel_type tile_fragment_type(const tile_node *product, kernel_type factors) {
    static const kernel_type types[] = {[KERNEL_PRECISION_F16] = KERNEL_F16,
                                        [KERNEL_PRECISION_BF16] = KERNEL_BF16,
                                        [KERNEL_PRECISION_TF32] = KERNEL_F32};
    return product->step.bits ? types[product->step.bits] : factors;
}

void tile_prepare_factors(tile_graph *g, tile_node *product) {
    vm_type a = product->operands[0]->type;
    int last = vm_list_length(a.shape) - 1;
    int64_t depth =
        vm_shape_extent(a.shape, last) * (vm_is_integer(a.element)                      ? 1
                                          : product->step.bits == KERNEL_PRECISION_TF32 ? 4
                                                                                        : 2);
    product->by_fragments = g->target >= TILE_FOR_TENSOR_CORES &&
                            (product->step.bits || vm_is_integer(a.element)) &&
                            vm_shape_extent(a.shape, last - 1) >= VM_FRAGMENT_ROWS &&
                            vm_shape_extent(product->type.shape, last) >= VM_FRAGMENT_COLUMNS &&
                            depth >= VM_FRAGMENT_WORDS * (int64_t)sizeof(uint32_t);
    for (int i = 0; i < 2; i++) {
        preparer p = {g, product, product->operands[i]};
        if (!product->by_fragments || product->step.bits == KERNEL_PRECISION_TF32 ||
            !load_again(&p, tile_fragment_type(product, a.element), &product->transposed[i]))
            prepare(&p, a.element);
        product->operands[i] = p.factor;
    }
}
