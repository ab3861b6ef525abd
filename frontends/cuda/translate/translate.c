/* The pipeline. Only LLVM's mildest passes run: the others reshape loops and addresses in ways that
 * suit a machine, but hide them from Kernelcast's own compiler, and some would part threads that a
 * barrier expects together. */
#include "frontends/cuda/translate/emitter.h"

#include <stdlib.h>

/* ---- Finding kernels ---- */

static void add_kernel(translation *t, LLVMValueRef function) {
    (void)VECTOR_PUSH(
        &t->memory, &t->kernels,
        (translated_kernel){.function = function,
                            .symbol = LLVMGetValueName2(function, &(size_t){0}),
                            .name = cuda_claim_name(t, &t->names, cuda_source_name(t, function))});
}

/* An annotation is a function, a key and a value. */
static bool marks_kernel(LLVMValueRef annotation, LLVMValueRef function) {
    LLVMValueRef parts[3];
    if (LLVMGetMDNodeNumOperands(annotation) != COUNT_OF(parts))
        return false;
    LLVMGetMDNodeOperands(annotation, parts);
    unsigned length;
    const char *key = parts[0] == function ? LLVMGetMDString(parts[1], &length) : NULL;
    return key && length == strlen("kernel") && memcmp(key, "kernel", length) == 0;
}

/* LLVM 19 annotates kernels, and later versions give them a calling convention. */
static void find_kernels(translation *t) {
    static const char list[] = "nvvm.annotations";
    unsigned count = LLVMGetNamedMetadataNumOperands(t->ir, list);
    LLVMValueRef *annotations = ARENA_NEW(&t->memory, LLVMValueRef, count + 1);
    if (!annotations)
        return;
    LLVMGetNamedMetadataOperands(t->ir, list, annotations);
    for (LLVMValueRef f = LLVMGetFirstFunction(t->ir); f; f = LLVMGetNextFunction(f)) {
        bool is_kernel = LLVMGetFunctionCallConv(f) == LLVMPTXKernelCallConv;
        for (unsigned i = 0; i < count && !is_kernel; i++)
            is_kernel = marks_kernel(annotations[i], f);
        if (is_kernel && !LLVMIsDeclaration(f))
            add_kernel(t, f);
    }
}

/* ---- The steps ---- */

static void for_each_kernel(translation *t, void (*step)(translation *t)) {
    for (uint32_t i = 0; i < t->kernels.count && !cuda_has_failed(t); i++) {
        t->kernel = &t->kernels.at[i];
        t->function = t->kernel->function;
        step(t);
    }
    t->function = NULL;
}

/* Threading jumps would take a lock's critical section out of the loop that takes it, and a group's
 * items, which run in lockstep, would then wait for each other for ever. So such a kernel is hidden
 * from that pass. */
static void hide_if_it_locks(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = 0; i < code.count; i++)
        if (cuda_may_lock(t, code.at[i]))
            cuda_add_attribute(t, t->function, "optnone");
}

static void lower_memory(translation *t) {
    cuda_remove_attribute(t->function, "optnone");
    cuda_check_calls(t);
    cuda_mark_atomic_reads(t);
    cuda_mend_locks(t);
    cuda_expand_constants(t);
    cuda_widen_indices(t);
    memory_map *m = t->kernel->memory = ARENA_NEW(&t->memory, memory_map, 1);
    if (cuda_has_failed(t))
        return;
    m->t = t;
    cuda_find_roots(m);
    if (!cuda_has_failed(t))
        cuda_lower_pointers(m);
}

static void translate_kernels(translation *t) {
    for_each_kernel(t, cuda_lower_printf);
    for_each_kernel(t, cuda_clamp_shifts);
    for_each_kernel(t, cuda_lower_arguments);
    cuda_run_passes(t, "function(sroa,instsimplify)");
    for_each_kernel(t, cuda_lower_literals);
    for_each_kernel(t, cuda_split_values);
    for_each_kernel(t, cuda_forward_members);
    cuda_run_passes(t, "function(instsimplify,scalarizer,instsimplify,sroa,early-cse<memssa>,sroa,"
                       "sccp,instsimplify,adce)");
    for_each_kernel(t, hide_if_it_locks);
    cuda_run_passes(t, "function(simplifycfg,early-cse<memssa>)");
    for_each_kernel(t, lower_memory);
    cuda_run_passes(t, "function(instsimplify,early-cse,instsimplify,adce)");
    for_each_kernel(t, cuda_emit_kernel);
    cuda_emit_lookup(t);
}

static void *finish(translation *t, size_t *size) {
    if (cuda_has_failed(t) || (!t->kernels.count && !t->options->standalone)) {
        kernel_builder_free(t->out);
        return cuda_has_failed(t) ? NULL : cuda_write_image(t, NULL, 0, size);
    }
    kernel_module *module = kernel_builder_finish(t->out);
    void *binary = module ? kernel_module_binary(module, size) : NULL;
    kernel_module_free(module);
    if (!binary || t->options->standalone)
        return binary;
    void *image = cuda_write_image(t, binary, *size, size);
    free(binary);
    return image;
}

void *cuda_translate(LLVMModuleRef ir, const cuda_options *options, size_t *size) {
    static const char *const primitives[PRIMITIVES] = {"kc.parameter", "kc.access", "kc.fill",
                                                       "kc.copy",      "kc.locate", "kc.bound",
                                                       "kc.assert",    "kc.print"};
    LLVMContextRef context = LLVMGetModuleContext(ir);
    translation t = {.options = options,
                     .ir = ir,
                     .context = context,
                     .layout = LLVMGetModuleDataLayout(ir),
                     .build = LLVMCreateBuilderInContext(context),
                     .i1 = LLVMInt1TypeInContext(context),
                     .i8 = LLVMInt8TypeInContext(context),
                     .i32 = LLVMInt32TypeInContext(context),
                     .i64 = LLVMInt64TypeInContext(context),
                     .out = kernel_builder_create(options->source)};
    find_kernels(&t);
    cuda_inline_calls(&t);
    cuda_list_variables(&t);
    for (int i = 0; i < PRIMITIVES; i++)
        t.primitives[i] =
            LLVMAddFunction(ir, primitives[i], LLVMFunctionType(t.i32, NULL, 0, true));
    translate_kernels(&t);
    void *result = finish(&t, size);
    LLVMDisposeBuilder(t.build);
    arena_free(&t.memory);
    return result;
}
