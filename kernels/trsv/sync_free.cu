// A sync-free triangular solve: there are no level sets and no barriers between rows, and a row
// waits on the very values of x that it needs.
//
// The idea is from Liu, Li, Hogg, Duff and Vinter, "A synchronization-free algorithm for parallel
// sparse triangular solves" (2016). They go by columns, with counters of dependencies and atomic
// additions. We go by rows, and poll x itself (batch.cuh). Walking chains of rows (chains.cuh) is
// our own. It needs hardly any analysis, and so is the quickest way to one solution.
//
// It cannot deadlock. Take the first unsolved row in the order of solving, whose dependencies are
// all solved:
//
// - Blocks take chains by ticket. Either this row's block has started, or all that have started
//   hold only solved rows, and end to make way for it.
// - The rows before it in its chain are solved, so its team has reached it.
// - A warp's teams share one loop, and none spins on its own, so that team polls in every round
//   unless its warp is backing off.
// - A warp that backs off polls only rows before all of its own. Here those are solved, so one
//   arrives or there is none to poll, and either ends the back-off.
#include "trsv/batch.cuh"
#include "trsv/direct.cuh"

namespace {

// A team's walk along its chain, from `position` up to `end`. Each lane's `sum` has its products
// from the row's earlier batches.
template <typename Packed>
struct ChainWalk {
    using Scalar = typename Packed::Scalar;
    const OrderedTriangle &t;
    const void *b;
    int lanes, lane;
    int position, end;
    int64_t diagonal = 0;
    int left = 0; // of the row's dependencies, after this batch
    Scalar pivot = {};
    Packed sum = {}, right_side = {};
    Batch<Packed> batch = {};

    DEVICE bool active() const {
        return position < end;
    }

    DEVICE void open_row() {
        const int row = t.row_at(position);
        const Scalar *all_values = static_cast<const Scalar *>(t.matrix.values);
        diagonal = t.diagonal(row);
        left = t.dependencies(row);
        pivot = operand_at<Scalar>(all_values, diagonal);
        right_side = operand_at<Packed>(b, row);
        sum = {};
        if (position + PREFETCH_ROWS < end) {
            const int64_t ahead = diagonal + t.step() * (int64_t(left + 1) * (PREFETCH_ROWS - 1) -
                                                         lane * DEPENDENCIES_PER_LANE);
            const int64_t at = min(max(ahead, int64_t(0)), t.matrix.nnz - 1);
            prefetch(&t.matrix.columns[at]);
            if constexpr (!std::is_same_v<Scalar, Level>)
                prefetch(&all_values[at]);
            prefetch(&t.matrix.offsets[t.row_at(position + PREFETCH_ROWS)]);
        }
    }

    DEVICE void open_batch() {
        left = batch.open(t, diagonal, left, lanes, lane);
    }
};

template <typename Packed>
__global__ void __launch_bounds__(SOLVE_THREADS)
    sync_free_solve(OrderedTriangle t, const int *starts, int64_t teams, unsigned *tickets,
                    const void *b, Packed *x) {
    const unsigned ticket = take_ticket(tickets); // from here on, warps go their own ways
    const int64_t team_index =
        min((int64_t(ticket) * SOLVE_THREADS + threadIdx.x) / t.team_lanes, teams);
    const int first = starts[team_index], next = starts[min(team_index + 1, teams)];
    // Teams that all have the same start are a long row's, and work as one.
    const bool whole_warp =
        __all_sync(ALL_LANES, first == __shfl_sync(ALL_LANES, first, 0)) && t.team_lanes < WARP;
    const int lanes = whole_warp ? WARP : t.team_lanes, lane = lane_id() % lanes;
    const unsigned team = (ALL_LANES >> (WARP - lanes)) << (lane_id() - lane);
    // The warp's first position. Idle teams' starts are negative, so as unsigned they come last.
    const int warp_start = warp_min(unsigned(first));
    ChainWalk<Packed> walk = {
        t,    b,     lanes,
        lane, first, first < 0 ? first : whole_warp ? first + 1 : next < 0 ? ~next : next};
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
            if (!walk.batch.xs[i].is_ready() &&
                !(backing_off && (polled || t.row_at(walk.batch.columns[i]) >= warp_start)))
                polled |= 1 << i;
#pragma unroll
        for (int i = 0; i < DEPENDENCIES_PER_LANE; i++)
            if (polled >> i & 1)
                walk.batch.xs[i].poll(&x[walk.batch.columns[i]]);
#pragma unroll
        for (int i = 0; i < DEPENDENCIES_PER_LANE; i++)
            arrived |= polled >> i & walk.batch.xs[i].is_ready();
        if (backing_off && (__any_sync(ALL_LANES, arrived) || !__any_sync(ALL_LANES, polled)))
            idle = 0;
        const bool ready =
            (__ballot_sync(ALL_LANES, walk.active() && walk.batch.is_ready()) & team) == team;
        if (!__any_sync(ALL_LANES, ready))
            continue;

        idle = 0;
        if (ready)
            walk.sum = walk.batch.added_to(walk.sum);
        const Packed total = team_total(walk.sum, lanes); // used only by a team that ends its row
        if (ready && walk.left == 0) {
            if (lane == 0)
                store_volatile(&x[t.row_at(walk.position)],
                               row_result(walk.right_side, total, walk.pivot));
            if (++walk.position < walk.end)
                walk.open_row();
        }
        if (ready && walk.active())
            walk.open_batch();
    }
}

template <typename Scalar>
Error *walk_chains(const Chains &chains, unsigned *tickets, const void *b, void *x) {
    using Packed = Packet<Scalar, 1>;
    TRY(mark_unsolved(x, chains.triangle.matrix.row_count * sizeof(Packed)));
    TRY(device_zero(tickets, sizeof *tickets));
    return launch(
        sync_free_solve<Packed>,
        {divide_up(chains.teams * chains.triangle.team_lanes, SOLVE_THREADS), SOLVE_THREADS},
        chains.triangle, chains.starts.get(), chains.teams, tickets, b, static_cast<Packed *>(x));
}

} // namespace

Error *solve_by_chains(const Chains &chains, unsigned *tickets, const Dense &b, const Dense &x) {
    return with_scalar(x.type, [&](auto scalar) {
        return walk_chains<decltype(scalar)>(chains, tickets, b.values, x.values);
    });
}

Error *find_levels(const Chains &chains, unsigned *tickets, unsigned *levels) {
    return walk_chains<Level>(chains, tickets, nullptr, levels);
}
