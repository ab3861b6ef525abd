/* Lays out a source's variables as bytes, and writes its image. */
#include "frontends/cuda/translate/translation.h"

#include "support/gather.h"

#include <stdlib.h>
#include <sys/param.h>

enum { ALIGNMENT = 8 };

/* ---- Variables ---- */

uint32_t cuda_variable_number(const translation *t, LLVMValueRef global) {
    uint32_t number = 0;
    while (number < t->variables.count && t->variables.at[number] != global)
        number++;
    return number;
}

/* These are the lists by which LLVM and clang keep what is used from outside. */
static bool is_bookkeeping(LLVMValueRef global) {
    return LLVMGetLinkage(global) == LLVMAppendingLinkage ||
           strstr(LLVMGetValueName2(global, &(size_t){0}), "__clang_gpu_used_external");
}

/* Each becomes external, so that no pass drops it or takes its initial value to be lasting. */
void cuda_list_variables(translation *t) {
    for (LLVMValueRef g = LLVMGetFirstGlobal(t->ir); g; g = LLVMGetNextGlobal(g)) {
        if (LLVMIsDeclaration(g) || cuda_is_shared(g) || is_bookkeeping(g))
            continue;
        LLVMSetLinkage(g, LLVMExternalLinkage);
        (void)VECTOR_PUSH(&t->memory, &t->variables, g);
    }
}

typedef struct contents {
    translation *t;
    uint32_t variable;
    char *bytes;
    VECTOR(cuda_relocation) relocations;
} contents;

/* The bits of a scalar. An address is an offset, with a relocation. */
static uint64_t bits_of(contents *c, LLVMValueRef constant, uint64_t place) {
    translation *t = c->t;
    uint64_t offset = 0;
    for (; LLVMIsAConstantExpr(constant); constant = LLVMGetOperand(constant, 0)) {
        LLVMTypeRef type = NULL;
        for (int i = 1; i < LLVMGetNumOperands(constant); i++) {
            term step = LLVMGetConstOpcode(constant) == LLVMGetElementPtr
                            ? cuda_next_term(t, constant, i, &type)
                            : (term){constant, 0};
            if (step.index)
                cuda_refuse(t, NULL, "the initial value of '%s' is not supported",
                            cuda_source_name(t, t->variables.at[c->variable]));
            offset += (uint64_t)step.scale;
        }
    }
    if (LLVMIsAFunction(constant) && !LLVMIsGlobalConstant(t->variables.at[c->variable]))
        cuda_refuse(
            t, NULL, "'%s' holds the address of '%s', and function pointers are not supported",
            cuda_source_name(t, t->variables.at[c->variable]), cuda_source_name(t, constant));
    uint32_t target = cuda_variable_number(t, constant);
    if (target < t->variables.count)
        (void)VECTOR_PUSH(&t->memory, &c->relocations,
                          (cuda_relocation){c->variable, place, target});
    if (LLVMIsAConstantFP(constant))
        constant = LLVMConstBitCast(
            constant, LLVMIntTypeInContext(t->context,
                                           LLVMSizeOfTypeInBits(t->layout, LLVMTypeOf(constant))));
    bool fits = LLVMIsAConstantInt(constant) && cuda_type_of(LLVMTypeOf(constant));
    return offset + (fits ? LLVMConstIntGetZExtValue(constant) : 0);
}

static void lay_out(contents *c, LLVMValueRef constant, member m) {
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    for (unsigned i = 0; i < cuda_member_count(m.type); i++)
        lay_out(c, LLVMGetAggregateElement(constant, i), cuda_member(c->t, m, i));
    if (!cuda_is_compound(m.type)) {
        uint64_t bits = bits_of(c, constant, m.offset);
        memcpy(c->bytes + m.offset, &bits,
               MIN(sizeof bits, LLVMStoreSizeOfType(c->t->layout, m.type)));
    }
}

static uint64_t size_of(const translation *t, LLVMValueRef global) {
    return LLVMABISizeOfType(t->layout, LLVMGlobalGetValueType(global));
}

static char *read_variable(contents *c, LLVMValueRef global) {
    c->variable = cuda_variable_number(c->t, global);
    c->bytes = ARENA_NEW(&c->t->memory, char, size_of(c->t, global) + ALIGNMENT);
    if (c->bytes)
        lay_out(c, LLVMGetInitializer(global), (member){LLVMGlobalGetValueType(global), 0});
    return c->bytes;
}

void *cuda_initial_bytes(translation *t, LLVMValueRef global) {
    contents c = {.t = t};
    return read_variable(&c, global) && !c.relocations.count ? c.bytes : NULL;
}

/* ---- The image ---- */

static cuda_span append(FILE *out, const void *records, size_t count, size_t size) {
    cuda_span span = {(uint64_t)ftell(out), count};
    if (count)
        fwrite(records, size, count, out);
    fwrite((char[ALIGNMENT]){0}, 1, -(count * size) % ALIGNMENT, out);
    return span;
}

static uint64_t append_string(FILE *out, const char *text) {
    return append(out, text, strlen(text) + 1, 1).offset;
}

static cuda_span append_kernels(translation *t, FILE *out) {
    cuda_kernel *records = ARENA_NEW(&t->memory, cuda_kernel, t->kernels.count + 1);
    for (uint32_t i = 0; records && i < t->kernels.count; i++) {
        const translated_kernel *k = &t->kernels.at[i];
        records[i].symbol = append_string(out, k->symbol);
        records[i].name = append_string(out, k->name);
        records[i].bindings = append(out, k->bindings.at, k->bindings.count, sizeof(cuda_binding));
        records[i].deposits = append(out, k->deposits.at, k->deposits.count, sizeof(cuda_deposit));
        records[i].shared_bytes = k->shared_bytes;
    }
    return append(out, records, records ? t->kernels.count : 0, sizeof *records);
}

static cuda_span append_variables(contents *c, FILE *out) {
    translation *t = c->t;
    cuda_variable *records = ARENA_NEW(&t->memory, cuda_variable, t->variables.count + 1);
    for (uint32_t i = 0; records && i < t->variables.count; i++) {
        LLVMValueRef global = t->variables.at[i];
        const char *section = LLVMGetSection(global);
        records[i].symbol = append_string(out, LLVMGetValueName2(global, &(size_t){0}));
        records[i].size = size_of(t, global);
        records[i].is_managed = section && strcmp(section, "managed") == 0;
        LLVMValueRef initial = LLVMGetInitializer(global);
        if (!LLVMIsNull(initial) && !LLVMIsUndef(initial) && read_variable(c, global))
            records[i].initial = append(out, c->bytes, records[i].size, 1);
    }
    return append(out, records, records ? t->variables.count : 0, sizeof *records);
}

void *cuda_write_image(translation *t, const void *module, size_t module_size, size_t *size) {
    gathering g;
    if (!gather_begin(&g)) {
        error_out_of_memory();
        return gather_end(&g);
    }
    FILE *out = g.out;
    cuda_image image = {.magic = CUDA_IMAGE_MAGIC};
    contents c = {.t = t};
    append(out, &image, 1, sizeof image);
    image.module = append(out, module, module_size, 1);
    image.kernels = append_kernels(t, out);
    image.variables = append_variables(&c, out);
    image.relocations = append(out, c.relocations.at, c.relocations.count, sizeof(cuda_relocation));
    char *bytes = gather_end(&g);
    t->memory.failed |= !bytes;
    if (cuda_has_failed(t) || !bytes) {
        free(bytes);
        return NULL;
    }
    image.size = *size = g.size;
    return memcpy(bytes, &image, sizeof image);
}
