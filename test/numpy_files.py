"""Holds spgpu to the files that SciPy and NumPy write and read: numpy_files.py CHECK"""

import io
import itertools
import os
import resource
import struct
import subprocess
import sys
import zipfile

import numpy as np
import scipy.sparse as sp

TYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16".split()
rng = np.random.default_rng(1)


def spgpu(*arguments, stdin=None):
    command = ["spgpu", *map(str, arguments)]
    return subprocess.run(command, check=True, input=stdin, stdout=subprocess.PIPE).stdout


def sparse(*arguments):
    return sp.load_npz(io.BytesIO(spgpu(*arguments, "--to", "npz")))


def dense(*arguments):
    return np.load(io.BytesIO(spgpu(*arguments, "--to", "npy")))


def random_dense(shape, dtype, density=0.3):
    dtype = np.dtype(dtype)
    values = rng.integers(0 if dtype.kind in "bu" else -100, 100, shape)
    if dtype.kind in "fc":
        values = values / 7 + (1j * rng.random(shape) if dtype.kind == "c" else 0)
    return (values * (rng.random(shape) < density)).astype(dtype)


def assert_same(got, expected):
    """The same places and values, stored zeros included."""
    got, expected = got.tocsr(), expected.tocsr()
    expected.sum_duplicates()
    assert got.shape == expected.shape
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(got, part), getattr(expected, part))


def check_dense_products():
    """Dense operands are padded with zeros, unless there is no memory to spare for that."""
    for shape, letter in itertools.product([(53, 5, 41), (30, 600, 19)], "sd"):
        dtype = {"s": "f4", "d": "f8"}[letter]
        a, b = (random_dense(size, dtype, 0.7) for size in (shape[:2], shape[1:]))
        a[1], b[:, 2] = 0, 0  # no terms
        a[3, 0], b[1, 4], b[2, 5] = np.inf, -np.inf, np.nan  # which padding must not spread
        a[6:8], b[:4, 7] = 0, [1, -1, -np.finfo(dtype).tiny, 0]
        a[6, :2], a[7, 2] = 1, np.finfo(dtype).tiny  # sums of 0 and of -0
        np.save("a.npy", a)
        np.save("b.npy", np.asfortranarray(b))
        sp.save_npz("d.npz", sp.csr_matrix(random_dense((shape[0], shape[2]), dtype)))
        product = ["spgemm", "a.npy", "b.npy", "--backend", "cpu", "--type", letter]
        for options in ("", "--top 3 --no-diagonal", "--lower", "--upper --min -1 --add d.npz"):
            command = [*product, *options.split()]
            assert spgpu(*command) == spgpu(*command, "--memory", 100)
        got = sparse(*product)
        places = (a != 0).astype(int) @ (b != 0).astype(int) > 0
        assert got.nnz == places.sum()
        assert np.signbit(got[7].data[got[7].indices == 7]).tolist() == [True]
        expected = (sp.csr_matrix(a) @ sp.csr_matrix(b)).toarray()
        np.testing.assert_allclose(got.toarray(), expected, atol=0.01)


def check_layouts():
    layouts = ["csr", "csc", "coo", "bsr", "dia"]
    for number, (layout, dtype) in enumerate(itertools.product(layouts, TYPES)):
        kind = getattr(sp, f"{layout}_{'array' if number % 3 else 'matrix'}")
        options = {"blocksize": (2, 3)} if layout == "bsr" else {}
        matrix = kind(random_dense((12, 9), dtype), **options)
        sp.save_npz("a.npz", matrix, compressed=number % 2)
        assert_same(sparse("convert", "a.npz"), matrix)
        if layout in ("bsr", "dia"):
            matrix.data = np.asfortranarray(matrix.data)
            sp.save_npz("a.npz", matrix)
            assert_same(sparse("transpose", "a.npz"), matrix.T)
    for layout, shape in itertools.product(layouts, [(0, 0), (0, 3), (4, 0), (4, 3)]):
        sp.save_npz("a.npz", sp.coo_matrix(shape).asformat(layout))
        assert_same(sparse("sort", "a.npz"), sp.coo_matrix(shape))


