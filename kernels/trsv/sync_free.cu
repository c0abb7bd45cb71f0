// A sync-free triangular solve: there are no level sets and no barriers between rows, and a row
// waits on the very values of x that it needs.
//
// The idea is from Liu, Li, Hogg, Duff and Vinter, "A synchronization-free algorithm for parallel
// sparse triangular solves" (2016). They go by columns, with counters of dependencies and atomic
// additions. We go by rows, and a value is its own ready flag, as in Ginkgo's solver: x starts as a
// sentinel that no result may equal. Walking chains of rows (chains.cuh) is our own.
//
// Each value of x is written once, by one lane, and nothing else is passed between teams, so no
// fence is needed. A team adds a batch only when all of it has arrived, and reduces its lanes' sums
// in a fixed tree. So the order of summation depends on the pattern alone, and never on timing.
//
// With several right-hand sides, a chain has a team for each, and those are neighbours. Every
// column has the bits that it would have alone.
//
// It cannot deadlock. Take the first unsolved row in the order of solving, in its first unsolved
// column. Its dependencies are all solved:
//
// - Blocks take chains by ticket. Either this row's block has started, or all that have started
//   hold only solved rows, and end to make way for it.
// - The rows before it in its chain are solved, so its team has reached it.
// - A warp's teams share one loop, and none spins on its own, so that team polls in every round
//   unless its warp is backing off.
// - A warp that backs off polls only rows before all of its own. Here those are solved, so one
//   arrives or there is none to poll, and either ends the back-off.
#include "gpu.cuh"
#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"
#include "trsv/chains.cuh"

namespace {

// A copy of a value of x that may not have been written yet. The parts of a complex value are
// written and read separately, so each is its own flag.
template <typename Scalar>
struct PolledValue {
    using Real =
        std::conditional_t<std::is_same_v<Scalar, float> || std::is_same_v<Scalar, ComplexFloat>,
                           unsigned, unsigned long long>;
    static constexpr int PARTS = sizeof(Scalar) / sizeof(Real);
    static constexpr Real SENTINEL = ~Real(0); // a NaN
    Real parts[PARTS];

    DEVICE bool is_ready() const {
        return parts[0] != SENTINEL && parts[PARTS - 1] != SENTINEL;
    }

    DEVICE void poll(const Scalar *address) {
#pragma unroll
        for (int i = 0; i < PARTS; i++)
            parts[i] = reinterpret_cast<const volatile Real *>(address)[i];
    }

    DEVICE Scalar value() const {
        Scalar scalar;
        memcpy(&scalar, parts, sizeof scalar);
        return scalar;
    }

    // A result that is the sentinel becomes another NaN.
    static DEVICE void publish(Scalar *address, Scalar value) {
        Real parts[PARTS];
        memcpy(parts, &value, sizeof value);
#pragma unroll
        for (int i = 0; i < PARTS; i++)
            reinterpret_cast<volatile Real *>(address)[i] =
                parts[i] == SENTINEL ? SENTINEL >> 1 : parts[i];
    }
};

// A team's walk along its chain, from `position` up to `end`. A row's dependencies come in batches,
// those nearest the diagonal last, since they are likely to be solved last. Each lane's `sum` has
// its products from the row's earlier batches.
template <typename Scalar>
struct ChainWalk {
    const OrderedTriangle &t;
    const Scalar *b;
    int width; // of b, whose first column is the team's
    int lanes, lane;
    int position, end;
    int64_t diagonal = 0;
    int left = 0; // of the row's dependencies, after this batch
    Scalar sum = {}, pivot = {}, right_side = {};
    int columns[DEPENDENCIES_PER_LANE] = {};
    Scalar values[DEPENDENCIES_PER_LANE] = {};
    PolledValue<Scalar> xs[DEPENDENCIES_PER_LANE] = {};

    DEVICE bool active() const {
        return position < end;
    }

