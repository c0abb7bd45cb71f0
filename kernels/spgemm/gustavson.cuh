// Gustavson's loop for one row, which dense, hashed, clustered and sieved rows share: for each
// entry a(i,k) in turn, add that multiple of row k of B into accumulators in shared memory.
//
// A step puts the threads of a warp or block across a stretch of B's row. Its columns are distinct,
// so no two threads touch one accumulator. A barrier ends each step, so every sum grows in order of
// k.
#pragma once

#include "spgemm/phases.cuh"

#include "primitives/search.cuh"

// A row of B, and the value in A that multiplies it.
template <typename Scalar>
struct alignas(16) ScaledRow {
    int64_t start;
    int length;
    Scalar value;
};

// Calls add(column, a, b) for the products of `count` scaled rows in shared memory, which an empty
// one follows. Every thread makes each call, with a column of -1 if it has no product. sync() is
// the barrier of the `Threads` threads, and comes after each step. The loads of `Steps` steps are
// in flight together; it stops early if go_on() is false before so many.
template <int Threads, int Steps, typename Scalar, typename Add, typename Sync, typename GoOn>
DEVICE void add_scaled_rows(const Csr &b, const ScaledRow<Scalar> *scaled_rows, int count, Add add,
                            Sync sync, GoOn go_on) {
    const int member = threadIdx.x % Threads;
    const int *const own_columns = b.columns + member;
    const Scalar *const own_values = static_cast<const Scalar *>(b.values) + member;
    const ScaledRow<Scalar> *next = scaled_rows, *const stop = scaled_rows + count;
    // `rest` is what remains of the current row of B. It is the same in all threads, so all reach
    // each barrier.
    for (ScaledRow<Scalar> rest = {}; (rest.length > 0 || next < stop) && go_on();) {
        int columns[Steps];
        Scalar a_values[Steps], b_values[Steps];
#pragma unroll
        for (int step = 0; step < Steps; step++) {
            if (rest.length <= 0) {
                rest = *next;
                next += next < stop;
            }
            columns[step] = member < rest.length ? own_columns[rest.start] : -1;
            b_values[step] =
                has_bytes<Scalar> && member < rest.length ? own_values[rest.start] : Scalar{};
            a_values[step] = rest.value;
            rest.start += Threads;
            rest.length -= Threads;
        }
#pragma unroll
        for (int step = 0; step < Steps; step++) {
            add(columns[step], a_values[step], b_values[step]);
            sync();
        }
    }
}

// The same for a row's products in a range of columns. `scaled_rows` is shared memory for Threads +
// 1. sync() comes before the first product and after the last, and step_sync() after each step.
// With NoValue, only columns are read.
template <int Threads, int Steps, typename Scalar, typename Add, typename Sync, typename StepSync,
          typename GoOn>
DEVICE void for_each_product(const DeviceFactors &factors, int row, ColumnRange range,
                             ScaledRow<Scalar> *scaled_rows, Add add, Sync sync, StepSync step_sync,
                             GoOn go_on) {
    const Csr &a = factors.a, &b = factors.b;
    const int member = threadIdx.x % Threads;
    for (int64_t first = a.offsets[row], end = a.offsets[row + 1]; first < end && go_on();
         first += Threads) {
        ScaledRow<Scalar> own = {};
        if (first + member < end) {
            if constexpr (has_bytes<Scalar>)
                own.value = static_cast<const Scalar *>(a.values)[first + member];
            const Stretch stretch = stretch_of(b, a.columns[first + member], range);
            own.start = stretch.start;
            own.length = int(stretch.end - stretch.start);
        }
        scaled_rows[member] = own;
        if (member == 0)
            scaled_rows[Threads] = {};
        sync();
        add_scaled_rows<Threads, Steps>(b, scaled_rows, int(min(end - first, int64_t(Threads))),
                                        add, step_sync, go_on);
        sync();
    }
}

// By a warp, for all the columns.
template <int Steps, typename Scalar, typename Add, typename GoOn>
DEVICE void warp_for_each_product(const DeviceFactors &factors, int row,
                                  ScaledRow<Scalar> *scaled_rows, Add add, GoOn go_on) {
    const auto sync = [] { __syncwarp(); };
    for_each_product<WARP, Steps>(factors, row, {0, INT_MAX}, scaled_rows, add, sync, sync, go_on);
}