def check_disorder():
    count = 300_000
    offsets = np.sort(np.r_[0, rng.integers(0, count, 999), count])
    members = {"data": rng.integers(-9, 9, count), "indices": rng.integers(0, 1000, count)}
    members.update(indptr=offsets, shape=[1000, 1000])
    for layout, index in itertools.product(["csr", "csc"], ["i4", "i8", ">i4", "u2"]):
        members["indices"] = members["indices"].astype(index)
        np.savez("a.npz", format=layout, **members)
        expected = getattr(sp, f"{layout}_matrix")(
            (members["data"], members["indices"].astype("i4"), offsets), copy=True
        )
        assert sparse("sort", "a.npz").nnz == count
        assert_same(sparse("convert", "a.npz"), expected)
    for coordinates in (np.array([[2, 0], [1, 3]]), np.array([[2, 1], [0, 3]]).T):
        np.savez("a.npz", format="coo", data=[5, 7], coords=coordinates, shape=[3, 4])
        assert_same(sparse("convert", "a.npz"), sp.coo_matrix(([5, 7], ([2, 0], [1, 3]))))
    np.savez("a.npz", format="coo", data=[5, 7], coords=[[2, 0]], shape=[4])
    np.testing.assert_array_equal(dense("convert", "a.npz"), [7, 0, 5, 0])
    np.savez("a.npz", format="csr", data=[5, 7], indices=[2, 0], indptr=[0, 2], shape=[4])
    np.testing.assert_array_equal(dense("convert", "a.npz"), [7, 0, 5, 0])


def check_arrays():
    for number, dtype in enumerate([*TYPES, "f2", ">f8", ">c8", ">i2", ">f2"]):
        for array in (random_dense(7, dtype), random_dense((70, 45), dtype)):
            stored = np.asfortranarray(array) if number % 2 else array
            np.save("a.npy", stored)
            np.savez_compressed("a.npz", stored)
            np.testing.assert_array_equal(dense("convert", "a.npy"), array)
            np.testing.assert_array_equal(dense("transpose", "a.npz"), np.atleast_2d(array.T))
            columns = array.reshape(len(array), -1).astype("c16")
            assert_same(sparse("sort", "a.npy"), sp.csr_matrix(columns))
    halves = np.arange(1 << 16, dtype="u2").view("f2")
    for version in ((1, 0), (2, 0), (3, 0)):
        with open("a.npy", "wb") as file:
            np.lib.format.write_array(file, halves, version)
        np.testing.assert_array_equal(dense("convert", "a.npy"), halves)


def check_bits():
    reals = np.array([np.nan, -0.0, 0.0, np.inf, 5e-324, 0.1])
    integers = np.array([2**63 - 1, -(2**63), 2**53 + 1, 0, -1, 7])
    for values in (reals, integers, reals.astype("f4"), np.repeat(reals, 2).view("c16")):
        sp.save_npz("a.npz", sp.csr_matrix((values, np.arange(6), [0, 6])))
        np.save("a.npy", values)
        widened = values.astype("f8") if values.dtype == "f4" else values
        assert sparse("sort", "a.npz").data.tobytes() == values.tobytes()
        assert dense("sort", "a.npy").tobytes() == values.tobytes()
        for source in ("a.npz", "a.npy"):
            spgpu("convert", source, "-o", "a.mtx")
            assert dense("convert", "a.mtx").tobytes() == widened.tobytes()
    sp.save_npz("a.npz", sp.csr_matrix(([True, False], [0, 1], [0, 2])))
    assert list(sparse("convert", "a.npz").data) == [1, 0]
    for layout in ("csr", "coo", "dia"):
        sp.save_npz("a.npz", sp.coo_matrix([[True, False], [True, True]]).asformat(layout))
        assert b"pattern" in spgpu("convert", "a.npz")
    np.save("a.npy", np.array([2**64 - 1], "u8"))
    assert dense("convert", "a.npy", "--type", "d")[0] == 2.0**64


