/* Registering, loading and unloading images. */
#include "frontends/cuda/runtime/images.h"

#include "frontends/cuda/runtime/allocations.h"
#include "frontends/cuda/runtime/device.h"
#include "frontends/cuda/runtime/queue.h"
#include "frontends/cuda/runtime/registration.h"
#include "frontends/cuda/runtime/status.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

/* A kernel or a variable, as the host knows it. */
typedef struct alias {
    const void *address; /* NULL unless it has been registered */
    struct image *image;
} alias;

typedef struct image {
    cuda_image *bytes; /* a copy, since queued work may outlast the library that it came from */
    alias *symbols;    /* for each kernel, and then for each variable */
    cuda_function *functions;
    char **variables;
    kernel_module *module;
    bool is_placed; /* its variables exist */
    bool has_managed;
    bool is_incomplete; /* there was no memory to register one of its symbols */
    LIST_ENTRY(image) link;
} image;

static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, image) images;
    void *symbols;       /* a tree */
    cudaError_t trouble; /* why a symbol may be missing from it */
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int compare(const void *first, const void *second) {
    uintptr_t a = (uintptr_t)((const alias *)first)->address;
    uintptr_t b = (uintptr_t)((const alias *)second)->address;
    return (a > b) - (a < b);
}

static const void *at(const image *i, uint64_t offset) {
    return (const char *)i->bytes + offset;
}

static const cuda_kernel *kernel_record(const image *i, uint64_t number) {
    return (const cuda_kernel *)at(i, i->bytes->kernels.offset) + number;
}

static const cuda_variable *variable_record(const image *i, uint64_t number) {
    return (const cuda_variable *)at(i, i->bytes->variables.offset) + number;
}

static uint64_t symbol_count(const image *i) {
    return i->bytes->kernels.count + i->bytes->variables.count;
}

/* ---- Variables, under the lock ---- */

/* A managed variable is the host's own object, which needs to be cleared. */
static cudaError_t place_variable(image *i, uint64_t number) {
    const cuda_variable *v = variable_record(i, number);
    void *own = v->is_managed ? (void *)i->symbols[i->bytes->kernels.count + number].address : NULL;
    cuda_allocation a = {.base = own ? memset(own, 0, v->size) : NULL,
                         .size = MAX(v->size, 1),
                         .reach = v->is_managed ? CUDA_REACH_MANAGED : CUDA_REACH_DEVICE,
                         .owner = CUDA_OWNER_IMAGE};
    cudaError_t error = cuda_allocate(&a);
    if (error)
        return error;
    i->variables[number] = a.base;
    int64_t size = (int64_t)v->initial.count;
    return kernel_copy(kernel_view_1d(KERNEL_U8, a.base, size),
                       kernel_view_1d(KERNEL_U8, (void *)at(i, v->initial.offset), size))
               ? cudaErrorMemoryAllocation
               : cudaSuccess;
}

static cudaError_t relocate(const image *i, cuda_relocation r) {
    uint64_t address;
    memcpy(&address, at(i, variable_record(i, r.variable)->initial.offset + r.offset),
           sizeof address);
    address += (uintptr_t)i->variables[r.target];
    return kernel_copy(kernel_view_1d(KERNEL_U64, i->variables[r.variable] + r.offset, 1),
                       kernel_view_1d(KERNEL_U64, &address, 1))
               ? cudaErrorMemoryAllocation
               : cudaSuccess;
}

static void release_variables(image *i) {
    for (uint64_t n = 0; n < i->bytes->variables.count; n++) {
        cuda_release(i->variables[n]);
        i->variables[n] = NULL;
    }
    i->is_placed = false;
}

static cudaError_t place_variables(image *i) {
    if (i->is_placed)
        return cudaSuccess;
    cudaError_t error = i->is_incomplete ? cudaErrorMemoryAllocation : cudaSuccess;
    const cuda_relocation *relocations = at(i, i->bytes->relocations.offset);
    for (uint64_t n = 0; !error && n < i->bytes->variables.count; n++)
        error = place_variable(i, n);
    for (uint64_t n = 0; !error && n < i->bytes->relocations.count; n++)
        error = relocate(i, relocations[n]);
    i->is_placed = true;
    if (error)
        release_variables(i);
    return error;
}

/* The host may use a managed variable before it makes any call. A failure shows at the first. */
static void place_if_managed(image *i) {
    if (i->has_managed && !cuda_usable())
        place_variables(i);
}

