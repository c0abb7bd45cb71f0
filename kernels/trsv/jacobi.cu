// An iterative triangular solve by Jacobi sweeps, as in Anzt, Chow and Dongarra, "Iterative sparse
// triangular solves for preconditioning" (2015).
//
// With T = D + S, where D is the diagonal, a sweep computes next = (b - S x) / D. S x is SpMV's
// segmented sum, on tiles of S. A sweep reads one vector and writes the other, so its result does
// not depend on the order in which blocks run.
//
// Our sweep also measures the residual of the iterate that it reads, and does nothing if the sweep
// before it passed the test. A sweep that does nothing leaves a record of zeros, which passes too.
// So the host can queue many at a time, and the iterate that passed is never overwritten. Records
// are merged by maximum and by OR, so their atomics may come in any order.
#include "gpu.cuh"
#include "primitives/global_memory.cuh"
#include "spmv/segmented_sum.cuh"
#include "trsv/tuning.cuh"

namespace {

template <typename Scalar>
struct SizedSum {
    Scalar value;
    double size; // the sum of the products' magnitudes

    friend DEVICE SizedSum add(SizedSum a, SizedSum b) {
        return {::add(a.value, b.value), a.size + b.size};
    }
};

template <typename Number>
struct UpdateRows {
    using Scalar = Number;
    using Sum = SizedSum<Scalar>;
    static constexpr int STAGED = JACOBI_STAGED_BYTES / sizeof(Sum);
    const Scalar *x, *b, *diagonal;
    Scalar *next;
    StoppingRule rule;
    const SweepRecord *earlier; // NULL for the first sweep
    SweepRecord *record;
    SweepRecord own;

    DEVICE void expect(int row) const {
        prefetch(&b[row]);
        prefetch(&diagonal[row]);
    }

    DEVICE bool is_wanted() const {
        return !earlier || !sweep_passes(rule, *earlier);
    }

    DEVICE Sum add_product(Scalar a, Scalar x_value, Sum sum) const {
        return {multiply_add(a, x_value, sum.value),
                sum.size + quick_magnitude(multiply(a, x_value))};
    }

    DEVICE void finish(int row, Sum sum) {
        next[row] = jacobi_row(b[row], diagonal[row], x[row], sum.value, sum.size, &own);
    }

    // As integers, magnitudes keep their order and NaN comes above them all.
    DEVICE void end() const {
        const unsigned long long bits = __double_as_longlong(own.residual) & INT64_MAX;
        const unsigned high = warp_max(unsigned(bits >> 32));
        const unsigned low = warp_max(bits >> 32 == high ? unsigned(bits) : 0);
        const unsigned flags = warp_or(own.flags);
        const unsigned long long largest = static_cast<unsigned long long>(high) << 32 | low;
        auto *const residual = reinterpret_cast<unsigned long long *>(&record->residual);
        // Reading first, even a stale value, spares most warps their atomics on this one address.
        if (lane_id() == 0 && largest > *residual)
            atomicMax(residual, largest);
        if (lane_id() == 0 && (flags & ~record->flags))
            atomicOr(&record->flags, flags);
    }
};

// Splits T into D and S. Every row has one diagonal entry, last in a lower triangle and first in an
// upper one, so an entry's new place needs no prefix sum.
template <typename Scalar>
__global__ void __launch_bounds__(TILE_THREADS)
    split_off_diagonal(Csr triangle, bool upper, Csr strict, Scalar *diagonal) {
    __shared__ int scratch[TILE_ENTRIES];
    const Tile tile(triangle.nnz);
    int rows[ITEMS];
    tile.find_rows(triangle, scratch, rows);
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        if (!tile.holds(i))
            continue;
        const int64_t at = tile.entry(i), row = rows[i];
        const int column = triangle.columns[at];
        const Scalar value = static_cast<const Scalar *>(triangle.values)[at];
        if (column == row) {
            diagonal[row] = value;
            strict.offsets[row + 1] = triangle.offsets[row + 1] - (row + 1);
        } else {
            strict.columns[at - row - upper] = column;
            static_cast<Scalar *>(strict.values)[at - row - upper] = value;
        }
    }
}

struct JacobiPlan {
    Dense b, x;
    Sweeps *sweeps;
    DeviceArray<char> diagonal, spare;
    TiledMatrix strict;
};

Error *prepare(PlanOperands operands, int, void **handle) {
    const Csr &triangle = *operands.a;
    JacobiPlan *plan = nullptr;
    TRY(create(handle, &plan, *operands.in, *operands.out, operands.sweeps));
    TRY(plan->diagonal.allocate(dense_bytes(&plan->x)));
    TRY(plan->spare.allocate(dense_bytes(&plan->x)));
    SCOPED(csr_free) Csr strict = csr_like(&triangle);
    strict.nnz -= strict.row_count;
    TRY(csr_allocate(&strict, &device_space));
    TRY(device_zero(strict.offsets, sizeof *strict.offsets));
    TRY(with_scalar(triangle.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        return launch(split_off_diagonal<Scalar>, tile_grid(triangle.nnz), triangle, operands.upper,
                      strict, reinterpret_cast<Scalar *>(plan->diagonal.get()));
    }));
    return plan->strict.build(strict);
}

// Sweep s reads the iterate in x if s is even, and that in the spare vector if it is odd.
Error *queue_sweep(JacobiPlan &plan, StoppingRule rule, SweepRecord *records, int number) {
    return with_scalar(plan.x.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        Scalar *const iterates[] = {static_cast<Scalar *>(plan.x.values),
                                    reinterpret_cast<Scalar *>(plan.spare.get())};
        return sum_rows(
            plan.strict,
            UpdateRows<Scalar>{iterates[number % 2], static_cast<const Scalar *>(plan.b.values),
                               reinterpret_cast<const Scalar *>(plan.diagonal.get()),
                               iterates[(number + 1) % 2], rule,
                               number ? records + number - 1 : nullptr, records + number});
    });
}

Error *iterate(void *handle) {
    JacobiPlan &plan = *static_cast<JacobiPlan *>(handle);
    auto &[guess, rule, most, records, count] = *plan.sweeps;
    DeviceArray<SweepRecord> device_records;
    TRY(device_records.allocate_zeroed(most));
    TRY(guess ? device_copy(plan.x.values, guess->values, dense_bytes(&plan.x))
              : device_zero(plan.x.values, dense_bytes(&plan.x)));
    bool passed = false;
    count = 0;
    for (int queued = JACOBI_FIRST_QUEUED; count < most && !passed;
         queued = std::min(2 * queued, JACOBI_MOST_QUEUED)) {
        const int first = count,
                  end = rule.test == STOP_NEVER ? most : first + std::min(queued, most - first);
        for (int number = first; number < end; number++)
            TRY(queue_sweep(plan, rule, device_records.get(), number));
        TRY(fetch(records + first, device_records.get() + first, end - first));
        while (count < end && !passed)
            passed = sweep_passes(rule, records[count++]);
    }
    return (count - passed) % 2 ? device_copy(plan.x.values, plan.spare.get(), dense_bytes(&plan.x))
                                : nullptr;
}

} // namespace

const PlanFunctions gpu_jacobi = {nullptr, prepare, iterate, destroy<JacobiPlan>};