def check_vast():
    places = ([3, 2**40, 2**40], [2**35, 1, 2**41])
    sp.save_npz("a.npz", sp.coo_matrix(([1.5, 2, 3], places), shape=(2**42, 2**42)))
    for command, (rows, columns) in {
        "sort": places,
        "transpose": ([1, 2**35, 2**41], [2**40, 3, 2**40]),
    }.items():
        got = sparse(command, "a.npz")
        assert got.format == "coo" and list(got.row) == rows and list(got.col) == columns
    wide = sp.csr_matrix(([1.5, 2], [2**33, 5], [0, 0, 1, 2]), shape=(3, 2**34))
    sp.save_npz("a.npz", wide)
    assert_same(sparse("convert", "a.npz"), wide)
    assert_same(sparse("spgemm", "a.npz", "a.npz", "--op-b", "t"), sp.diags([0, 2.25, 4]))


def check_commands():
    a = sp.random(
        3000, 3000, 0.005, "csr", random_state=1, data_rvs=lambda n: rng.integers(1, 9, n)
    )
    x = rng.integers(1, 9, 3000)
    sp.save_npz("a.npz", a)
    np.save("x.npy", x)
    square = sparse("spgemm", "a.npz", "a.npz")
    assert square.format == "csr" and square.has_canonical_format
    assert_same(square, a @ a)
    with np.load(io.BytesIO(spgpu("sort", "a.npz", "--to", "npz"))) as members:
        assert members["indices"].dtype == members["indptr"].dtype == "i4"
    np.testing.assert_array_equal(dense("spgemm", "a.npz", "a.npz"), (a @ a).toarray())
    assert_same(sparse("spgemm", "a.npz", "a.npz", "--mask", "a.npz"), (a @ a).multiply(a != 0))
    np.testing.assert_array_equal(dense("spmv", "a.npz", "x.npy"), a @ x)
    assert_same(sparse("spmv", "a.npz", "x.npy"), sp.csr_matrix((a @ x)[:, None]))
    for letter, dtype in zip("sdcz", ["f4", "f8", "c8", "c16"], strict=True):
        assert sparse("spgemm", "a.npz", "a.npz", "--type", letter).dtype == dtype
        assert dense("spmv", "a.npz", "--type", letter).dtype == dtype
    by_column = sparse("sort", "a.npz", "--by", "col", "--permutation", "p.npy")
    assert by_column.format == "csc"
    np.testing.assert_array_equal(by_column.data, a.data[np.load("p.npy") - 1])
    np.testing.assert_array_equal(dense("sort", "a.npz", "--by", "col"), a.toarray())
    mesh = ["gen", "mesh", "--rows", 100, "--lower"]
    assert_same(sparse(*mesh, "--shuffle", "all"), sparse(*mesh))
    np.testing.assert_array_equal(dense(*mesh, "--shuffle", "all"), sparse(*mesh).toarray())
    spgpu(*mesh, "-o", "l.npz")
    np.testing.assert_allclose(sp.load_npz("l.npz") @ dense("trsv", "l.npz"), 1)