/* ---- Kernels, under the lock ---- */

static cudaError_t load_function(image *i, uint64_t number) {
    cuda_function *f = &i->functions[number];
    const cuda_kernel *k = kernel_record(i, number);
    if (f->instance)
        return cudaSuccess;
    if (!i->module)
        i->module = kernel_module_parse(at(i, i->bytes->module.offset), i->bytes->module.count,
                                        "the device code");
    kernel_instance *instance = kernel_create(i->module, at(i, k->name));
    if (!instance && kernel_last_error()->status == KERNEL_ERROR_MEMORY)
        return cudaErrorMemoryAllocation;
    if (!instance) {
        fprintf(stderr, "kernelcast: %s\n", kernel_last_error()->message);
        return cudaErrorInvalidKernelImage;
    }
    kernel_parameter *parameters = calloc(k->bindings.count + 1, sizeof *parameters);
    if (!parameters) {
        kernel_free(instance);
        return cudaErrorMemoryAllocation;
    }
    for (int p = 0; p < (int)k->bindings.count; p++)
        kernel_get_parameter(instance, p, &parameters[p]);
    *f = (cuda_function){.instance = instance,
                         .bindings = at(i, k->bindings.offset),
                         .parameters = parameters,
                         .deposits = at(i, k->deposits.offset),
                         .count = (uint32_t)k->bindings.count,
                         .deposit_count = (uint32_t)k->deposits.count,
                         .variables = i->variables,
                         .static_shared = k->shared_bytes,
                         .most_dynamic_shared = CUDA_SHARED_BYTES - (int)k->shared_bytes};
    return cudaSuccess;
}

/* ---- Finding ---- */

static const alias *find_alias(const void *address) {
    alias *const *node =
        (alias *const *)tfind(&(alias){.address = address}, &registry.symbols, compare);
    return node ? *node : NULL;
}

cudaError_t cuda_find_function(const void *stub, cuda_function **function) {
    pthread_mutex_lock(&registry.lock);
    const alias *s = find_alias(stub);
    uint64_t number = s ? (uint64_t)(s - s->image->symbols) : 0;
    cudaError_t error = registry.trouble ? registry.trouble : cudaErrorInvalidDeviceFunction;
    if (s && number < s->image->bytes->kernels.count) {
        error = place_variables(s->image);
        error = error ? error : load_function(s->image, number);
        *function = &s->image->functions[number];
    }
    pthread_mutex_unlock(&registry.lock);
    return error;
}

cudaError_t cuda_find_variable(const void *symbol, kernel_view *view) {
    pthread_mutex_lock(&registry.lock);
    const alias *s = find_alias(symbol);
    int64_t number = s ? s - s->image->symbols - (int64_t)s->image->bytes->kernels.count : -1;
    cudaError_t missing = registry.trouble ? registry.trouble : cudaErrorInvalidSymbol;
    cudaError_t error = number < 0 ? missing : place_variables(s->image);
    if (!error)
        *view = kernel_view_1d(KERNEL_U8, s->image->variables[number],
                               (int64_t)variable_record(s->image, (uint64_t)number)->size);
    pthread_mutex_unlock(&registry.lock);
    return error;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    kernel_view view = {0};
    cudaError_t error = CUDA_CALL(cuda_find_variable(symbol, &view));
    return error ? error : cuda_note(CUDA_GIVE(pointer, view.data));
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    kernel_view view = {0};
    cudaError_t error = CUDA_CALL(cuda_find_variable(symbol, &view));
    return error ? error : cuda_note(CUDA_GIVE(size, (size_t)view.extent[0]));
}

void cuda_reset_images(void) {
    pthread_mutex_lock(&registry.lock);
    for (image *i = LIST_FIRST(&registry.images); i; i = LIST_NEXT(i, link)) {
        memset((void *)i->variables, 0, i->bytes->variables.count * sizeof *i->variables);
        i->is_placed = false;
        place_if_managed(i);
    }
    pthread_mutex_unlock(&registry.lock);
}

/* ---- What clang's code calls. A handle is an image, or NULL for one that is of no use ---- */

static void free_image(image *i) {
    for (uint64_t n = 0; i->functions && n < i->bytes->kernels.count; n++) {
        kernel_free(i->functions[n].instance);
        free(i->functions[n].parameters);
    }
    kernel_module_free(i->module);
    free(i->symbols);
    free(i->functions);
    free((void *)i->variables);
    free(i->bytes);
    free(i);
}

