// Medium rows, by ESC within a block (block_esc.cuh). The whole row is one chunk and one batch.
//
// So the rank of a product's column is its slot, and the number of distinct ranks is the row's nnz.
// The symbolic phase stops there. The numeric phase ranks the columns again, and adds the products.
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

// The row passes through shared memory, so that it leaves in whole sectors. It overlays the bitmap.
template <typename Scalar>
struct NumericShared {
    EntryChunk<Scalar> chunk;
    RankedBitmap bitmap;
    Scalar *sums;
    int *columns;

    HOST_DEVICE NumericShared(SharedAllocator &allocator, int threads) : chunk(allocator, threads) {
        SharedAllocator overlay = allocator;
        bitmap = RankedBitmap(overlay, threads, chunk.scratch);
        sums = allocator.take<Scalar>(threads * ITEMS);
        columns = allocator.take<int>(threads * ITEMS);
        allocator.cover(overlay);
    }
};

template <typename Scalar>
__global__ void LAUNCH_BOUNDS(MOST_THREADS, NUMERIC_BLOCKS_PER_SM)
    numeric_medium(DeviceFactors factors, RowList list, PanelView panel) {
    SharedAllocator allocator = {dynamic_shared()};
    NumericShared<Scalar> shared(allocator, blockDim.x);
    const int row = list.rows[blockIdx.x];
    const auto out = panel.row<Scalar>(row);
    int entry[ITEMS], column[ITEMS];
    const KeyRanks ranks = rank_columns(factors, row, shared.chunk, shared.bitmap, entry, column);
    __syncthreads(); // the bitmap has been read
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (ranks.holds(i))
            atomicExch(&shared.columns[ranks.of[i]], column[i]); // equal columns share a slot
    ProductBatch<Scalar> products(factors.b, shared.chunk, 0, entry, ranks.of);
    if (ranks.distinct == ranks.count) {
        products.store_in(shared.sums);
    } else {
        for (int slot = threadIdx.x; slot < ranks.distinct; slot += blockDim.x)
            shared.sums[slot] = {};
        products.add_to(shared.sums);
    }
    __syncthreads();
    for (int slot = threadIdx.x; slot < ranks.distinct; slot += blockDim.x) {
        out.columns[slot] = shared.columns[slot];
        out.values[slot] = shared.sums[slot];
    }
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
