/* Calls on an OpenCL device, through CLBlast. Its functions are declared here, so that building
 * Kernelcast takes no CLBlast. */
#include "frontends/cuda/blas/call.h"

#include "support/dynamic.h"
#include "support/error.h"

#include <limits.h>
#include <pthread.h>

enum { BUILD_FAILED = -11, NO_DOUBLES = -2044 }; /* among its statuses */

/* It takes an operand as a cl_mem, an offset and a step, and last come the queue and the event. */
#define OPERAND void *, size_t, size_t
#define QUEUE void **, void **

// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type
// clang-format off
#define FUNCTIONS(X, p, real)                                                                      \
    X(p##gemm, (int, int, int, size_t, size_t, size_t, real, OPERAND, OPERAND, real, OPERAND,      \
                QUEUE))                                                                            \
    X(p##gemv, (int, int, size_t, size_t, real, OPERAND, OPERAND, real, OPERAND, QUEUE))           \
    X(p##axpy, (size_t, real, OPERAND, OPERAND, QUEUE))                                            \
    X(p##scal, (size_t, real, OPERAND, QUEUE))                                                     \
    X(p##copy, (size_t, OPERAND, OPERAND, QUEUE))                                                  \
    X(p##dot, (size_t, void *, size_t, OPERAND, OPERAND, QUEUE))
// clang-format on
#define FIELD(name, parameters) int(*name) parameters;
#define NAME(name, parameters) "CLBlast" #name,

static struct {
    FUNCTIONS(FIELD, S, float)
    FUNCTIONS(FIELD, D, double)
} clblast;

#define PLACE(i) site->memory[i], site->offset[i] / kernel_type_size(c->type)
#define AT(i) PLACE(i), (size_t)c->step[i]
#define DEFINE_ENQUEUE(p, real)                                                                  \
    static int enqueue_##p(const blas_call *c, const kernel_site *site, void **event) {          \
        real alpha = (real)c->alpha, beta = (real)c->beta;                                       \
        size_t m = (size_t)c->m, n = (size_t)c->n, k = (size_t)c->k;                             \
        void *queue = site->queue;                                                               \
        switch (c->routine) {                                                                    \
        case BLAS_GEMM:                                                                          \
            return clblast.p##gemm(BLAS_COLUMN_MAJOR, c->form[BLAS_FIRST], c->form[BLAS_SECOND], \
                                   m, n, k, alpha, AT(BLAS_FIRST), AT(BLAS_SECOND), beta,        \
                                   AT(BLAS_OUT), &queue, event);                                 \
        case BLAS_GEMV:                                                                          \
            return clblast.p##gemv(BLAS_COLUMN_MAJOR, c->form[BLAS_FIRST], m, n, alpha,          \
                                   AT(BLAS_FIRST), AT(BLAS_SECOND), beta, AT(BLAS_OUT), &queue,  \
                                   event);                                                       \
        case BLAS_AXPY:                                                                          \
            return clblast.p##axpy(n, alpha, AT(BLAS_FIRST), AT(BLAS_OUT), &queue, event);       \
        case BLAS_SCAL: return clblast.p##scal(n, alpha, AT(BLAS_OUT), &queue, event);           \
        case BLAS_COPY: return clblast.p##copy(n, AT(BLAS_FIRST), AT(BLAS_OUT), &queue, event);  \
        default:                                                                                 \
            return clblast.p##dot(n, PLACE(BLAS_OUT), AT(BLAS_FIRST), AT(BLAS_SECOND), &queue,   \
                                  event);                                                        \
        }                                                                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_ENQUEUE(S, float)
DEFINE_ENQUEUE(D, double)

static char absence[sizeof error_current()->message];

static void open_clblast(void) {
    static const char *const names[] = {FUNCTIONS(NAME, S, float) FUNCTIONS(NAME, D, double) NULL};
    if (dynamic_open("KERNELCAST_CLBLAST", "libclblast.so.1", names, &clblast))
        text_append(
            absence, sizeof absence,
            "cuBLAS needs CLBlast on a device; install it, or name it in KERNELCAST_CLBLAST "
            "(%s)",
            error_current()->message);
}

/* CLBlast takes only positive sizes and increments. Its nrm2 does not scale, and so overflows. */
bool blas_suits_device(const blas_call *call) {
    for (int i = 0; i < BLAS_OPERANDS; i++)
        if (call->views[i].data && call->step[i] <= 0)
            return false;
    return call->routine != BLAS_NRM2 && (call->routine != BLAS_GEMM || call->k > 0);
}

/* Its kernels count elements from the start of a buffer in an int. */
static bool is_within_reach(const blas_call *call, const kernel_site *site) {
    for (int i = 0; i < BLAS_OPERANDS; i++) {
        const kernel_view *view = &call->views[i];
        size_t end = site->offset[i] + (size_t)(view->extent[0] * view->stride[0]);
        if (end / kernel_type_size(call->type) > INT_MAX)
            return false;
    }
    return true;
}

/* Only the last kernel of a routine writes its output, so one that is refused has written none. */
const char *blas_on_device(blas_call *call, kernel_site *site) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_clblast);
    site->effect = KERNEL_UNTOUCHED;
    if (*absence) {
        call->is_hopeless = true;
        return absence;
    }
    if (!is_within_reach(call, site))
        return "an operand ends more than 2^31 elements into its allocation";
    int code = (call->type == KERNEL_F32 ? enqueue_S : enqueue_D)(call, site, &site->event);
    call->is_hopeless = code == BUILD_FAILED || code == NO_DOUBLES;
    if (code) {
        error_set(KERNEL_ERROR_UNIT, "CLBlast failed with status %d", code);
        return error_current()->message;
    }
    site->effect = call->beta == 0 ? KERNEL_OVERWRITTEN : KERNEL_CHANGED;
    return NULL;
}