def check_symmetric():
    for banner, body, expected in [
        ("coordinate pattern symmetric", "2 2 2\n1 1\n2 1", [[1, 1], [1, 0]]),
        ("coordinate integer skew-symmetric", "2 2 2\n2 1 3\n2 1 4", [[0, -7], [7, 0]]),
        ("array complex hermitian", "2 2\n1 0\n2 3\n4 0", [[1, 2 - 3j], [2 + 3j, 4]]),
    ]:
        with open("a.mtx", "w") as file:
            print(f"%%MatrixMarket matrix {banner}\n{body}", file=file)
        for command in ("sort", "convert", "transpose"):
            wanted = np.transpose(expected) if command == "transpose" else expected
            np.testing.assert_array_equal(sparse(command, "a.mtx").toarray(), wanted)
            np.testing.assert_array_equal(dense(command, "a.mtx"), wanted)
    with open("a.mtx", "w") as file:
        print("%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n2 2 5\n2 1 6", file=file)
    assert list(sparse("sort", "a.mtx", "--permutation", "p.npy").data) == [6, 6, 5]
    assert list(np.load("p.npy")) == [2, 2, 1]


def check_convert():
    for dtype in ("i8", "f8", "c16"):
        a = random_dense((40, 30), dtype)
        a[3], a[:, 5] = 0, 0
        sp.save_npz("a.npz", sp.csr_matrix(a))
        for (lines, axis), norm in itertools.product([("rows", 1), ("cols", 0)], [1, 2]):
            lengths = np.linalg.norm(a, norm, axis, keepdims=True)
            got = dense("convert", "a.npz", "--normalize", lines, "--norm", norm)
            np.testing.assert_allclose(got, a / np.where(lengths, lengths, 1), rtol=1e-14)
        np.testing.assert_array_equal(dense("convert", "a.npz", "--ones"), a != 0)
        np.testing.assert_array_equal(dense("convert", "a.npz", "--lower"), np.tril(a))
        large = dense("convert", "a.npz", "--min", 5, "--abs")
        np.testing.assert_array_equal(large, np.where(abs(a) >= 5, a, 0))


def refused(contents, words):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20,) * 2)

    # A sanitizer's shadow memory passes any cap.
    can_cap = not subprocess.run(
        ["spgpu", "--version"], capture_output=True, preexec_fn=cap_memory
    ).returncode
    with open("bad", "wb") as file:
        file.write(contents)
    for path in ("bad", "-"):
        done = subprocess.run(
            ["spgpu", "convert", path, "--threads", "2"],
            input=contents,
            capture_output=True,
            preexec_fn=cap_memory if can_cap else None,
        )
        message = done.stderr.decode()
        assert done.returncode == 3 and words in message and not done.stdout, (words, message)


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def npy(dictionary, body=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(dictionary)) + dictionary.encode() + body


