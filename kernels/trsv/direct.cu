// Chooses between the direct solves, which give the same bits. A schedule takes about as long to
// make as one solve takes without it, so it is made only for several columns or repeated solves.
#include "trsv/direct.cuh"

#include "gpu.cuh"

namespace {

struct DirectPlan {
    Dense b, x;
    bool has_schedule;
    Chains chains;
    Schedule schedule;
    DeviceArray<unsigned> tickets;
};

Error *prepare(PlanOperands operands, int, void **handle) {
    const bool is_block = operands.in->column_count != 1;
    DirectPlan *plan = nullptr;
    TRY(create(handle, &plan, *operands.in, *operands.out, is_block || operands.is_repeated));
    TRY(plan->tickets.allocate(1));
    TRY(plan->chains.build(*operands.a, operands.upper));
    if (!plan->has_schedule)
        return nullptr;
    DeviceArray<unsigned> levels;
    TRY(levels.allocate(operands.a->row_count));
    TRY(find_levels(plan->chains, plan->tickets.get(), levels.get()));
    return plan->schedule.build(plan->chains.triangle, levels.get(), !is_block);
}

Error *solve(void *handle) {
    const DirectPlan &plan = *static_cast<DirectPlan *>(handle);
    return plan.has_schedule ? solve_by_schedule(plan.schedule, plan.tickets.get(), plan.b, plan.x)
                             : solve_by_chains(plan.chains, plan.tickets.get(), plan.b, plan.x);
}

} // namespace

const PlanFunctions gpu_trsv = {nullptr, prepare, solve, destroy<DirectPlan>, true};