    DEVICE void open_row() {
        const int row = t.row_at(position);
        const Scalar *all_values = static_cast<const Scalar *>(t.matrix.values);
        diagonal = t.diagonal(row);
        left = t.dependencies(row);
        pivot = all_values[diagonal];
        right_side = b[int64_t(row) * width];
        sum = {};
        if (position + PREFETCH_ROWS < end) {
            const int64_t ahead = diagonal + t.step() * (int64_t(left + 1) * (PREFETCH_ROWS - 1) -
                                                         lane * DEPENDENCIES_PER_LANE);
            const int64_t at = min(max(ahead, int64_t(0)), t.matrix.nnz - 1);
            prefetch(&t.matrix.columns[at]);
            prefetch(&all_values[at]);
            prefetch(&t.matrix.offsets[t.row_at(position + PREFETCH_ROWS)]);
        }
    }

    // Only a row's first batch can be partial. The items that it lacks are ready zeros.
    DEVICE void open_batch() {
        const int farthest = left;
        left = max(left - 1, 0) & -(lanes * DEPENDENCIES_PER_LANE);
#pragma unroll
        for (int i = 0; i < DEPENDENCIES_PER_LANE; i++) {
            const int distance = left + (DEPENDENCIES_PER_LANE - i) * lanes - lane;
            const int64_t at = diagonal - t.step() * distance;
            const bool exists = distance <= farthest;
            columns[i] = exists ? t.matrix.columns[at] : 0;
            values[i] = exists ? static_cast<const Scalar *>(t.matrix.values)[at] : Scalar{};
            xs[i] = {};
            xs[i].parts[0] = exists ? PolledValue<Scalar>::SENTINEL : 0;
        }
    }

    DEVICE bool is_ready() const {
        bool ready = true;
#pragma unroll
        for (const auto &x : xs)
            ready &= x.is_ready();
        return ready;
    }
};

// The chain and the column of a thread's team. The chains that would fill a warp are a group, which
// has a warp for each column. Teams that all have the same start are a long row's, and work as one.
struct Assignment {
    int64_t chain;
    int column;
    bool whole_warp;

