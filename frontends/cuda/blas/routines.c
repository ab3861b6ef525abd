/* cuBLAS's routines. Each checks its arguments, describes itself as a call, and submits that to the
 * handle's stream. */
#include "frontends/cuda/blas/call.h"
#include "frontends/cuda/blas/handle.h"
#include "frontends/cuda/runtime/job.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdlib.h>

/* A call in the making. After a step has refused it, the others do nothing. */
typedef struct request {
    cuda_job job;
    blas_call call;
    const char *name;
    cublasStatus_t status;
    struct cublasContext handle;
    bool waits;
} request;

static kernel_status run(cuda_job *job) {
    return blas_run(&((request *)job)->call);
}

static request start(cublasHandle_t handle, const char *name, kernel_type type, blas_call call) {
    request r = {.job = {.run = run, .size = sizeof r}, .call = call, .name = name};
    r.call.type = type;
    for (int i = 0; i < BLAS_VIEWS; i++)
        r.call.views[i] = kernel_view_1d(type, NULL, 0);
    if (handle)
        r.handle = *handle;
    else
        r.status = CUBLAS_STATUS_NOT_INITIALIZED;
    return r;
}

static cublasStatus_t submit(request *r) {
    if (r->status || !r->call.views[BLAS_OUT].data)
        return r->status;
    r->job.reach = r->call.reach;
    cudaError_t error = cuda_submit(r->handle.stream, &r->job, r->waits);
    return error == cudaErrorMemoryAllocation ? CUBLAS_STATUS_ALLOC_FAILED
           : error                            ? CUBLAS_STATUS_EXECUTION_FAILED
                                              : CUBLAS_STATUS_SUCCESS;
}

/* ---- Arguments ---- */

/* Gives whether the request still stands. A status has no room for a reason, so it is logged. */
PRINTF_LIKE(3) static bool require(request *r, bool condition, const char *reason, ...) {
    if (!r->status && !condition) {
        va_list arguments;
        va_start(arguments, reason);
        error_set_list(KERNEL_ERROR_ARGUMENT, reason, arguments);
        va_end(arguments);
        log_line("%s: %s", r->name, error_current()->message);
        r->status = CUBLAS_STATUS_INVALID_VALUE;
    }
    return !r->status;
}

typedef struct shape {
    int rows, columns;
} shape;

/* The shape, as stored, of a matrix that has this one after the operation. */
static shape set_form(request *r, int which, cublasOperation_t operation, int rows, int columns) {
    require(r, (unsigned)operation <= CUBLAS_OP_C, "%d is not a cublasOperation_t", operation);
    require(r, rows >= 0 && columns >= 0, "a matrix cannot be %d by %d", rows, columns);
    r->call.form[which] = operation == CUBLAS_OP_N ? BLAS_PLAIN : BLAS_TRANSPOSED;
    return operation == CUBLAS_OP_N ? (shape){rows, columns} : (shape){columns, rows};
}

static void set_leading(request *r, int which, const char *name, shape s, int leading) {
    require(r, leading >= s.rows && leading >= 1, "%s is %d, and must be at least %d", name,
            leading, s.rows ? s.rows : 1);
    r->call.step[which] = leading;
}

/* Makes the view of an operand in device memory, whose columns start `step` elements apart. */
static void set_operand(request *r, int which, const char *name, const void *pointer, shape s,
                        int64_t step) {
    if (s.rows <= 0 || s.columns <= 0)
        return;
    int64_t size = (int64_t)kernel_type_size(r->call.type), reach = (s.columns - 1) * step + s.rows;
    kernel_view rest;
    if (!require(r, cuda_view_from(pointer, &rest, &r->call.reach),
                 "%s, at %p, is not device memory", name, pointer) ||
        !require(r, (uintptr_t)pointer % (size_t)size == 0, "%s, at %p, is not aligned", name,
                 pointer) ||
        !require(r, reach <= rest.extent[0] / size,
                 "%s spans %" PRId64 " elements, and its allocation ends after %" PRId64, name,
                 reach, rest.extent[0] / size))
        return;
    kernel_view *view = &r->call.views[which];
    *view = kernel_view_2d(r->call.type, rest.data, step ? s.columns : 1, s.rows);
    view->stride[0] = step * size;
    view->read_only = which != BLAS_OUT;
}

