// Chooses between the direct solves, which give the same bits. A schedule takes about as long to
// make as one solve takes without it, so it is made only for several columns or repeated solves.
// For one column it repays deep and narrow levels but not shallow ones, so both are then timed.
#include "trsv/direct.cuh"

#include "gpu.cuh"

extern "C" {
#include "base/machine.h"
}

namespace {

struct DirectPlan {
    Dense b, x;
    bool has_schedule = false;
    Chains chains;
    Schedule schedule;
    DeviceArray<unsigned> tickets;
};

Error *solve(void *handle) {
    const DirectPlan &plan = *static_cast<DirectPlan *>(handle);
    return plan.has_schedule ? solve_by_schedule(plan.schedule, plan.tickets.get(), plan.b, plan.x)
                             : solve_by_chains(plan.chains, plan.tickets.get(), plan.b, plan.x);
}

Error *make_schedule(DirectPlan &plan) {
    DeviceArray<unsigned> levels;
    TRY(levels.allocate(plan.x.row_count));
    TRY(find_levels(plan.chains, plan.tickets.get(), levels.get()));
    plan.has_schedule = true;
    return plan.schedule.build(plan.chains.triangle, levels.get(), plan.x.column_count == 1);
}

// Each is judged by its second solve, since the first loads its kernel and fills the caches.
Error *keep_the_faster(DirectPlan &plan) {
    double seconds[2];
    for (const bool scheduled : {false, true}) {
        plan.has_schedule = scheduled;
        TRY(solve(&plan));
        TRY(device_space.wait());
        const double start = machine_seconds();
        TRY(solve(&plan));
        TRY(device_space.wait());
        seconds[scheduled] = machine_seconds() - start;
    }
    plan.has_schedule = seconds[true] < seconds[false];
    return nullptr;
}

Error *prepare(PlanOperands operands, int, void **handle) {
    DirectPlan *plan = nullptr;
    TRY(create(handle, &plan, *operands.in, *operands.out));
    TRY(plan->tickets.allocate(1));
    TRY(plan->chains.build(*operands.a, operands.upper));
    if (plan->x.column_count != 1)
        return make_schedule(*plan);
    if (!operands.is_repeated)
        return nullptr;
    TRY(make_schedule(*plan));
    return keep_the_faster(*plan);
}

} // namespace

const PlanFunctions gpu_trsv = {nullptr, prepare, solve, destroy<DirectPlan>, takes_any_block};
