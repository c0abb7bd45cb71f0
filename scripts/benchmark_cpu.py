#!/usr/bin/env python3
"""Prints how many times faster the cpu back end is than SciPy, SuiteSparse:GraphBLAS and MKL.

    scripts/benchmark_cpu.py [SCALE]

The matrices are the benchmark families at SCALE times their rows. SPGPU names the program.
It needs the packages scipy and python-graphblas. Intel MKL is timed if MKL_RT names its libmkl_rt.
Every product has sorted rows, except in the columns that say otherwise.
"""

import ctypes
import gc
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import graphblas
import numpy as np
import scipy.io
import scipy.sparse

SPGPU = os.environ.get("SPGPU", "build/spgpu")
FAMILIES = Path(__file__).with_name("families.txt")
RUNS = 9


def median_ms(run: Callable[[Any], object], prepare: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        gc.collect()  # GraphBLAS's results are freed no sooner
        operand = prepare()
        start = time.perf_counter()
        run(operand)
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def spgpu_ms(*arguments: str) -> float:
    options = ["--backend", "cpu", "--json", "--runs", str(RUNS), "--warmup", "1"]
    report = subprocess.check_output([SPGPU, "bench", *arguments, *options])
    return float(json.loads(report)["time_ms"])


def mkl_ms(a: Any, sorts: bool) -> float:
    """MKL's time to square a matrix, with the allocation of the result but not its release."""
    mkl = ctypes.CDLL(os.environ["MKL_RT"])
    zero_based, not_transposed = 0, 10
    held, square = ctypes.c_void_p(), ctypes.c_void_p()

    def call(name: str, *arguments: object) -> None:
        if status := getattr(mkl, f"mkl_sparse_{name}")(*arguments):
            sys.exit(f"mkl_sparse_{name} failed with status {status}")

    def multiply(_: object) -> None:
        call("spmm", not_transposed, held, held, ctypes.byref(square))
        if sorts:
            call("order", square)

    def release() -> None:
        if square:
            call("destroy", square)

    arrays = (array.ctypes for array in (a.indptr, a.indptr[1:], a.indices, a.data))
    call("d_create_csr", ctypes.byref(held), zero_based, *map(int, a.shape), *arrays)
    milliseconds = median_ms(multiply, release)
    release()
    call("destroy", held)
    return milliseconds


def unsorted_csr(entries: Any) -> Any:
    offsets = np.searchsorted(entries.row, np.arange(entries.shape[0] + 1))
    return scipy.sparse.csr_matrix((entries.data, entries.col, offsets), entries.shape, copy=True)


def block_ratio(a: Any, path: str, width: int) -> float:
    block = np.random.default_rng(1).random((a.shape[1], width))
    np.save(f"{path}.npy", block)
    return median_ms(lambda m: m @ block, lambda: a) / spgpu_ms("spmv", path, f"{path}.npy")


def ratios(folder: str, gen_arguments: list[str]) -> dict[str, float]:
    paths = {order: f"{folder}/{order}.mtx" for order in ("none", "rows", "all")}
    for order, path in paths.items():
        subprocess.check_call([SPGPU, "gen", *gen_arguments, "--shuffle", order, "-o", path])
    path = paths["none"]
    a = scipy.io.mmread(path).tocsr()
    grouped, shuffled = scipy.io.mmread(paths["rows"]), scipy.io.mmread(paths["all"])
    x = np.ones(a.shape[1])
    transposed = a.T.tocsr()
    scipy.sparse.save_npz(f"{folder}/t.npz", transposed, compressed=False)
    spgemm_ms = spgpu_ms("spgemm", path, path)
    held = graphblas.io.from_scipy_sparse(a)
    mkl_columns = {"MKL": True, "MKL's unsorted": False} if "MKL_RT" in os.environ else {}
    return {
        "spgemm": median_ms(lambda m: (m @ m).sort_indices(), lambda: a) / spgemm_ms,
        "spgemm, SciPy's unsorted": median_ms(lambda m: m @ m, lambda: a) / spgemm_ms,
        "spgemm, GraphBLAS": median_ms(lambda m: m.mxm(m).new().wait(), lambda: held) / spgemm_ms,
        **{f"spgemm, {name}": mkl_ms(a, sorts) / spgemm_ms for name, sorts in mkl_columns.items()},
        "spmv": median_ms(lambda m: m @ x, lambda: a) / spgpu_ms("spmv", path),
        **{f"{width} columns": block_ratio(a, path, width) for width in (8, 32, 128)},
        "A + Aᵀ": median_ms(lambda m: m + transposed, lambda: a)
        / spgpu_ms("add", path, f"{folder}/t.npz"),
        "transpose": median_ms(lambda m: m.tocsc(), lambda: a) / spgpu_ms("transpose", path),
        "sort within rows": median_ms(lambda m: m.sort_indices(), lambda: unsorted_csr(grouped))
        / spgpu_ms("sort", paths["rows"]),
        "sort from any order": median_ms(lambda m: m.tocsr(), lambda: shuffled)
        / spgpu_ms("sort", paths["all"]),
    }


def main() -> None:
    scale = float(sys.argv[1]) if len(sys.argv) > 1 else 1.0
    table = {}
    with tempfile.TemporaryDirectory() as folder:
        for line in FAMILIES.read_text().splitlines():
            name, kind, rows, *more = line.split()
            if not more:  # the large power law's square would not fit
                table[name] = ratios(folder, [kind, "--rows", str(int(rows) * scale)])
    columns = list(next(iter(table.values())))
    table["geometric mean"] = {
        column: statistics.geometric_mean(row[column] for row in table.values())
        for column in columns
    }
    print("| family |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name, row in table.items():
        print(f"| {name} |", " | ".join(f"{row[column]:.1f}" for column in columns), "|")


if __name__ == "__main__":
    main()
