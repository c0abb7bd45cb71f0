// Dense rows, whose products are many beside their span of columns. A block has a dense accumulator
// in shared memory for a window of that span, and takes one window after another.
//
// This is the sparse accumulator (SPA) of Gilbert, Moler and Schreiber, "Sparse matrices in MATLAB:
// design and implementation" (1992). Ours keeps no list of the touched columns and no flags. A sum
// shows whether it is vacant, and a scan of the window gives the rest in order. So a sum that
// cancels to zero stays an entry. The symbolic phase has a byte for each column, and needs no
// order.
#include "primitives/accumulator.cuh"
#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/shared_memory.cuh"
#include "spgemm/gustavson.cuh"

namespace {

// Calls visit(window, what to ask of B's rows). The second is open where the span ends, which
// spares the searches there.
template <typename Visit>
DEVICE void for_each_window(ColumnRange span, int width, Visit visit) {
    for (int first = span.first, end = 0; first < span.end; first = end) {
        end = first + min(width, span.end - first);
        visit(ColumnRange{first, end},
              ColumnRange{first > span.first ? first : 0, end < span.end ? end : INT_MAX});
    }
}

__global__ void __launch_bounds__(DENSE_THREADS)
    symbolic_dense(DeviceFactors factors, RowList list, const ColumnRange *spans, int width,
                   int64_t *row_nnz) {
    __shared__ ScaledRow<NoValue> scaled_rows[DENSE_THREADS + 1];
    __shared__ int scratch[WARP];
    const int row = list.rows[blockIdx.x];
    unsigned *const words = reinterpret_cast<unsigned *>(dynamic_shared());
    int count = 0;
    for_each_window(spans[row], width, [&](ColumnRange window, ColumnRange asked) {
        const int word_count = (window.end - window.first + 3) / 4;
        for (int i = threadIdx.x; i < word_count; i += DENSE_THREADS)
            words[i] = 0;
        const auto touch = [&](int column, NoValue, NoValue) {
            if (column >= 0)
                dynamic_shared()[column - window.first] = 1;
        };
        for_each_product<DENSE_THREADS, ITEMS>(
            factors, row, asked, scaled_rows, touch, [] { __syncthreads(); }, [] {},
            [] { return true; });
        for (int i = threadIdx.x; i < word_count; i += DENSE_THREADS)
            count += __popc(words[i]);
    });
    count = block_prefix_sum(count, scratch).total;
    if (threadIdx.x == 0)
        row_nnz[row] = count;
}

// Each warp takes a part of the window. Returns the number of entries.
template <typename Scalar>
DEVICE int write_window(const Scalar *sums, ColumnRange window, PanelView::Row<Scalar> out) {
    __shared__ int scratch[WARP];
    const int width = window.end - window.first,
              part = (width + DENSE_THREADS - 1) / DENSE_THREADS * WARP;
    const int first = warp_id() * part + lane_id(), end = min((warp_id() + 1) * part, width);
    int count = 0;
    for (int at = first; at < end; at += WARP)
        count += !Vacancy<Scalar>::marks(sums[at]);
    const PrefixSum slots = block_prefix_sum(count, scratch);
    int slot = __shfl_sync(ALL_LANES, slots.before, 0);
    for (int at = first; at - lane_id() < end; at += WARP) {
        const Scalar sum = sums[min(at, end - 1)];
        const bool exists = at < end && !Vacancy<Scalar>::marks(sum);
        const unsigned existing = __ballot_sync(ALL_LANES, exists);
        if (exists) {
            store_once(&out.columns[slot + __popc(existing & lower_lanes())], window.first + at);
            store_once(&out.values[slot + __popc(existing & lower_lanes())], sum);
        }
        slot += __popc(existing);
    }
    __syncthreads(); // before the next window reuses the sums and the scratch
    return slots.total;
}

template <typename Scalar>
__global__ void __launch_bounds__(DENSE_THREADS)
    numeric_dense(DeviceFactors factors, RowList list, const ColumnRange *spans, int width,
                  PanelView panel) {
    __shared__ ScaledRow<Scalar> scaled_rows[DENSE_THREADS + 1];
    const int row = list.rows[blockIdx.x];
    Scalar *const sums = reinterpret_cast<Scalar *>(dynamic_shared());
    auto out = panel.row<Scalar>(row);
    for_each_window(spans[row], width, [&](ColumnRange window, ColumnRange asked) {
        Vacancy<Scalar>::mark_all(sums, window.end - window.first, threadIdx.x, DENSE_THREADS);
        const auto add = [&](int column, Scalar a_value, Scalar b_value) {
            if (column >= 0)
                Vacancy<Scalar>::add_to(sums[column - window.first], a_value, b_value);
        };
        const auto sync = [] { __syncthreads(); };
        for_each_product<DENSE_THREADS, ITEMS>(factors, row, asked, scaled_rows, add, sync, sync,
                                               [] { return true; });
        const int written = write_window(sums, window, out);
        out = {out.columns + written, out.values + written};
    });
}

} // namespace

Error *symbolic_dense_rows(const BinLaunch &work, const ColumnRange *spans, int64_t *row_nnz) {
    const int width = dense_bytes_of(work.bin) / int(sizeof(float));
    return launch(symbolic_dense, {work.list.count, DENSE_THREADS, size_t(width), work.stream},
                  work.factors, work.list, spans, width, row_nnz);
}

Error *numeric_dense_rows(const BinLaunch &work, const ColumnRange *spans, PanelView panel) {
    return with_scalar(work.factors.a.type, [&](auto scalar) {
        const size_t bytes = dense_bytes_of(work.bin);
        return launch(numeric_dense<decltype(scalar)>,
                      {work.list.count, DENSE_THREADS, bytes, work.stream}, work.factors, work.list,
                      spans, int(bytes / sizeof scalar), panel);
    });
}
