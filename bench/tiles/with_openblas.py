"""The matrix products, through a NumPy that has OpenBLAS, as its wheels do."""

from functools import partial

import numpy as np
from problems import Array, Run, empty


def matmul(a: Array, b: Array) -> Run:
    blas = np.show_config("dicts")["Build Dependencies"]["blas"]["name"]
    if "openblas" not in blas:
        raise SystemExit(f"this NumPy has {blas}, not OpenBLAS; install NumPy with pip")
    return partial(np.matmul, a, b, out=empty(*a.shape[:-1], b.shape[-1]))


batched_matmul = matmul
