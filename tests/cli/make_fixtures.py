"""Rewrites the .npy files in data/ with NumPy. The tests read the files, and do not run this."""

import os

import numpy as np

os.chdir(os.path.join(os.path.dirname(os.path.abspath(__file__)), "data"))

a = np.array([1, 2, 3, 4], "f4")
np.save("a", a)
np.save("b", 10 * a)
np.save("empty", a[:0])
np.savez("archive", a=a)
for major in 2, 3:
    with open(f"version{major}.npy", "wb") as file:
        np.lib.format.write_array(file, a, version=(major, 0))

np.save("b1", np.array([True, False]))
for code in "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split():
    values = [-1.5, 0.25] if code[0] == "f" else [np.iinfo(code).min + 1, np.iinfo(code).max - 1]
    np.save(code, np.array(values, "<" + code))
    if code[1] != "1":
        np.save(code + "_big", np.array(values, ">" + code))
np.save("V2", np.array([0xBFC0, 0x3E80], "<u2").view("V2"))  # -1.5 and 0.25 as bfloat16

cube = np.fromfunction(lambda i, j, k: 100 * i + 10 * j + k, (2, 2, 3))
np.save("cube", cube.astype("<i4"))
np.save("cube_fortran_big", np.asfortranarray(cube.astype(">i4")))

np.save("scalar_i2_big", np.array(-300, ">i2"))
np.save("scalar_f2", np.float16(-2.5))
np.save("scalar_f8", 0.125)

np.save("object", np.array([None, 1]))
np.save("structured", np.zeros(2, [("x", "f4"), ("y", "f4")]))
np.save("complex", a.astype("c8"))
np.save("strings", np.array(["a", "b"]))
np.save("rank7", np.zeros((1,) * 7, "f4"))
