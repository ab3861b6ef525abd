/* Gives a kernel a parameter for each scalar that it uses and each root that the host must bind, in
 * the order of the source's, and declares its own arrays. */
#include "frontends/cuda/translate/emitter.h"

#include <stdlib.h>
#include <sys/param.h>

/* ---- Names ---- */

static const char *claim_name(emitter *e, const char *wanted) {
    return cuda_claim_name(e->t, &e->names, wanted);
}

/* A member of a struct is told by its offset. Scalars that only describe a pointer say so. */
static const char *name_of(emitter *e, const parameter *p) {
    translation *t = e->t;
    if (p->name)
        return claim_name(e, p->name);
    const cuda_binding *binding = &p->binding;
    LLVMValueRef source = binding->is_variable ? t->variables.at[binding->source]
                                               : LLVMGetParam(t->function, binding->source);
    char name[VM_MAX_NAME + 1] = "";
    text_append(name, sizeof name, "%s", cuda_source_name(t, source));
    if (binding->offset)
        text_append(name, sizeof name, "_%u", binding->offset);
    if (binding->kind == CUDA_BIND_START)
        text_append(name, sizeof name, "_start");
    return claim_name(e, name);
}

/* ---- Collecting ---- */

static int compare_bindings(const cuda_binding *a, const cuda_binding *b) {
    int64_t keys[2][5];
    for (int i = 0; i < 2; i++) {
        const cuda_binding *own = i ? b : a;
        memcpy(keys[i],
               (int64_t[]){MAX(own->kind, CUDA_BIND_START), own->is_variable, own->source,
                           own->offset, own->kind != CUDA_BIND_MEMORY ? own->kind + 1 : 0},
               sizeof keys[i]);
    }
    for (size_t k = 0; k < COUNT_OF(*keys); k++)
        if (keys[0][k] != keys[1][k])
            return keys[0][k] < keys[1][k] ? -1 : 1;
    return 0;
}

static int compare_parameters(const void *a, const void *b) {
    return compare_bindings(&((const parameter *)a)->binding, &((const parameter *)b)->binding);
}

const parameter *cuda_find_parameter(const emitter *e, cuda_binding binding) {
    for (uint32_t i = 0; i < e->parameters.count; i++)
        if (compare_bindings(&e->parameters.at[i].binding, &binding) == 0)
            return &e->parameters.at[i];
    return NULL;
}

static void add(emitter *e, parameter p) {
    if (p.binding.kind != CUDA_BIND_START)
        p.binding.size = (uint32_t)kernel_type_size(p.type);
    if (!cuda_find_parameter(e, p.binding))
        (void)VECTOR_PUSH(&e->t->memory, &e->parameters, p);
}

/* A plain module carries the variables that no program would fill. */
static bool is_constant(const emitter *e, const root *r) {
    return e->t->options->standalone && r->kind == ROOT_VARIABLE && !r->written &&
           (LLVMIsGlobalConstant(r->global) || !LLVMIsNull(LLVMGetInitializer(r->global)));
}

static void add_root(emitter *e, root *r) {
    parameter p = {r->pointer, r->type, NULL, r, {0}};
    p.binding.kind = CUDA_BIND_MEMORY;
    p.binding.slack = cuda_element_slack(cuda_family(e->m, r->family));
    if (r->kind == ROOT_DYNAMIC || r->kind == ROOT_HEAP) {
        p.binding.kind = r->kind == ROOT_HEAP ? CUDA_BIND_HEAP : CUDA_BIND_SHARED;
        p.name = r->name;
    }
    if (r->kind == ROOT_HEAP && e->t->options->standalone) {
        if (root_set_next(&e->m->wild, ROOT_HEAP + 1) == MOST_ROOTS)
            cuda_refuse(e->t, NULL,
                        "in a module, a kernel cannot follow a pointer that is in memory");
        return;
    }
    if (r->kind == ROOT_HEAP)
        add(e, (parameter){{.kind = CUDA_BIND_TABLE}, KERNEL_I64, "allocations", NULL, {0}});
    if (r->kind != ROOT_NOWHERE && r->kind != ROOT_SHARED && r->kind != ROOT_PRIVATE &&
        !is_constant(e, r))
        add(e, p);
}

