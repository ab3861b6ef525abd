/* Borrows an object's memory, by the buffer protocol or by DLPack. */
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
static bool set_view(array_loan *loan, void *data, int rank, const int64_t *shape,
                     const int64_t *strides, int64_t scale) {
    if (rank < 0 || rank > KERNEL_MAX_RANK) {
        PyErr_Format(PyExc_BufferError, "it has %d dimensions, and the limit is %d", rank,
                     KERNEL_MAX_RANK);
        return false;
    }
    loan->rank = rank;
    loan->view.data = data;
    loan->view.rank = rank ? rank : 1;
    loan->view.extent[0] = 1;
    uint64_t dense = (uint64_t)loan->item_size;
    loan->view.stride[0] = (int64_t)dense;
    for (int d = rank; d-- > 0; dense *= (uint64_t)shape[d]) {
        loan->view.extent[d] = shape[d];
        loan->view.stride[d] = (int64_t)(strides ? (uint64_t)strides[d] * (uint64_t)scale : dense);
    }
    return true;
}

static bool borrow_buffer(PyObject *object, array_loan *loan) {
    Py_buffer *buffer = &loan->buffer;
    if (PyObject_GetBuffer(object, buffer, PyBUF_RECORDS_RO))
        return false;
    loan->format = buffer->format ? buffer->format : "B";
    loan->item_size = buffer->itemsize;
    if (!set_view(loan, buffer->buf, buffer->ndim, (const int64_t *)buffer->shape,
                  (const int64_t *)buffer->strides, 1)) {
        PyBuffer_Release(buffer);
        return false;
    }
    loan->view.read_only = buffer->readonly;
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
    const dlpack_tensor *tensor = open_capsule(loan->capsule, &read_only);
    if (!tensor)
        return false;
    if (tensor->device_type != DLPACK_CPU && tensor->device_type != DLPACK_CUDA_HOST &&
        tensor->device_type != DLPACK_ROCM_HOST) {
        PyErr_SetString(PyExc_BufferError, "its memory is on a device, not the CPU");
        return false;
    }
    loan->format = format_of(tensor);
    loan->item_size = tensor->bits / 8;
    char *data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    bool read = set_view(loan, data, tensor->rank, tensor->shape, tensor->strides, loan->item_size);
    loan->view.read_only = read_only;
    return read;
}

/* A capsule is left unconsumed, so that dropping it frees its tensor. */
bool array_borrow(PyObject *object, bool by_dlpack, array_loan *loan) {
    loan->capsule = NULL;
    if (!by_dlpack)
        return borrow_buffer(object, loan);
    loan->capsule = export_capsule(object);
    if (loan->capsule && !read_capsule(loan))
        Py_CLEAR(loan->capsule);
    return loan->capsule != NULL;
}

void array_return(array_loan *loan) {
    if (loan->capsule)
        Py_DECREF(loan->capsule);
    else
        PyBuffer_Release(&loan->buffer);
}

PyObject *array_describe(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *object;
    int by_dlpack;
    array_loan loan;
    if (!PyArg_ParseTuple(arguments, "Op", &object, &by_dlpack) ||
        !array_borrow(object, by_dlpack, &loan))
        return NULL;
    PyObject *description = Py_BuildValue("snN", loan.format, loan.item_size,
                                          native_from_integers(loan.view.extent, loan.rank));
    array_return(&loan);
    return description;
}

PyObject *array_has_buffer(PyObject *module, PyObject *object) {
    (void)module;
    return PyBool_FromLong(PyObject_CheckBuffer(object));
}