def check_refusals():
    good = {"format": "csr", "shape": [2, 3], "data": [1.5, 2.5, 3.5]}
    good.update(indices=np.array([0, 2, 1], "i4"), indptr=[0, 2, 3])
    bsr = {"format": "bsr", "data": np.ones((3, 1, 2))}
    for change, words in [
        ({"indptr": [0, 4, 3]}, "do not rise from 0 to 3"),
        ({"indptr": [1, 2, 3]}, "do not rise"),
        ({"indptr": [0, 2, 2]}, "do not rise"),
        ({"indptr": [0, 3]}, "indptr.npy has 2 elements"),
        ({"shape": [2**40, 3]}, "indptr.npy has 3 elements"),
        ({"shape": [2, -3]}, "negative"),
        ({"shape": [2, 3, 4]}, "3 dimensions"),
        ({"indices": np.array([0, 3, 1], "i4")}, "element 1 is 3, which is outside the 3 columns"),
        ({"indices": np.array([0, -1, 1], "i4")}, "element 1 is -1"),
        ({"indices": [0, 2**32, 1]}, "element 1 is 4294967296"),
        ({"indices": [0, 1]}, "indices.npy has 2 elements"),
        ({"indices": [0.0, 2, 1]}, "does not hold integers"),
        ({"data": np.array([1, 2, None])}, "pickled"),
        ({"data": ["a", "b", "c"]}, "holds text"),
        ({"data": np.array([1, 2, 2**63], "u8")}, "too large for a 64-bit integer"),
        ({"format": "lil"}, "the layout 'lil'"),
        ({"format": "coo"}, "lacks row.npy"),
        ({"format": "coo", "row": [0, 1, 2], "col": [0, 0, 0]}, "outside the 2 rows"),
        ({"format": "dia", "data": np.ones((2, 3)), "offsets": [0]}, "offsets.npy has 1"),
        (bsr, "do not tile"),
        ({**bsr, "shape": [2, 4]}, "outside the 2 columns"),
    ]:
        refused(saved(np.savez, **{**good, **change}), words)
    whole = saved(np.savez, **good)
    refused(whole.replace(struct.pack("<d", 2.5), struct.pack("<d", 2.25)), "checksum is wrong")
    refused(whole.replace(good["indices"].tobytes(), b"\xff" * 12), "checksum is wrong")
    refused(whole[:-30], "ends early")
    packed = bytearray(saved(np.savez_compressed, rng.random(1000)))
    packed[4000] ^= 1
    refused(bytes(packed), "damaged")
    refused(saved(np.savez, a=[1], b=[2]), "2 arrays: a.npy, b.npy")
    refused(saved(np.save, sp.eye(2)), "scipy.sparse.save_npz")
    refused(saved(np.save, np.ones((2, 2, 2))), "3 dimensions")
    refused(saved(np.save, np.ones(2, "g")), "up to double precision")
    refused(saved(np.save, np.ones(2, "i4,f8")), "named fields")
    refused(saved(np.save, np.ones(9))[:-1], "promises 72 bytes, but 71 follow")
    promise = "{'descr': '<f8', 'fortran_order': False, 'shape': (%d, 1000)}"
    refused(npy(promise % 10**9, b"12345678"), "promises 8000000000000 bytes")
    refused(npy(promise % 2**62), "over 2^63 bytes")
    refused(npy("{'descr': __import__('os')}"), "malformed")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.npy", npy(promise % 10**9))
        archive.filelist[0].file_size += 8 * 10**12
    refused(file.getvalue(), "more than the file can hold")


def check_seeds():
    """Writes the fuzzer's first inputs: whole files, and their arrays as test/fuzz.h lists them."""
    letters = {"indptr": "p", "coords": "x"}
    for layout, dtype in zip(["csr", "csc", "coo", "bsr", "dia"], TYPES[::3], strict=True):
        matrix = sp.coo_matrix(random_dense((4, 6), dtype)).asformat(layout)
        sp.save_npz(layout, matrix, compressed=layout != "csr")
        np.save(layout, matrix.toarray())
        with np.load(f"{layout}.npz") as members, open(f"{layout}.arrays", "wb") as file:
            for name, array in members.items():
                file.write(letters.get(name, name[0]).encode() + saved(np.save, array))


def check_large():
    """Past 4 GiB and 2^31 entries. It takes about 20 GB of disk, and 12 GB of memory."""
    side = 46400
    np.savez(
        "a.npz",
        format="csr",
        shape=[side, side],
        data=np.ones(side * side, bool),
        indices=np.tile(np.arange(side, dtype="u2"), side),
        indptr=np.arange(side + 1) * side,
    )
    counted = subprocess.run("spgpu sort a.npz | tail -n 1", shell=True, capture_output=True)
    assert counted.stdout.split() == [str(side).encode()] * 2
    os.remove("a.npz")
    np.save("x.npy", np.arange(side, dtype="f4") % 251 + 1)
    spgpu("spgemm", "x.npy", "x.npy", "--op-b", "t", "--type", "s", "-o", "c.npz")
    with zipfile.ZipFile("c.npz") as archive:
        assert archive.testzip() is None
    with np.load("c.npz") as members:
        assert members["indptr"][-1] == side * side > 2**31
        assert members["indices"][-1] == side - 1
        assert members["data"][-1] == ((side - 1) % 251 + 1) ** 2


if __name__ == "__main__":
    globals()[f"check_{sys.argv[1]}"]()
