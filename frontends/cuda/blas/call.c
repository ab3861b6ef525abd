/* Running a call where its arrays are. The cases of zero are settled here, since libraries differ
 * in what they read for them: with alpha = 0 no input is read, and with beta = 0 no output. */
#include "frontends/cuda/blas/call.h"

#include <stdatomic.h>
#include <stdlib.h>

static kernel_status fetch_factor(kernel_view view, double *factor) {
    if (!view.data)
        return KERNEL_OK;
    union {
        float f32;
        double f64;
    } number = {.f64 = 0};
    kernel_status status = kernel_copy(kernel_view_2d(view.type, &number, 1, 1), view);
    *factor = blas_number_at(view.type, &number);
    return status;
}

static kernel_status clear(kernel_view view) {
    kernel_view zeros = kernel_view_1d(view.type, &(double){0}, 1);
    kernel_status status = kernel_view_broadcast(&zeros, view.rank, view.extent);
    return status ? status : kernel_copy(view, zeros);
}

static const char *carry_out(void *call, kernel_site *site) {
    return site->queue ? blas_on_device(call, site) : blas_on_host(call, site);
}

/* Once the pool has stood in for good, arrays make no more trips to the device to be refused. */
static kernel_status visit(blas_call *call) {
    static atomic_bool moved_to_pool[BLAS_ROUTINES][2];
    atomic_bool *moved = &moved_to_pool[call->routine][call->type == KERNEL_F64];
    const char *units = !*moved && blas_suits_device(call) ? cuda_units(call->reach) : "cpu";
    kernel_status status = kernel_visit(units, call->views, BLAS_OPERANDS, carry_out, call);
    if (!status && call->is_hopeless)
        *moved = true;
    return status;
}

/* What is left of a call whose inputs add nothing: the output times beta. */
static kernel_status scale_output(blas_call *call) {
    if (call->beta == 1)
        return KERNEL_OK;
    if (call->beta == 0)
        return clear(call->views[BLAS_OUT]);
    call->views[BLAS_FIRST] = call->views[BLAS_SECOND] = kernel_view_1d(call->type, NULL, 0);
    if (call->routine == BLAS_GEMM) {
        call->k = 0;
        call->alpha = 0;
    } else {
        call->routine = BLAS_SCAL;
        call->n = (int)call->views[BLAS_OUT].extent[0];
        call->step[BLAS_OUT] = call->n > 1 ? abs(call->step[BLAS_OUT]) : 1;
        call->alpha = call->beta;
    }
    return visit(call);
}

kernel_status blas_run(blas_call *call) {
    kernel_status status = fetch_factor(call->views[BLAS_ALPHA], &call->alpha);
    if (!status)
        status = fetch_factor(call->views[BLAS_BETA], &call->beta);
    if (status)
        return status;
    if (call->routine != BLAS_SCAL && (call->alpha == 0 || !call->views[BLAS_FIRST].data))
        return scale_output(call);
    /* CLBlast's gemv multiplies even by a beta of zero, which would keep NaNs. */
    if (call->routine == BLAS_GEMV && call->beta == 0)
        status = clear(call->views[BLAS_OUT]);
    return status ? status : visit(call);
}
