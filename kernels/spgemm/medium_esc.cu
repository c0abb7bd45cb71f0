// Medium rows, by ESC within a block (block_esc.cuh). The whole row is one chunk and one batch.
//
// So the rank of a product's column is its slot, and the number of distinct ranks is the row's nnz.
// The symbolic phase stops there. The numeric phase ranks the columns again, splits their ties by
// k, and compresses.
#include "primitives/shared_memory.cuh"
#include "spgemm/block_esc.cuh"

namespace {

constexpr int MOST_THREADS = medium_threads(MEDIUM_LAST);

template <typename Scalar>
DEVICE KeyRanks rank_columns(const DeviceFactors &factors, int row, EntryChunk<Scalar> &chunk,
                             RankedBitmap &bitmap, int (&entry)[ITEMS], int (&column)[ITEMS]) {
    const Csr &a = factors.a, &b = factors.b;
    chunk.load(factors, a.offsets[row], a.offsets[row + 1], {0, b.column_count});
    chunk.expand(b, 0, entry, column);
    KeyRanks ranks = {chunk.products};
    ranks.refine(bitmap, width_of(b.column_count), [&](int i) { return column[i]; });
    return ranks;
}

__global__ void LAUNCH_BOUNDS(MOST_THREADS, SYMBOLIC_BLOCKS_PER_SM)
    symbolic_medium(DeviceFactors factors, RowList list, int64_t *row_nnz) {
    SharedAllocator allocator = {dynamic_shared()};
    SymbolicShared shared(allocator, blockDim.x);
    const int row = list.rows[blockIdx.x];
    int entry[ITEMS], column[ITEMS];
    const KeyRanks ranks = rank_columns(factors, row, shared.chunk, shared.bitmap, entry, column);
    if (threadIdx.x == 0)
        row_nnz[row] = ranks.distinct;
}

template <typename Scalar>
struct NumericShared {
    EntryChunk<Scalar> chunk;
    SortedProducts<Scalar> sorted;

    HOST_DEVICE NumericShared(SharedAllocator &allocator, int threads)
        : chunk(allocator, threads), sorted(allocator, threads, chunk.scratch) {}
};

template <typename Scalar>
__global__ void LAUNCH_BOUNDS(MOST_THREADS, NUMERIC_BLOCKS_PER_SM)
    numeric_medium(DeviceFactors factors, RowList list, PanelView panel) {
    SharedAllocator allocator = {dynamic_shared()};
    NumericShared<Scalar> shared(allocator, blockDim.x);
    const int row = list.rows[blockIdx.x];
    const auto out = panel.row<Scalar>(row);
    int tags[ITEMS], column[ITEMS];
    KeyRanks ranks = rank_columns(factors, row, shared.chunk, shared.sorted.bitmap, tags, column);

    // The columns pass through shared memory, so that they leave in whole sectors. They overwrite
    // the bitmap, so the first barrier waits for its last readers.
    int *sorted_columns = shared.sorted.spare();
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        tags[i] = shared.sorted.tag(ranks.of[i], tags[i]);
        if (ranks.holds(i))
            atomicExch(&sorted_columns[ranks.of[i]], column[i]); // equal columns share a slot
    }
    __syncthreads();
    for (int slot = threadIdx.x; slot < ranks.distinct; slot += blockDim.x)
        out.columns[slot] = sorted_columns[slot];

    shared.sorted.sort(factors.b, shared.chunk, 0, tags, 0, ranks);
    shared.sorted.template compress<false>(shared.chunk, ranks.count, out.values);
}

} // namespace

bool medium_bin_fits(int bin, ValueType type) {
    return with_scalar(type, [&](auto scalar) {
               return shared_bytes_of<NumericShared<decltype(scalar)>>(medium_threads(bin));
           }) <= device_limits().shared_bytes;
}

Error *symbolic_medium_rows(const BinLaunch &work, int64_t *row_nnz) {
    const int threads = medium_threads(work.bin);
    return launch(symbolic_medium,
                  {work.list.count, threads, shared_bytes_of<SymbolicShared>(threads), work.stream},
                  work.factors, work.list, row_nnz);
}

Error *numeric_medium_rows(const BinLaunch &work, PanelView panel) {
    return with_scalar(work.factors.a.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        const int threads = medium_threads(work.bin);
        return launch(numeric_medium<Scalar>,
                      {work.list.count, threads, shared_bytes_of<NumericShared<Scalar>>(threads),
                       work.stream},
                      work.factors, work.list, panel);
    });
}
