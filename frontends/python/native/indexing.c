/* NumPy's basic indexing: integers, slices, None and an ellipsis. */
#include "native.h"

/* How many of a key's items are of each sort. */
typedef struct census {
    Py_ssize_t integers, slices, new_axes, ellipses;
} census;

/* Arrays have __index__ too, and refuse it unless they have no dimensions. A bool is a mask. */
static bool is_integer(PyObject *item) {
    PyObject *integer = PyIndex_Check(item) && !PyBool_Check(item) ? PyNumber_Index(item) : NULL;
    if (!integer && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_TypeError))
        PyErr_Clear();
    Py_XDECREF(integer);
    return integer != NULL;
}

static bool take_census(PyObject *key, census *found) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(key); i++) {
        PyObject *item = PyTuple_GetItem(key, i);
        if (item == Py_None)
            found->new_axes++;
        else if (item == Py_Ellipsis)
            found->ellipses++;
        else if (PySlice_Check(item))
            found->slices++;
        else if (is_integer(item))
            found->integers++;
        else
            return false;
    }
    return !PyErr_Occurred();
}

static bool check_census(census found, int rank) {
    if (found.ellipses > 1)
        return errors_refuse_index("an index may have only one ellipsis");
    if (found.integers + found.slices > rank)
        return errors_refuse_index("%zd indices are too many for an array of %d dimensions",
                                   found.integers + found.slices, rank);
    if (rank - found.integers + found.new_axes > KERNEL_MAX_RANK)
        return errors_refuse_index("an Array has at most %d dimensions", KERNEL_MAX_RANK);
    return true;
}

static bool slice(kernel_view *view, int dimension, PyObject *item) {
    Py_ssize_t start, stop, step;
    if (PySlice_Unpack(item, &start, &stop, &step))
        return false;
    Py_ssize_t length = PySlice_AdjustIndices(view->extent[dimension], &start, &stop, step);
    if (length < 2) { /* the step may be vast, and an empty slice may start outside */
        start = length ? start : 0;
        stop = start + length;
        step = 1;
    }
    return !kernel_view_slice(view, dimension, start, stop, step) || errors_raise_last();
}

/* `axis` is the dimension's number before any was dropped. */
static bool pick(array_layout *layout, int dimension, int axis, PyObject *item) {
    Py_ssize_t index = PyNumber_AsSsize_t(item, NULL), extent = layout->view.extent[dimension];
    if (index == -1 && PyErr_Occurred())
        return false;
    if (index < -extent || index >= extent)
        return errors_refuse_index("index %S is outside axis %d, whose extent is %zd", item, axis,
                                   extent);
    layout->rank--;
    return !kernel_view_pick(&layout->view, dimension, index < 0 ? index + extent : index) ||
           errors_raise_last();
}

static void add_axis(array_layout *layout, int at) {
    kernel_view *view = &layout->view;
    for (int d = layout->rank; d > at; d--) {
        view->extent[d] = view->extent[d - 1];
        view->stride[d] = view->stride[d - 1];
    }
    view->extent[at] = 1;
    view->stride[at] = 0;
    view->rank = ++layout->rank;
}

bool indexing_apply(PyObject *key, array_layout *layout) {
    census found = {0};
    if (!take_census(key, &found) || !check_census(found, layout->rank))
        return false;
    int skipped = layout->rank - (int)(found.integers + found.slices);
    int kept = 0, dropped = 0, added = 0, new_axes[KERNEL_MAX_RANK];
    for (Py_ssize_t i = 0; i < PyTuple_Size(key); i++) {
        PyObject *item = PyTuple_GetItem(key, i);
        if (item == Py_None) {
            new_axes[added] = kept + added;
            added++;
        } else if (item == Py_Ellipsis) {
            kept += skipped;
        } else if (PySlice_Check(item) ? !slice(&layout->view, kept++, item)
                                       : !pick(layout, kept, kept + dropped++, item)) {
            return false;
        }
    }
    /* New axes come last, when the picks have made room. */
    for (int i = 0; i < added; i++)
        add_axis(layout, new_axes[i]);
    return true;
}
