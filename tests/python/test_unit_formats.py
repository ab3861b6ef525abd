"""Record formats are laid out as their exporters lay them out."""

import ctypes

import numpy as np
import pytest

from kernelcast import _errors, _formats


def layout(record):
    return [
        (f["name"], f["offset"], f["extent"], layout(f) if "fields" in f else f.get("type"))
        for f in record["fields"]
    ]


def parse(exporter):
    view = memoryview(exporter)
    return _formats.of_array(object(), view.format, view.itemsize, "a")


@pytest.mark.parametrize("align", [False, True])
def test_a_format_agrees_with_its_dtype(align):
    fields = [
        ("flag", "?"),
        ("position", "f4", (2, 3)),
        ("z", "c16"),
        ("inner", [("a", "i2"), ("b", "u2")]),
        ("id", "i8"),
    ]
    dtype = np.dtype(fields, align=align)
    offsets = [dtype.fields[name][1] for name in dtype.names]
    assert layout(parse(np.zeros(2, dtype))) == [
        ("flag", offsets[0], (), "bool"),
        ("position", offsets[1], (2, 3), "f32"),
        ("z", offsets[2], (), "f64"),
        ("inner", offsets[3], (), [("a", 0, (), "i16"), ("b", 2, (), "u16")]),
        ("id", offsets[4], (), "i64"),
    ]
    assert layout(_formats.of_dtype(dtype)) == layout(parse(np.zeros(2, dtype)))


def test_a_ctypes_structure_keeps_its_padding():
    class Point(ctypes.Structure):
        _fields_ = (("tag", ctypes.c_uint8), ("x", ctypes.c_double * 2), ("n", ctypes.c_int16))

    assert layout(parse((Point * 3)())) == [
        ("tag", 0, (), "u8"),
        ("x", Point.x.offset, (2,), "f64"),
        ("n", Point.n.offset, (), "i16"),
    ]


def test_fields_that_kernels_cannot_use_have_no_type():
    record = parse(np.zeros(2, [("swapped", ">f4"), ("text", "S4"), ("x", "<f4")]))
    assert [(name, offset, kind) for name, offset, _, kind in layout(record)] == [
        ("swapped", 0, None),
        ("text", 4, None),
        ("x", 8, "f32"),
    ]


@pytest.mark.parametrize(("text", "size"), [("T{f:x:", 4), ("T{f:x:}", 12), ("B", 5), ("", 4)])
def test_a_format_that_does_not_add_up_is_refused(text, size):
    with pytest.raises(_errors.RefusalError, match="do not support"):
        _formats.of_array(object(), text, size, "a")
