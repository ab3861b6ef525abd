/* Borrows an object's memory, by the buffer protocol or by DLPack, or an Array's view. */
#include "native.h"

/* DLPack's layout, as of its version 1. */
typedef struct dlpack_tensor {
    void *data;
    int32_t device_type, device_number;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in elements; no strides means C order */
    uint64_t byte_offset;
} dlpack_tensor;

typedef struct dlpack_versioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct dlpack_versioned *);
    uint64_t flags;
    dlpack_tensor tensor;
} dlpack_versioned;

enum { DLPACK_READ_ONLY = 1, DLPACK_COPIED = 2 };
enum { DLPACK_CPU = 1, DLPACK_CUDA_HOST = 3, DLPACK_ROCM_HOST = 11 };
enum {
    DLPACK_INT,
    DLPACK_UINT,
    DLPACK_FLOAT,
    DLPACK_HANDLE,
    DLPACK_BFLOAT,
    DLPACK_COMPLEX,
    DLPACK_BOOL
};

_Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t), "both protocols' shapes are read alike");

/* `strides` count `scale` bytes, and are NULL for C order. */
static void lay_out(array_layout *layout, void *data, int rank, const int64_t *shape,
                    const int64_t *strides, int64_t scale) {
    kernel_view *view = &layout->view;
    layout->rank = rank;
    view->data = data;
    view->type = KERNEL_U8;
    view->rank = rank ? rank : 1;
    view->extent[0] = 1;
    uint64_t dense = (uint64_t)layout->item_size;
    view->stride[0] = (int64_t)dense;
    for (int d = rank; d-- > 0; dense *= (uint64_t)shape[d]) {
        view->extent[d] = shape[d];
        view->stride[d] = (int64_t)(strides ? (uint64_t)strides[d] * (uint64_t)scale : dense);
    }
}

void array_lay_out(array_layout *layout, void *data, const native_shape *shape,
                   const int64_t *strides) {
    lay_out(layout, data, shape->rank, shape->extent, strides, 1);
}

bool array_measure(const native_shape *shape, Py_ssize_t item_size, int64_t *size) {
    bool empty = false;
    *size = item_size;
    for (int d = 0; d < shape->rank; d++) {
        int64_t extent = shape->extent[d];
        if (extent < 0)
            return errors_refuse("an extent must be 0 or more, not %lld", (long long)extent);
        empty |= !extent;
        if (extent && __builtin_mul_overflow(*size, extent, size))
            return errors_refuse("an array of that shape would have 2^63 bytes or more");
    }
    *size = empty ? 0 : *size;
    return true;
}

static bool set_view(array_loan *loan, void *data, int rank, const int64_t *shape,
                     const int64_t *strides, int64_t scale) {
    if (rank < 0 || rank > KERNEL_MAX_RANK) {
        PyErr_Format(PyExc_BufferError, "it has %d dimensions, and the limit is %d", rank,
                     KERNEL_MAX_RANK);
        return false;
    }
    lay_out(&loan->layout, data, rank, shape, strides, scale);
    return true;
}

static bool borrow_buffer(PyObject *object, array_loan *loan) {
    Py_buffer *buffer = &loan->buffer;
    if (PyObject_GetBuffer(object, buffer, PyBUF_RECORDS_RO))
        return false;
    loan->layout.format = buffer->format ? buffer->format : "B";
    loan->layout.item_size = buffer->itemsize;
    if (!set_view(loan, buffer->buf, buffer->ndim, (const int64_t *)buffer->shape,
                  (const int64_t *)buffer->strides, 1)) {
        PyBuffer_Release(buffer);
        return false;
    }
    loan->layout.view.read_only = buffer->readonly;
    return true;
}

static const char *format_of(const dlpack_tensor *tensor) {
    static const struct {
        uint8_t code, bits;
        char format[3];
    } formats[] = {
        {DLPACK_FLOAT, 32, "f"},     {DLPACK_FLOAT, 64, "d"},  {DLPACK_FLOAT, 16, "e"},
        {DLPACK_INT, 8, "b"},        {DLPACK_INT, 16, "h"},    {DLPACK_INT, 32, "i"},
        {DLPACK_INT, 64, "q"},       {DLPACK_UINT, 8, "B"},    {DLPACK_UINT, 16, "H"},
        {DLPACK_UINT, 32, "I"},      {DLPACK_UINT, 64, "Q"},   {DLPACK_COMPLEX, 64, "Zf"},
        {DLPACK_COMPLEX, 128, "Zd"}, {DLPACK_BFLOAT, 16, "E"}, {DLPACK_BOOL, 8, "?"},
    };
    for (int i = 0; tensor->lanes == 1 && i < COUNT_OF(formats); i++)
        if (formats[i].code == tensor->code && formats[i].bits == tensor->bits)
            return formats[i].format;
    return "";
}

