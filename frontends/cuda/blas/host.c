/* Calls on the host, through the system's CBLAS. Its functions are declared here, so that building
 * Kernelcast takes no BLAS. */
#include "frontends/cuda/blas/call.h"

#include "support/dynamic.h"
#include "support/error.h"

#include <pthread.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type
// clang-format off
#define FUNCTIONS(X, p, real)                                                                      \
    X(void, p##gemm, (int, int, int, int, int, int, real, const real *, int, const real *, int,    \
                      real, real *, int))                                                          \
    X(void, p##gemv, (int, int, int, int, real, const real *, int, const real *, int, real,        \
                      real *, int))                                                                \
    X(void, p##axpy, (int, real, const real *, int, real *, int))                                  \
    X(void, p##scal, (int, real, real *, int))                                                     \
    X(void, p##copy, (int, const real *, int, real *, int))                                        \
    X(real, p##dot, (int, const real *, int, const real *, int))                                   \
    X(real, p##nrm2, (int, const real *, int))
// clang-format on
#define FIELD(result, name, parameters) result(*name) parameters;
#define NAME(result, name, parameters) "cblas_" #name,

static struct {
    FUNCTIONS(FIELD, s, float)
    FUNCTIONS(FIELD, d, double)
} cblas;

static char absence[sizeof error_current()->message];

static void open_cblas(void) {
    static const char *const names[] = {FUNCTIONS(NAME, s, float) FUNCTIONS(NAME, d, double) NULL};
    if (dynamic_open("KERNELCAST_CBLAS", "libblas.so.3", names, &cblas))
        text_append(absence, sizeof absence,
                    "cuBLAS needs a CBLAS here; install OpenBLAS, or name one in KERNELCAST_CBLAS "
                    "(%s)",
                    error_current()->message);
}

/* Some libraries scale by zero by storing zeros, where a device keeps NaNs. */
#define DEFINE_RUN(p, real)                                                                     \
    static void run_##p(const blas_call *c, real *out, const real *first, const real *second) { \
        real alpha = (real)c->alpha, beta = (real)c->beta;                                      \
        int out_step = c->step[BLAS_OUT];                                                       \
        int first_step = c->step[BLAS_FIRST], second_step = c->step[BLAS_SECOND];               \
        if (c->routine == BLAS_GEMM)                                                            \
            cblas.p##gemm(BLAS_COLUMN_MAJOR, c->form[BLAS_FIRST], c->form[BLAS_SECOND], c->m,   \
                          c->n, c->k, alpha, first, first_step, second, second_step, beta, out, \
                          out_step);                                                            \
        else if (c->routine == BLAS_GEMV)                                                       \
            cblas.p##gemv(BLAS_COLUMN_MAJOR, c->form[BLAS_FIRST], c->m, c->n, alpha, first,     \
                          first_step, second, second_step, beta, out, out_step);                \
        else if (c->routine == BLAS_AXPY)                                                       \
            cblas.p##axpy(c->n, alpha, first, first_step, out, out_step);                       \
        else if (c->routine == BLAS_COPY)                                                       \
            cblas.p##copy(c->n, first, first_step, out, out_step);                              \
        else if (c->routine == BLAS_DOT)                                                        \
            *out = cblas.p##dot(c->n, first, first_step, second, second_step);                  \
        else if (c->routine == BLAS_NRM2)                                                       \
            *out = cblas.p##nrm2(c->n, first, first_step);                                      \
        else if (alpha != 0)                                                                    \
            cblas.p##scal(c->n, alpha, out, out_step);                                          \
        else                                                                                    \
            for (int64_t i = 0; i < c->n; i++)                                                  \
                out[i * out_step] *= alpha;                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_RUN(s, float)
DEFINE_RUN(d, double)

const char *blas_on_host(const blas_call *call, kernel_site *site) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_cblas);
    void *const *at = site->memory;
    if (*absence)
        site->effect = KERNEL_UNTOUCHED;
    else if (call->type == KERNEL_F32)
        run_s(call, at[BLAS_OUT], at[BLAS_FIRST], at[BLAS_SECOND]);
    else
        run_d(call, at[BLAS_OUT], at[BLAS_FIRST], at[BLAS_SECOND]);
    return *absence ? absence : NULL;
}
