// y = A x, as a segmented sum over tiles (segmented_sum.cuh) whose row sums are simply stored.
#include "gpu.cuh"
#include "spmm/spmm.cuh"
#include "spmv/segmented_sum.cuh"

namespace {

template <typename Number>
struct StoreRows {
    using Scalar = Number;
    using Sum = Number;
    static constexpr int STAGED = SPMV_STAGED_ROWS;
    const Scalar *x;
    Scalar *y;

    DEVICE void expect(int) const {}

    DEVICE bool is_wanted() const {
        return true;
    }

    DEVICE Sum add_product(Scalar a, Scalar x_value, Sum sum) const {
        return multiply_add(a, x_value, sum);
    }

    DEVICE void finish(int row, Sum sum) const {
        y[row] = sum;
    }

    DEVICE void end() const {}
};

struct SpmvPlan {
    Dense x, y;
    TiledMatrix matrix;
    BlockProduct block_product; // in place of that, for any other number of columns
};

Error *prepare(PlanOperands operands, int, void **handle) {
    SpmvPlan *plan = nullptr;
    TRY(create(handle, &plan, *operands.in, *operands.out));
    if (plan->x.column_count != 1)
        return plan->block_product.prepare(*operands.a, plan->x);
    return plan->matrix.build(*operands.a);
}

Error *apply(void *handle) {
    SpmvPlan &plan = *static_cast<SpmvPlan *>(handle);
    if (plan.x.column_count != 1)
        return plan.block_product.apply(plan.x, plan.y);
    return with_scalar(plan.y.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        return sum_rows(plan.matrix, StoreRows<Scalar>{static_cast<const Scalar *>(plan.x.values),
                                                       static_cast<Scalar *>(plan.y.values)});
    });
}

} // namespace

const PlanFunctions gpu_spmv = {nullptr, prepare, apply, destroy<SpmvPlan>, takes_any_block};