static void set_matrix(request *r, int which, const char *name, const void *pointer, shape s) {
    set_operand(r, which, name, pointer, s, r->call.step[which]);
}

/* Whatever the increment's sign, the pointer is to the lowest address. */
static void set_vector(request *r, int which, const char *name, const void *pointer, int length,
                       int increment) {
    r->call.step[which] = increment;
    set_operand(r, which, name, pointer, (shape){1, length}, llabs(increment));
}

static bool has_scalars_on_host(const request *r) {
    return r->handle.pointer_mode == CUBLAS_POINTER_MODE_HOST;
}

/* One on the host is read now, and one on the device in the stream's order. */
static void set_factor(request *r, int which, const void *pointer) {
    const char *name = which == BLAS_ALPHA ? "alpha" : "beta";
    double *factor = which == BLAS_ALPHA ? &r->call.alpha : &r->call.beta;
    if (!has_scalars_on_host(r))
        set_vector(r, which, name, pointer, 1, 1);
    else if (pointer)
        *factor = blas_number_at(r->call.type, pointer);
    else
        require(r, false, "%s is NULL", name);
}

/* Inputs that are known not to be read need not be valid. */
static bool may_read_inputs(const request *r) {
    return !has_scalars_on_host(r) || r->call.alpha != 0;
}

static void set_result(request *r, void *pointer) {
    r->waits = has_scalars_on_host(r);
    r->call.step[BLAS_OUT] = 1;
    if (!r->waits)
        set_vector(r, BLAS_OUT, "the result", pointer, 1, 1);
    else if (require(r, pointer != NULL, "the result is NULL"))
        r->call.views[BLAS_OUT] = kernel_view_1d(r->call.type, pointer, 1);
}

/* ---- The routines, in either precision ---- */

/* The first parameters of each. */
#define CALLER cublasHandle_t handle, const char *name, kernel_type type
#define START(...) start(handle, name, type, (blas_call){__VA_ARGS__})

static cublasStatus_t gemm(CALLER, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                           int k, const void *alpha, const void *a, int lda, const void *b, int ldb,
                           const void *beta, void *c, int ldc) {
    request r = START(.routine = BLAS_GEMM, .m = m, .n = n, .k = k);
    shape of_a = set_form(&r, BLAS_FIRST, transa, m, k);
    shape of_b = set_form(&r, BLAS_SECOND, transb, k, n);
    set_leading(&r, BLAS_FIRST, "lda", of_a, lda);
    set_leading(&r, BLAS_SECOND, "ldb", of_b, ldb);
    set_leading(&r, BLAS_OUT, "ldc", (shape){m, n}, ldc);
    if (r.status || !m || !n)
        return r.status;
    set_factor(&r, BLAS_ALPHA, alpha);
    set_factor(&r, BLAS_BETA, beta);
    if (may_read_inputs(&r)) {
        set_matrix(&r, BLAS_FIRST, "A", a, of_a);
        set_matrix(&r, BLAS_SECOND, "B", b, of_b);
    }
    set_matrix(&r, BLAS_OUT, "C", c, (shape){m, n});
    return submit(&r);
}

static cublasStatus_t gemv(CALLER, cublasOperation_t trans, int m, int n, const void *alpha,
                           const void *a, int lda, const void *x, int incx, const void *beta,
                           void *y, int incy) {
    request r = START(.routine = BLAS_GEMV, .m = m, .n = n);
    shape applied = set_form(&r, BLAS_FIRST, trans, m, n);
    set_leading(&r, BLAS_FIRST, "lda", (shape){m, n}, lda);
    if (!require(&r, incx && incy, "an increment is 0") || !m || !n)
        return r.status;
    set_factor(&r, BLAS_ALPHA, alpha);
    set_factor(&r, BLAS_BETA, beta);
    if (may_read_inputs(&r)) {
        set_matrix(&r, BLAS_FIRST, "A", a, (shape){m, n});
        set_vector(&r, BLAS_SECOND, "x", x, applied.columns, incx);
    }
    set_vector(&r, BLAS_OUT, "y", y, applied.rows, incy);
    return submit(&r);
}