static image *create_image(const cuda_image *bytes) {
    image *i = calloc(1, sizeof *i);
    cuda_image *copy = i ? malloc(bytes->size) : NULL;
    if (!copy) {
        free(i);
        return NULL;
    }
    i->bytes = memcpy(copy, bytes, bytes->size);
    for (uint64_t n = 0; n < bytes->variables.count; n++)
        i->has_managed |= variable_record(i, n)->is_managed != 0;
    i->symbols = calloc(symbol_count(i) + 1, sizeof *i->symbols);
    i->functions = calloc(bytes->kernels.count + 1, sizeof *i->functions);
    i->variables = (char **)calloc(bytes->variables.count + 1, sizeof *i->variables);
    if (i->symbols && i->functions && i->variables)
        return i;
    free_image(i);
    return NULL;
}

void *__cudaRegisterFatBinary(const cuda_wrapper *wrapper) {
    if (cuda_has_forked())
        return NULL; /* a thread that is gone may have had the lock */
    bool is_ours = strcmp(wrapper->image, CUDA_IMAGE_MAGIC) == 0;
    image *i = is_ours ? create_image(wrapper->image) : NULL;
    pthread_mutex_lock(&registry.lock);
    if (i)
        LIST_INSERT_HEAD(&registry.images, i, link);
    else
        registry.trouble = is_ours ? cudaErrorMemoryAllocation : cudaErrorInvalidKernelImage;
    pthread_mutex_unlock(&registry.lock);
    return i;
}

static const char *name_of(const image *i, uint64_t number) {
    uint64_t kernels = i->bytes->kernels.count;
    return at(i, number < kernels ? kernel_record(i, number)->symbol
                                  : variable_record(i, number - kernels)->symbol);
}

/* Several sources may instantiate one template, whose stub they then share; the first serves. */
static void register_symbol(image *i, const void *address, const char *name) {
    if (!i)
        return;
    pthread_mutex_lock(&registry.lock);
    for (uint64_t n = 0; n < symbol_count(i); n++) {
        alias *s = &i->symbols[n];
        if (s->address || strcmp(name_of(i, n), name) != 0 || find_alias(address))
            continue;
        *s = (alias){address, i};
        if (!tsearch(s, &registry.symbols, compare)) {
            s->address = NULL;
            i->is_incomplete = true;
            registry.trouble = cudaErrorMemoryAllocation;
        }
        break;
    }
    pthread_mutex_unlock(&registry.lock);
}

void __cudaRegisterFunction(void *handle, const void *stub, const char *name, ...) {
    register_symbol(handle, stub, name);
}

void __cudaRegisterVar(void *handle, const void *shadow, const char *name, ...) {
    register_symbol(handle, shadow, name);
}

void __cudaRegisterFatBinaryEnd(void *handle) {
    if (!handle)
        return;
    pthread_mutex_lock(&registry.lock);
    place_if_managed(handle);
    pthread_mutex_unlock(&registry.lock);
}

typedef struct unloading {
    cuda_job job;
    image *image;
} unloading;

static kernel_status unload(cuda_job *job) {
    image *i = ((unloading *)job)->image;
    pthread_mutex_lock(&registry.lock);
    LIST_REMOVE(i, link);
    release_variables(i);
    pthread_mutex_unlock(&registry.lock);
    free_image(i);
    return KERNEL_OK;
}

static void forget_symbols(image *i) {
    pthread_mutex_lock(&registry.lock);
    for (uint64_t n = 0; n < symbol_count(i); n++)
        if (i->symbols[n].address)
            tdelete(&i->symbols[n], &registry.symbols, compare);
    pthread_mutex_unlock(&registry.lock);
}

/* At dlclose or exit. The first holds the loader's lock, which a job may need, so this waits only
 * if jobs could use the library's own memory. */
void __cudaUnregisterFatBinary(void *handle) {
    image *i = handle;
    if (!i || !cuda_may_wait())
        return;
    forget_symbols(i);
    if (cuda_is_ending())
        return; /* another thread may have found one, and be about to use it */
    unloading u = {{.run = unload, .size = sizeof u, .kind = CUDA_JOB_CHORE}, i};
    cuda_enqueue(&u.job, i->has_managed ? CUDA_NOW : CUDA_IF_IDLE);
}