    DEVICE Assignment(int64_t warp, int team_lanes, const int *starts, int64_t chains, int width) {
        const int per_warp = WARP / team_lanes, team = lane_id() / team_lanes;
        const int64_t group = warp / width * per_warp, warp_in_group = warp % width;
        whole_warp =
            per_warp > 1 && starts[min(group, chains)] == starts[min(group + per_warp - 1, chains)];
        const int64_t pair = whole_warp ? warp_in_group : warp_in_group * per_warp + team;
        chain = min(group + pair / width, chains);
        column = int(pair % width);
    }
};

template <typename Scalar, bool IsBlock>
__global__ void __launch_bounds__(SOLVE_THREADS)
    sync_free_solve(OrderedTriangle t, const int *starts, int64_t teams, unsigned *tickets,
                    int block_width, const Scalar *b, Scalar *x) {
    __shared__ unsigned ticket;
    if (threadIdx.x == 0)
        ticket = atomicAdd(tickets, 1);
    __syncthreads(); // publishes the ticket; from here on, warps go their own ways
    const int width = IsBlock ? block_width : 1;
    const auto [chain, column, whole_warp] = Assignment(
        int64_t(ticket) * (SOLVE_THREADS / WARP) + warp_id(), t.team_lanes, starts, teams, width);
    const int first = starts[chain], next = starts[min(chain + 1, teams)];
    x += column;
    const int lanes = whole_warp ? WARP : t.team_lanes, lane = lane_id() % lanes;
    const unsigned team = (ALL_LANES >> (WARP - lanes)) << (lane_id() - lane);
    // The warp's first position. Idle teams' starts are negative, so as unsigned they come last.
    const int warp_start = warp_min(unsigned(first));
    ChainWalk<Scalar> walk = {t,
                              b + column,
                              width,
                              lanes,
                              lane,
                              first,
                              first < 0    ? first
                              : whole_warp ? first + 1
                              : next < 0   ? ~next
                                           : next};
    if (walk.active()) {
        walk.open_row();
        walk.open_batch();
    }

    for (int idle = 0; __any_sync(ALL_LANES, walk.active()); idle++) {
        // A warp that has long waited backs off, so as not to slow the others. It polls one value a
        // lane, and only those of rows before its own.
        const bool backing_off = idle > POLLS_BEFORE_BACKOFF;
        unsigned polled = 0, arrived = 0;
#pragma unroll
        for (int i = DEPENDENCIES_PER_LANE - 1; i >= 0; i--)
            if (!walk.xs[i].is_ready() &&
                !(backing_off && (polled || t.row_at(walk.columns[i]) >= warp_start)))
                polled |= 1 << i;
#pragma unroll
        for (int i = 0; i < DEPENDENCIES_PER_LANE; i++)
            if (polled >> i & 1)
                walk.xs[i].poll(&x[int64_t(walk.columns[i]) * width]);
#pragma unroll
        for (int i = 0; i < DEPENDENCIES_PER_LANE; i++)
            arrived |= polled >> i & walk.xs[i].is_ready();
        if (backing_off && (__any_sync(ALL_LANES, arrived) || !__any_sync(ALL_LANES, polled)))
            idle = 0;
        const bool ready =
            (__ballot_sync(ALL_LANES, walk.active() && walk.is_ready()) & team) == team;
        if (!__any_sync(ALL_LANES, ready))
            continue;

        idle = 0;
#pragma unroll
        for (int i = 0; ready && i < DEPENDENCIES_PER_LANE; i++)
            walk.sum = multiply_add(walk.values[i], walk.xs[i].value(), walk.sum);
        // Every lane takes part in the shuffles. Only a team that has ended its row uses the total.
        Scalar total = walk.sum;
        for (int distance = lanes / 2; distance > 0; distance /= 2)
            total = add(total, shuffle_from(total, lane_id() ^ distance));
        if (ready && walk.left == 0) {
            if (lane == 0)
                PolledValue<Scalar>::publish(&x[int64_t(t.row_at(walk.position)) * width],
                                             divide(subtract(walk.right_side, total), walk.pivot));
            if (++walk.position < walk.end)
                walk.open_row();
        }
        if (ready && walk.active())
            walk.open_batch();
    }
}

struct SyncFreePlan {
    Dense b, x;
    Chains chains;
    DeviceArray<unsigned> tickets;
};

Error *prepare(PlanOperands operands, int, void **handle) {
    SyncFreePlan *plan = nullptr;
    TRY(create(handle, &plan, *operands.in, *operands.out));
    TRY(plan->tickets.allocate(1));
    return plan->chains.build(*operands.a, operands.upper);
}

Error *solve(void *handle) {
    const SyncFreePlan &plan = *static_cast<SyncFreePlan *>(handle);
    const Chains &chains = plan.chains;
    // Bytes of all ones make every value the sentinel.
    CUDA_TRY(cudaMemsetAsync, plan.x.values, 0xFF, dense_bytes(&plan.x));
    TRY(device_zero(plan.tickets.get(), sizeof(unsigned)));
    return with_scalar(plan.x.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        const int width = plan.x.column_count;
        const int64_t warps = divide_up(chains.teams * chains.triangle.team_lanes, WARP) * width;
        return launch(width == 1 ? sync_free_solve<Scalar, false> : sync_free_solve<Scalar, true>,
                      {divide_up(warps, SOLVE_THREADS / WARP), SOLVE_THREADS}, chains.triangle,
                      chains.starts.get(), chains.teams, plan.tickets.get(), width,
                      static_cast<const Scalar *>(plan.b.values),
                      static_cast<Scalar *>(plan.x.values));
    });
}

} // namespace

const PlanFunctions gpu_trsv = {nullptr, prepare, solve, destroy<SyncFreePlan>, true};
