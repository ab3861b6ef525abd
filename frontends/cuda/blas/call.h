/* A call of a routine, as plain data, and the two libraries that can carry it out. */
#ifndef CUDA_BLAS_CALL_H
#define CUDA_BLAS_CALL_H

#include "frontends/cuda/runtime/job.h"
#include "kernelcast_array.h"

typedef enum blas_routine {
    BLAS_GEMM,
    BLAS_GEMV,
    BLAS_AXPY,
    BLAS_SCAL,
    BLAS_COPY,
    BLAS_DOT,
    BLAS_NRM2,
    BLAS_ROUTINES,
} blas_routine;

/* A call's views: what it writes, what it reads, and the factors that it has yet to fetch. */
enum { BLAS_OUT, BLAS_FIRST, BLAS_SECOND, BLAS_ALPHA, BLAS_BETA, BLAS_VIEWS };
enum { BLAS_OPERANDS = BLAS_ALPHA };

/* CBLAS and CLBlast share these numbers. */
enum { BLAS_COLUMN_MAJOR = 102, BLAS_PLAIN = 111, BLAS_TRANSPOSED = 112 };

typedef struct blas_call {
    blas_routine routine;
    kernel_type type;
    int m, n, k;
    int form[BLAS_OPERANDS]; /* of a matrix that is read: BLAS_PLAIN or BLAS_TRANSPOSED */
    int step[BLAS_VIEWS];    /* a leading dimension or an increment */
    double alpha, beta;      /* for any routine, beta is 0 only if the output is not read */
    cuda_reach reach;
    bool is_hopeless; /* a device has refused it, and would refuse any of its kind */
    /* Each has its columns along dimension 0, from the lowest address, or else has no data. */
    kernel_view views[BLAS_VIEWS];
} blas_call;

/* Runs it now, and may change it. */
kernel_status blas_run(blas_call *call);

static inline double blas_number_at(kernel_type type, const void *address) {
    return type == KERNEL_F32 ? *(const float *)address : *(const double *)address;
}

/* These two are visitors of the operands, for a call that has no size of zero but k. */
const char *blas_on_host(const blas_call *call, kernel_site *site);
const char *blas_on_device(blas_call *call, kernel_site *site);

/* Whether CLBlast has the routine for such arguments. */
bool blas_suits_device(const blas_call *call);

#endif
