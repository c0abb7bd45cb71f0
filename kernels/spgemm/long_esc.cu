// Long rows, of any length, by ESC within a block, a batch at a time (block_esc.cuh).
//
// The block takes C's columns in windows as wide as its bitmap. It marks the column of every
// product in the window, so the marks' number is the window's nnz, and a mark's rank is its slot.
// The symbolic phase stops there. The numeric phase cuts the window into parts, whose sums are few
// enough to fit in shared memory. For each part it writes the columns, adds batch after batch to
// the sums, and writes those.
//
// A sum belongs to one part, whose batches come in order of k, with barriers between them. So after
// each batch it holds exactly the products up to that batch's last, added in order. Windows and
// parts are our own way of keeping that order in bounded memory; they cost a walk over A's row
// each.
#include "primitives/global_memory.cuh"
#include "primitives/shared_memory.cuh"
#include "spgemm/block_esc.cuh"

namespace {

DEVICE int batch_size() {
    return int(blockDim.x) * ITEMS;
}

// Calls visit(number of the batch's first product in the chunk) for each batch of the row's
// products in a range of columns. All threads make the same calls, so `visit` may hold barriers.
template <typename Scalar, typename Visit>
DEVICE void for_each_batch(const DeviceFactors &factors, int row, ColumnRange window,
                           EntryChunk<Scalar> &chunk, Visit visit) {
    const int64_t end = factors.a.offsets[row + 1];
    for (int64_t first = factors.a.offsets[row]; first < end; first += blockDim.x) {
        chunk.load(factors, first, end, window);
        for (int product = 0; product < chunk.products; product += batch_size())
            visit(product);
    }
}

// Calls visit(window, its nnz) for each window with products, after marking their columns.
template <typename Scalar, typename Visit>
DEVICE void for_each_window(const DeviceFactors &factors, int row, EntryChunk<Scalar> &chunk,
                            RankedBitmap &marks, Visit visit) {
    const int width = int(blockDim.x) * RankedBitmap::BITS_PER_THREAD;
    for (int first = 0, end = 0; first < factors.b.column_count; first = end) {
        end = first + min(width, factors.b.column_count - first);
        bool any = false;
        for_each_batch(factors, row, {first, end}, chunk, [&](int first_product) {
            int entry[ITEMS], column[ITEMS];
            chunk.expand(factors.b, first_product, entry, column);
            if (!any)
                marks.clear(end - first);
            any = true;
#pragma unroll
            for (int i = 0; i < ITEMS; i++)
                if (first_product + striped_item(i) < chunk.products)
                    marks.set(column[i] - first);
        });
        if (any)
            visit(ColumnRange{first, end}, marks.count());
    }
}

__global__ void LAUNCH_BOUNDS(LONG_THREADS, SYMBOLIC_BLOCKS_PER_SM)
    symbolic_long(DeviceFactors factors, RowList list, int64_t *row_nnz) {
    SharedAllocator allocator = {dynamic_shared()};
    SymbolicShared shared(allocator, blockDim.x);
    const int row = list.rows[blockIdx.x];
    int total = 0;
    for_each_window(factors, row, shared.chunk, shared.bitmap,
                    [&](ColumnRange, int count) { total += count; });
    if (threadIdx.x == 0)
        row_nnz[row] = total;
}

template <typename Scalar>
constexpr int OPEN_SUMS = OPEN_SUMS_PER_THREAD / (sizeof(Scalar) > sizeof(double) ? 2 : 1);

template <typename Scalar>
struct NumericShared {
    EntryChunk<Scalar> chunk;
    RankedBitmap marks;
    Scalar *sums;