static cublasStatus_t axpy(CALLER, int n, const void *alpha, const void *x, int incx, void *y,
                           int incy) {
    request r = START(.routine = BLAS_AXPY, .n = n, .beta = 1);
    if (n <= 0)
        return r.status;
    set_factor(&r, BLAS_ALPHA, alpha);
    if (may_read_inputs(&r))
        set_vector(&r, BLAS_FIRST, "x", x, n, incx);
    set_vector(&r, BLAS_OUT, "y", y, n, incy);
    return submit(&r);
}

static cublasStatus_t scal(CALLER, int n, const void *alpha, void *x, int incx) {
    request r = START(.routine = BLAS_SCAL, .n = n, .beta = 1);
    if (n <= 0 || incx <= 0)
        return r.status;
    set_factor(&r, BLAS_ALPHA, alpha);
    set_vector(&r, BLAS_OUT, "x", x, n, incx);
    return submit(&r);
}

static cublasStatus_t copy(CALLER, int n, const void *x, int incx, void *y, int incy) {
    request r = START(.routine = BLAS_COPY, .n = n, .alpha = 1);
    set_vector(&r, BLAS_FIRST, "x", x, n, incx);
    set_vector(&r, BLAS_OUT, "y", y, n, incy);
    return submit(&r);
}

static cublasStatus_t dot(CALLER, int n, const void *x, int incx, const void *y, int incy,
                          void *result) {
    request r = START(.routine = BLAS_DOT, .n = n, .alpha = 1);
    set_vector(&r, BLAS_FIRST, "x", x, n, incx);
    set_vector(&r, BLAS_SECOND, "y", y, n, incy);
    set_result(&r, result);
    return submit(&r);
}

static cublasStatus_t nrm2(CALLER, int n, const void *x, int incx, void *result) {
    request r = START(.routine = BLAS_NRM2, .n = n, .alpha = 1);
    set_vector(&r, BLAS_FIRST, "x", x, incx > 0 ? n : 0, incx);
    set_result(&r, result);
    return submit(&r);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type
#define DEFINE_ROUTINES(P, real, type)                                                             \
    cublasStatus_t cublas##P##gemm(cublasHandle_t handle, cublasOperation_t transa,                \
                                   cublasOperation_t transb, int m, int n, int k,                  \
                                   const real *alpha, const real *a, int lda, const real *b,       \
                                   int ldb, const real *beta, real *c, int ldc) {                  \
        return gemm(handle, __func__, type, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta,  \
                    c, ldc);                                                                       \
    }                                                                                              \
    cublasStatus_t cublas##P##gemv(cublasHandle_t handle, cublasOperation_t trans, int m, int n,   \
                                   const real *alpha, const real *a, int lda, const real *x,       \
                                   int incx, const real *beta, real *y, int incy) {                \
        return gemv(handle, __func__, type, trans, m, n, alpha, a, lda, x, incx, beta, y, incy);   \
    }                                                                                              \
    cublasStatus_t cublas##P##axpy(cublasHandle_t handle, int n, const real *alpha, const real *x, \
                                   int incx, real *y, int incy) {                                  \
        return axpy(handle, __func__, type, n, alpha, x, incx, y, incy);                           \
    }                                                                                              \
    cublasStatus_t cublas##P##scal(cublasHandle_t handle, int n, const real *alpha, real *x,       \
                                   int incx) {                                                     \
        return scal(handle, __func__, type, n, alpha, x, incx);                                    \
    }                                                                                              \
    cublasStatus_t cublas##P##copy(cublasHandle_t handle, int n, const real *x, int incx, real *y, \
                                   int incy) {                                                     \
        return copy(handle, __func__, type, n, x, incx, y, incy);                                  \
    }                                                                                              \
    cublasStatus_t cublas##P##dot(cublasHandle_t handle, int n, const real *x, int incx,           \
                                  const real *y, int incy, real *result) {                         \
        return dot(handle, __func__, type, n, x, incx, y, incy, result);                           \
    }                                                                                              \
    cublasStatus_t cublas##P##nrm2(cublasHandle_t handle, int n, const real *x, int incx,          \
                                   real *result) {                                                 \
        return nrm2(handle, __func__, type, n, x, incx, result);                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_ROUTINES(S, float, KERNEL_F32)
DEFINE_ROUTINES(D, double, KERNEL_F64)
