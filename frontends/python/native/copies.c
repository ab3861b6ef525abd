/* Copies between arrays whose elements have any size, as the library's copies of whole words. */
#include "native.h"

static bool borrow_dense(PyObject *triple, array_loan *loan) {
    PyObject *object;
    native_shape shape;
    Py_ssize_t item_size;
    int64_t size;
    if (!PyArg_ParseTuple(triple, "OO&n", &object, native_to_shape, &shape, &item_size) ||
        !array_measure(&shape, item_size, &size) || !array_borrow(object, BY_BUFFER, loan))
        return false;
    if (loan->buffer.len != size) {
        array_return(loan);
        return errors_refuse("the data does not have the %lld bytes of its shape", (long long)size);
    }
    loan->layout.item_size = item_size;
    array_lay_out(&loan->layout, loan->buffer.buf, &shape, NULL);
    return true;
}

static bool borrow(PyObject *object, array_loan *loan) {
    return PyTuple_Check(object) ? borrow_dense(object, loan)
                                 : array_borrow(object, array_lender_of(object), loan);
}

/* As in NumPy's assignments, the source may have more dimensions if the first are of extent 1. */
static bool broadcast(kernel_view *from, const kernel_view *to) {
    kernel_status status = KERNEL_OK;
    while (!status && from->rank > to->rank && from->extent[0] == 1)
        status = kernel_view_pick(from, 0, 0);
    return (!status && !kernel_view_broadcast(from, to->rank, to->extent)) || errors_raise_last();
}

static kernel_type choose_word(Py_ssize_t item_size) {
    kernel_type word = KERNEL_U64;
    while ((size_t)item_size % kernel_type_size(word))
        word--;
    return word;
}

/* An element's words lie along one more dimension, if there is room for one. */
static void split_into_words(copy_request *request) {
    Py_ssize_t item_size = request->to.layout.item_size;
    kernel_type word = choose_word(item_size);
    int64_t size = (int64_t)kernel_type_size(word), count = item_size / size;
    bool extends = count > 1 && request->to.layout.view.rank < KERNEL_MAX_RANK;
    kernel_view *views[] = {&request->to.layout.view, &request->from.layout.view};
    for (int i = 0; i < COUNT_OF(views); i++) {
        views[i]->type = word;
        if (extends) {
            views[i]->extent[views[i]->rank] = count;
            views[i]->stride[views[i]->rank++] = size;
        }
    }
    request->piece_count = extends ? 1 : count;
}

static bool match(copy_request *request) {
    array_layout *to = &request->to.layout, *from = &request->from.layout;
    if (to->item_size != from->item_size || !to->item_size)
        return errors_refuse("a copy needs elements of one size, not of %zd and %zd bytes",
                             to->item_size, from->item_size);
    if (!broadcast(&from->view, &to->view))
        return false;
    split_into_words(request);
    return true;
}

bool copy_begin(PyObject *arguments, copy_request *request) {
    PyObject *to, *from;
    if (!PyArg_ParseTuple(arguments, "OO", &to, &from) || !borrow(to, &request->to))
        return false;
    bool borrowed = borrow(from, &request->from);
    if (borrowed && match(request))
        return true;
    if (borrowed)
        array_return(&request->from);
    array_return(&request->to);
    return false;
}

kernel_view copy_piece(const array_loan *loan, int64_t number) {
    kernel_view view = loan->layout.view;
    if (view.data)
        view.data = (char *)view.data + number * (int64_t)kernel_type_size(view.type);
    return view;
}

void copy_end(copy_request *request) {
    array_return(&request->from);
    array_return(&request->to);
}

bool copy_await(kernel_view view, bool writing) {
    static const double step_seconds = 0.02;
    for (bool ready = kernel_view_ready(view, writing, 0); output_catch_up();) {
        if (ready)
            return true;
        gil_leave leave = gil_release(false);
        ready = kernel_view_ready(view, writing, step_seconds);
        gil_take(leave);
    }
    return false;
}

static bool copy_views(kernel_view to, kernel_view from) {
    if (!copy_await(from, false) || !copy_await(to, true))
        return false;
    gil_leave leave = gil_release(true);
    kernel_status status = kernel_copy(to, from);
    gil_take(leave);
    return !status || errors_raise_last();
}

PyObject *copy_now(PyObject *module, PyObject *arguments) {
    (void)module;
    copy_request request;
    if (!copy_begin(arguments, &request))
        return NULL;
    bool copied = true;
    for (int64_t i = 0; copied && i < request.piece_count; i++)
        copied = copy_views(copy_piece(&request.to, i), copy_piece(&request.from, i));
    copy_end(&request);
    return copied ? Py_NewRef(Py_None) : NULL;
}