    HOST_DEVICE NumericShared(SharedAllocator &allocator, int threads)
        : chunk(allocator, threads), marks(allocator, threads, chunk.scratch),
          sums(allocator.take<Scalar>(threads * OPEN_SUMS<Scalar>)) {}
};

// Adds up the products in a part of the marked window, whose slots start at `first_slot`.
template <typename Scalar>
DEVICE void numeric_part(const DeviceFactors &factors, int row, NumericShared<Scalar> &shared,
                         int window_first, ColumnRange part, int first_slot, int slots,
                         PanelView::Row<Scalar> out) {
    // Each column waits in the place of its sum, so that they leave in whole sectors.
    const auto column_in = [&](int slot) -> int & {
        return reinterpret_cast<int &>(shared.sums[slot]);
    };
    __syncthreads(); // the last part's sums are written
    shared.marks.for_each_set_bit(
        part.first - window_first, part.end - window_first,
        [&](int slot, int bit) { column_in(slot - first_slot) = window_first + bit; });
    __syncthreads();
    for (int slot = threadIdx.x; slot < slots; slot += blockDim.x) {
        store_once(&out.columns[slot], column_in(slot));
        const Scalar zero = {};
        memcpy(&shared.sums[slot], &zero, sizeof zero); // as bytes, to stay after that read
    }
    for_each_batch(factors, row, part, shared.chunk, [&](int first_product) {
        int entry[ITEMS], column[ITEMS], slot[ITEMS];
        shared.chunk.expand(factors.b, first_product, entry, column);
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            slot[i] = first_product + striped_item(i) < shared.chunk.products
                          ? shared.marks.rank(column[i] - window_first) - first_slot
                          : 0;
        ProductBatch<Scalar>(factors.b, shared.chunk, first_product, entry, slot)
            .add_to(shared.sums);
    });
    __syncthreads();
    for (int slot = threadIdx.x; slot < slots; slot += blockDim.x)
        store_once(&out.values[slot], shared.sums[slot]);
}

// 2^sharer_bits blocks share a row. Each marks every window, and they take its parts in turn.
template <typename Scalar>
__global__ void __launch_bounds__(NUMERIC_BLOCKS_PER_SM *LONG_THREADS)
    numeric_long(DeviceFactors factors, RowList list, int sharer_bits, PanelView panel) {
    SharedAllocator allocator = {dynamic_shared()};
    NumericShared<Scalar> shared(allocator, blockDim.x);
    const int row = list.rows[blockIdx.x >> sharer_bits];
    auto out = panel.row<Scalar>(row);
    unsigned parts = 0;
    for_each_window(factors, row, shared.chunk, shared.marks, [&](ColumnRange window, int count) {
        const int width = window.end - window.first;
        const int most = min(OPEN_SUMS<Scalar> * int(blockDim.x),
                             (count >> sharer_bits) + RankedBitmap::WORD_BITS);
        for (int done = 0, first = 0, end = 0; done < count; first = end) {
            // A part ends at a word of the bitmap, before its slots pass `most`.
            end = count - done <= most ? width : shared.marks.word_reaching(done + most, width);
            const int slots = (end < width ? shared.marks.rank(end) : count) - done;
            if ((parts++ ^ blockIdx.x) % (1 << sharer_bits) == 0)
                numeric_part(factors, row, shared, window.first,
                             {window.first + first, window.first + end}, done, slots, out);
            out = {out.columns + slots, out.values + slots};
            done += slots;
        }
    });
}

template <typename Shared>
Grid grid_for(const BinLaunch &work, int most_threads) {
    const int threads = threads_that_fit(most_threads, shared_bytes_of<Shared, int>);
    return {work.list.count, threads, shared_bytes_of<Shared>(threads), work.stream};
}

int numeric_threads(const BinLaunch &work) {
    const Csr &b = work.factors.b;
    if (long_rows_take_windows(b))
        return WIDE_LONG_THREADS;
    const bool is_narrow = b.column_count <= NARROW_LONG_THREADS * RankedBitmap::BITS_PER_THREAD;
    return is_narrow && work.list.count >= MANY_LONG_ROWS ? NARROW_LONG_THREADS : LONG_THREADS;
}

// Rows are shared while all their blocks can still run at once.
int sharer_bits_for(const Grid &grid) {
    const int64_t resident_threads = int64_t(device_limits().multiprocessors) * WIDE_LONG_THREADS;
    int bits = 0;
    while (bits < MOST_SHARER_BITS && grid.blocks * grid.threads << (bits + 1) <= resident_threads)
        bits++;
    return bits;
}

} // namespace

bool long_rows_take_windows(const Csr &b) {
    return b.column_count > LONG_THREADS * RankedBitmap::BITS_PER_THREAD;
}

Error *symbolic_long_rows(const BinLaunch &work, int64_t *row_nnz) {
    return launch(symbolic_long, grid_for<SymbolicShared>(work, LONG_THREADS), work.factors,
                  work.list, row_nnz);
}

Error *numeric_long_rows(const BinLaunch &work, PanelView panel) {
    return with_scalar(work.factors.a.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        Grid grid = grid_for<NumericShared<Scalar>>(work, numeric_threads(work));
        const int sharer_bits = sharer_bits_for(grid);
        grid.blocks <<= sharer_bits;
        return launch(numeric_long<Scalar>, grid, work.factors, work.list, sharer_bits, panel);
    });
}
