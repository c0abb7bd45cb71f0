// A transpose is a stable sort of the entries by column. They start in order of row, so the
// result's rows come out sorted.
//
// Where the pattern is symmetric, as in most meshes and undirected graphs, only the values have to
// move: entry (i,j) takes the value of its mirror (j,i), which a binary search finds. This shortcut
// is our own, and it is tried first. Any entry that lacks a mirror raises a flag, and the sort then
// overwrites whatever was written.
//
// Otherwise two passes by buckets (buckets.cuh) suit most matrices, and a radix sort
// (sort/onesweep.cu) takes the rest.
#include "gpu.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/nnz_split.cuh"
#include "primitives/search.cuh"
#include "sort/onesweep.cuh"
#include "sort/segmented_sort.cuh"
#include "transpose/buckets.cuh"
#include "transpose/tuning.cuh"

namespace {

// Set once an entry lacks its mirror: on the device to stop the other blocks, and in the mailbox so
// that the host need not wait for them.
struct Unsymmetric {
    int *on_device, *posted;

    DEVICE void set() const {
        if (!atomicExch(on_device, 1))
            *posted = 1;
    }
};

// Looks for the mirror of one entry in each of a few rows, to rule most patterns out cheaply.
__global__ void sample_mirrors(Csr matrix, Unsymmetric unsymmetric) {
    let_next_kernel_start();
    const int row = int(thread_in_grid() * matrix.row_count / MIRROR_SAMPLED_ROWS);
    const int64_t start = matrix.offsets[row], length = matrix.offsets[row + 1] - start;
    if (length) {
        const int column = matrix.columns[start + threadIdx.x % length];
        const int64_t end = matrix.offsets[column + 1];
        const int64_t mirror = lower_bound(matrix.columns, matrix.offsets[column], end, row);
        if (mirror == end || matrix.columns[mirror] != row)
            unsymmetric.set();
    }
}

// Gives each entry the value of its mirror, if every entry has one and every row strictly rises.
template <typename Opaque>
__global__ void LAUNCH_BOUNDS(TILE_THREADS, MIRROR_BLOCKS_PER_SM)
    swap_mirrors(Csr matrix, Csr transposed, Unsymmetric unsymmetric) {
    __shared__ int scratch[TILE_ENTRIES];
    wait_for_earlier_kernel();
    // One thread reads the flag, so that the whole block leaves or stays for the barriers.
    if (__syncthreads_or(threadIdx.x == 0 && load_volatile(unsymmetric.on_device)))
        return;
    const int *__restrict__ columns = matrix.columns;
    const Tile tile(matrix.nnz);
    int column[ITEMS], row[ITEMS], span[ITEMS], longest = 0;
    const int *mirror[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        column[i] = columns[tile.entry(i)];
    for (int64_t r = thread_in_grid(); r <= matrix.row_count; r += int64_t(gridDim.x) * blockDim.x)
        transposed.offsets[r] = matrix.offsets[r];
    tile.find_rows(matrix, scratch, row);
    bool sound = true;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int64_t start = matrix.offsets[column[i]];
        mirror[i] = columns + start;
        span[i] = int(min(matrix.offsets[column[i] + 1] - start, int64_t(INT32_MAX)));
        longest = max(longest, span[i]);
        const bool rises = columns[max(tile.entry(i) - 1, int64_t(0))] < column[i];
        sound &= (span[i] > 0) & (rises | (tile.entry(i) == matrix.offsets[row[i]]));
    }
    // The searches step together, so that their loads overlap. If a mirror exists, it is among the
    // span[i] entries from mirror[i].
    for (; sound && longest > 1; longest -= longest / 2) {
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const int half = span[i] / 2;
            mirror[i] += mirror[i][half] <= row[i] ? half : 0;
            span[i] -= half;
        }
    }
    Opaque values[ITEMS];
    bool found = sound;
#pragma unroll
    for (int i = 0; sound && i < ITEMS; i++) {
        found &= *mirror[i] == row[i];
        values[i] = load_opaque<Opaque>(matrix.values, mirror[i] - columns);
    }
    if (!__all_sync(ALL_LANES, found)) {
        if (lane_id() == 0)
            unsymmetric.set();
        return;
    }
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (tile.holds(i))
            store_entry({transposed.columns, transposed.values}, tile.entry(i), column[i],
                        values[i]);
}

Error *try_symmetric_pattern(const Csr &matrix, const Csr &transposed, bool *done) {
    if (!matrix.nnz || matrix.row_count != matrix.column_count)
        return nullptr;
    DeviceArray<int> flag;
    TRY(flag.allocate_zeroed(1));
    const Unsymmetric unsymmetric = {flag.get(), mailbox<int>()};
    *unsymmetric.posted = 0;
    TRY(launch(sample_mirrors, {MIRROR_SAMPLED_ROWS / WARP, WARP}, matrix, unsymmetric));
    Grid tiles = tile_grid(matrix.nnz);
    tiles.starts_early = true;
    TRY(with_opaque(matrix.type, [&](auto opaque) {
        return launch(swap_mirrors<decltype(opaque)>, tiles, matrix, transposed, unsymmetric);
    }));
    TRY(wait_unless_posted());
    *done = !*unsymmetric.posted;
    return nullptr;
}

Error *sort_by_column(const Csr &matrix, const Csr &transposed) {
    DeviceArray<int> rows;
    TRY(rows.allocate(matrix.nnz));
    return sort_by_row({matrix.columns, nullptr, matrix.values}, matrix, transposed, rows.get());
}

} // namespace

Error *gpu_transpose(const Csr *matrix, bool conjugate, Csr *transposed) {
    *transposed = csr_like_transposed(matrix);
    TRY(csr_allocate(transposed, &device_space));
    bool done = false;
    TRY(try_symmetric_pattern(*matrix, *transposed, &done));
    if (!done)
        TRY(transpose_by_buckets(*matrix, *transposed, &done));
    if (!done)
        TRY(sort_by_column(*matrix, *transposed));
    return conjugate ? device_conjugate(transposed->values, matrix->type, matrix->nnz) : nullptr;
}
