// Dense rows, of a C so narrow that a block has a dense accumulator in shared memory: a sum and a
// flag for every column.
//
// This is the sparse accumulator (SPA) of Gilbert, Moler and Schreiber, "Sparse matrices in MATLAB:
// design and implementation" (1992). Ours keeps no list of the touched columns. A prefix sum over
// all the flags gives the slots instead, already sorted. The flags, and not the values, make the
// pattern, so a sum that cancels to zero stays an entry. The symbolic phase is that of long rows.
#include "primitives/collectives.cuh"
#include "primitives/shared_memory.cuh"
#include "spgemm/gustavson.cuh"

namespace {

template <typename Scalar>
struct NumericShared {
    int *scratch;
    ScaledRow<Scalar> *scaled_rows;
    Scalar *sums;
    bool *touched;

    HOST_DEVICE NumericShared(SharedAllocator &allocator, int columns)
        : scratch(allocator.take<int>(WARP)),
          scaled_rows(allocator.take<ScaledRow<Scalar>>(DENSE_THREADS + 1)),
          sums(allocator.take<Scalar>(columns)), touched(allocator.take<bool>(columns)) {}
};

template <typename Scalar>
__global__ void __launch_bounds__(DENSE_THREADS)
    numeric_dense(DeviceFactors factors, RowList list, PanelView panel) {
    const int columns = factors.b.column_count, row = list.rows[blockIdx.x];
    SharedAllocator allocator = {dynamic_shared()};
    const NumericShared<Scalar> shared(allocator, columns);
    for (int column = threadIdx.x; column < columns; column += DENSE_THREADS) {
        shared.sums[column] = {};
        shared.touched[column] = false;
    }
    const auto sum_of = [&](int column) -> Scalar & {
        shared.touched[column] = true;
        return shared.sums[column];
    };
    accumulate_row<DENSE_THREADS, ITEMS>(factors, row, shared.scaled_rows, sum_of,
                                         [] { __syncthreads(); });

    const auto out = panel.row<Scalar>(row);
    for (int first = 0, written = 0; first < columns; first += DENSE_THREADS) {
        const int column = first + threadIdx.x;
        const bool present = column < columns && shared.touched[column];
        const PrefixSum slots = block_prefix_sum(present, shared.scratch);
        if (present) {
            out.columns[written + slots.before] = column;
            out.values[written + slots.before] = shared.sums[column];
        }
        written += slots.total;
        __syncthreads(); // before the next prefix sum reuses the scratch
    }
}

} // namespace

bool dense_rows_fit(int columns, ValueType type) {
    return with_scalar(type, [&](auto scalar) {
        return columns * (sizeof scalar + sizeof(bool)) <= DENSE_MOST_BYTES &&
               shared_bytes_of<NumericShared<decltype(scalar)>>(columns) <=
                   device_limits().shared_bytes;
    });
}

Error *numeric_dense_rows(const BinLaunch &work, PanelView panel) {
    return with_scalar(work.factors.a.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        const size_t bytes = shared_bytes_of<NumericShared<Scalar>>(work.factors.b.column_count);
        return launch(numeric_dense<Scalar>, {work.list.count, DENSE_THREADS, bytes, work.stream},
                      work.factors, work.list, panel);
    });
}