/* Users of a plain module bind every argument, in its declared type, whether or not it is used. */
static void add_argument(emitter *e, uint32_t number) {
    translation *t = e->t;
    LLVMValueRef argument = LLVMGetParam(t->function, number);
    kernel_type declared = cuda_declared_type(t, number), held = cuda_type_of(LLVMTypeOf(argument));
    if (held) {
        add(e, (parameter){.binding.source = number, .type = declared ? declared : held});
    } else if (cuda_is_pointer(argument) && !cuda_type_by_value(t, number)) {
        root *unused = ARENA_NEW(&t->memory, root, 1);
        if (!unused)
            return;
        *unused = (root){.kind = cuda_is_shared(argument) ? ROOT_LOCAL_ARGUMENT : ROOT_ARGUMENT,
                         .pointer.source = number,
                         .type = declared ? declared : KERNEL_U8};
        add_root(e, unused);
    }
}

static void collect(emitter *e) {
    translation *t = e->t;
    for (uint32_t i = 0; i < e->m->roots.count; i++)
        if (e->m->roots.at[i].accessed)
            add_root(e, &e->m->roots.at[i]);
    for (uint32_t i = 0; t->options->standalone && i < LLVMCountParams(t->function); i++)
        add_argument(e, i);
    for (uint32_t i = 0; i < e->code.count; i++)
        if (cuda_is_primitive(t, e->code.at[i], PRIMITIVE_PARAMETER))
            add(e, (parameter){.binding = cuda_binding_of(e->code.at[i]),
                               .type = cuda_type_of(LLVMTypeOf(e->code.at[i]))});
    if (e->parameters.count)
        qsort(e->parameters.at, e->parameters.count, sizeof(parameter), compare_parameters);
}

/* ---- Declaring ---- */

static void declare_parameter(emitter *e, parameter *p) {
    bool is_table = p->binding.kind == CUDA_BIND_TABLE;
    p->variable =
        kernel_add_parameter(e->b, e->kernel, name_of(e, p), p->type, p->array || is_table);
    if (is_table)
        e->table = p->variable;
    if (p->array)
        p->array->array = p->variable;
    if (p->array && (p->array->kind == ROOT_DYNAMIC || p->array->kind == ROOT_LOCAL_ARGUMENT))
        kernel_set_space(e->b, p->variable, KERNEL_LOCAL);
    (void)VECTOR_PUSH(&e->t->memory, &e->t->kernel->bindings, p->binding);
}

static void declare_array(emitter *e, root *r) {
    int64_t length = (int64_t)howmany(r->bytes, kernel_type_size(r->type));
    if (r->kind == ROOT_SHARED)
        e->t->kernel->shared_bytes += r->bytes;
    if (r->kind == ROOT_SHARED || r->kind == ROOT_PRIVATE) {
        r->array = kernel_add_array(e->b, e->kernel, claim_name(e, r->name),
                                    r->kind == ROOT_SHARED ? KERNEL_LOCAL : KERNEL_PRIVATE, r->type,
                                    1, &length);
    } else if (is_constant(e, r)) {
        void *bytes = cuda_initial_bytes(e->t, r->global);
        if (bytes)
            r->array = kernel_add_constant(e->b, e->kernel, claim_name(e, r->name),
                                           kernel_view_1d(r->type, bytes, length));
        else
            cuda_refuse(e->t, NULL, "in a module, '%s' cannot hold an address", r->name);
    }
}

void cuda_declare_parameters(emitter *e) {
    collect(e);
    if (e->parameters.count > VM_MAX_PARAMETERS)
        cuda_refuse(
            e->t, NULL,
            "the kernel uses %u scalars of its arguments, with two for each pointer, and the limit "
            "is %d; pass a large struct by pointer",
            e->parameters.count, VM_MAX_PARAMETERS);
    for (uint32_t i = 0; i < e->parameters.count; i++)
        declare_parameter(e, &e->parameters.at[i]);
    for (uint32_t i = 0; i < e->m->roots.count; i++)
        if (e->m->roots.at[i].accessed)
            declare_array(e, &e->m->roots.at[i]);
}