/* Only the versioned form can lend read-only memory, but older exporters do not know of it. */
static PyObject *export_capsule(PyObject *object) {
    PyObject *method = PyObject_GetAttrString(object, "__dlpack__");
    PyObject *nothing = method ? PyTuple_New(0) : NULL;
    PyObject *keywords = nothing ? Py_BuildValue("{s(ii)}", "max_version", 1, 0) : NULL;
    PyObject *capsule = keywords ? PyObject_Call(method, nothing, keywords) : NULL;
    if (keywords && !capsule && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        capsule = PyObject_CallNoArgs(method);
    }
    Py_XDECREF(keywords);
    Py_XDECREF(nothing);
    Py_XDECREF(method);
    return capsule;
}

static const dlpack_tensor *open_capsule(PyObject *capsule, bool *read_only) {
    if (!PyCapsule_IsValid(capsule, "dltensor_versioned"))
        return PyCapsule_GetPointer(capsule, "dltensor");
    const dlpack_versioned *versioned = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (versioned->major != 1) {
        PyErr_Format(PyExc_BufferError, "it gave DLPack %u, not version 1", versioned->major);
        return NULL;
    }
    /* Writes to a copy would be lost. */
    *read_only = versioned->flags & (DLPACK_READ_ONLY | DLPACK_COPIED);
    return &versioned->tensor;
}

static bool read_capsule(array_loan *loan) {
    bool read_only = false;
    const dlpack_tensor *tensor = open_capsule(loan->keeper, &read_only);
    if (!tensor)
        return false;
    if (tensor->device_type != DLPACK_CPU && tensor->device_type != DLPACK_CUDA_HOST &&
        tensor->device_type != DLPACK_ROCM_HOST) {
        PyErr_SetString(PyExc_BufferError, "its memory is on a device, not the CPU");
        return false;
    }
    loan->layout.format = format_of(tensor);
    loan->layout.item_size = tensor->bits / 8;
    char *data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    bool read =
        set_view(loan, data, tensor->rank, tensor->shape, tensor->strides, loan->layout.item_size);
    loan->layout.view.read_only = read_only;
    return read;
}

/* A capsule is left unconsumed, so that dropping it frees its tensor. */
static bool borrow_capsule(PyObject *object, array_loan *loan) {
    loan->keeper = export_capsule(object);
    if (loan->keeper && !read_capsule(loan))
        Py_CLEAR(loan->keeper);
    return loan->keeper != NULL;
}

array_lender array_lender_of(PyObject *object) {
    if (PyObject_TypeCheck(object, native.array_type))
        return BY_RESIDENCE;
    return PyObject_CheckBuffer(object) ? BY_BUFFER : BY_DLPACK;
}

bool array_borrow(PyObject *object, array_lender lender, array_loan *loan) {
    loan->keeper = NULL;
    switch (lender) {
    case BY_BUFFER: return borrow_buffer(object, loan);
    case BY_DLPACK: return borrow_capsule(object, loan);
    default: return resident_lend(object, loan);
    }
}

/* Giving an array back may run Python code, which must not find an exception set. */
void array_return(array_loan *loan) {
    PyObject *exception = PyErr_Occurred() ? errors_take() : NULL;
    if (loan->keeper)
        Py_DECREF(loan->keeper);
    else
        PyBuffer_Release(&loan->buffer);
    if (exception)
        errors_restore(exception);
}

PyObject *array_describe(PyObject *module, PyObject *object) {
    (void)module;
    array_loan loan;
    if (!array_borrow(object, array_lender_of(object), &loan))
        return NULL;
    const array_layout *layout = &loan.layout;
    PyObject *description = Py_BuildValue("snN", layout->format, layout->item_size,
                                          native_from_integers(layout->view.extent, layout->rank));
    array_return(&loan);
    return description;
}

PyObject *array_has_buffer(PyObject *module, PyObject *object) {
    (void)module;
    return PyBool_FromLong(PyObject_CheckBuffer(object));
}
