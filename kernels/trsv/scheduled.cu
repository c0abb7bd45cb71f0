// The scheduled solve. It is sync-free too, but its warps take slices in order of level
// (schedule.cuh). So the rows in flight are those that can be solved soonest, and a warp has loaded
// its entries by the time that their values of x arrive.
//
// A task is a slice's rows in some of the columns, with a team for each row and packet of columns.
//
// It cannot deadlock. Blocks take sections, or runs of tasks, by ticket, and a row depends only on
// its own block's and on earlier ones'. Within a block, take the first task that has not ended. Its
// warp has ended its earlier tasks, and its rows are of one level, so they wait for no row of it.
#include "primitives/shared_memory.cuh"
#include "trsv/batch.cuh"
#include "trsv/direct.cuh"

namespace {

// A team's part of a task. One that has no row has no dependencies.
struct Assignment {
    ScheduledRow scheduled;
    int column; // in packets; negative if there is no row
    int lanes;
};

// A slice has a task for each packet of a row. Neighbouring teams take neighbouring packets, so the
// last tasks of a slice that is not full have nothing to do.
DEVICE Assignment assign(const ScheduleView &schedule, int64_t slice, int64_t task, int width) {
    const int start = schedule.slice_starts[slice], end = schedule.slice_starts[slice + 1];
    const int lanes = start < 0 ? WARP : schedule.triangle.team_lanes;
    const int first = start < 0 ? ~start : start, rows = (end < 0 ? ~end : end) - first;
    const int64_t team = (task * WARP + lane_id()) >> (__ffs(lanes) - 1);
    if (team / width >= rows)
        return {{}, -1, lanes};
    return {schedule.rows[first + team / width], int(team % width), lanes};
}

// x, and the block's copy of its section of x, which starts at `first_row`.
template <typename Packed>
struct Unknowns {
    Packed *x, *section;
    int width, first_row, section_rows;

    DEVICE Packed *in_x(int row, int column) const {
        return &x[int64_t(row) * width + column];
    }

    DEVICE Packed *nearest(int row, int column) const {
        return unsigned(row - first_row) < unsigned(section_rows) ? &section[row - first_row]
                                                                  : in_x(row, column);
    }
};

// Warps that are far ahead must not slow the rest, so after a few rounds one lane polls one value.
template <typename Packed>
DEVICE void wait_for(Batch<Packed> &batch, const Unknowns<Packed> &unknowns, int column) {
    const Packed *addresses[DEPENDENCIES_PER_LANE];
#pragma unroll
    for (int i = 0; i < DEPENDENCIES_PER_LANE; i++)
        addresses[i] = unknowns.nearest(batch.columns[i], column);
    for (int round = 0;; round++) {
#pragma unroll
        for (int i = 0; i < DEPENDENCIES_PER_LANE; i++)
            if (!batch.xs[i].is_ready())
                batch.xs[i].poll(addresses[i]);
        const unsigned waiting = __ballot_sync(ALL_LANES, !batch.is_ready());
        if (!waiting)
            return;
        if (round < EAGER_POLLS)
            continue;
        const Packed *address = nullptr;
#pragma unroll
        for (int i = 0; i < DEPENDENCIES_PER_LANE; i++)
            address = batch.xs[i].is_ready() ? address : addresses[i];
        address = shuffle_from(address, __ffs(waiting) - 1);
        PolledValues<Packed> watched;
        do
            watched.poll(address);
        while (!watched.is_ready());
        round = -1;
    }
}

template <typename Packed>
DEVICE void solve_task(const OrderedTriangle &t, Assignment own, const Packed *b,
                       const Unknowns<Packed> &unknowns) {
    using Scalar = typename Packed::Scalar;
    const auto [diagonal, row, dependencies] = own.scheduled;
    const int lane = lane_id() & (own.lanes - 1);
    const bool leads = lane == 0 && own.column >= 0;
    const Scalar pivot = leads ? operand_at<Scalar>(t.matrix.values, diagonal) : Scalar{};
    const Packed right_side = leads ? b[int64_t(row) * unknowns.width + own.column] : Packed{};
    Packed sum = {};
    int left = dependencies;
    do {
        Batch<Packed> batch;
        const bool has_batch = left > 0;
        left = batch.open(t, diagonal, left, own.lanes, lane);
        wait_for(batch, unknowns, own.column);
        sum = has_batch ? batch.added_to(sum) : sum;
    } while (__any_sync(ALL_LANES, left > 0));
    sum = team_total(sum, own.lanes);
    if (!leads)
        return;
    const Packed result = row_result(right_side, sum, pivot);
    if (unknowns.section_rows)
        store_volatile(&unknowns.section[row - unknowns.first_row], result);
    store_volatile(unknowns.in_x(row, own.column), result);
}

template <typename Packed>
DEVICE void prefetch_task(const OrderedTriangle &t, Assignment own, const Packed *b) {
    if (own.column < 0)
        return;
    const int lane = lane_id() & (own.lanes - 1);
    const int64_t at = own.scheduled.diagonal -
                       t.step() * min(lane * DEPENDENCIES_PER_LANE, own.scheduled.dependencies);
    prefetch(&t.matrix.columns[at]);
    prefetch(&static_cast<const typename Packed::Scalar *>(t.matrix.values)[at]);
    prefetch(&b[own.scheduled.row]);
}

// A block takes a section, and its warps take the slices in turn. A warp has its next slices' rows
// and entries on their way while it waits.
template <typename Packed>
__global__ void __launch_bounds__(SECTION_THREADS)
    solve_sections(ScheduleView schedule, unsigned *tickets, const Packed *b, Packed *x) {
    const OrderedTriangle &t = schedule.triangle;
    const int warps = blockDim.x / WARP, rows = t.matrix.row_count;
    for (int i = threadIdx.x; i < schedule.section_rows * int(sizeof(Packed) / 4); i += blockDim.x)
        reinterpret_cast<unsigned *>(dynamic_shared())[i] = ~0U;
    const int first = int(take_ticket(tickets)) * schedule.section_rows,
              count = min(schedule.section_rows, rows - first);
    const Unknowns<Packed> unknowns = {x, reinterpret_cast<Packed *>(dynamic_shared()), 1,
                                       t.upper ? rows - first - count : first, count};
    const int64_t end = schedule.slices_before[first + count];
    const auto assigned = [&](int64_t slice) {
        return slice < end ? assign(schedule, slice, 0, 1) : Assignment{{}, -1, WARP};
    };
    int64_t slice = schedule.slices_before[first] + warp_id();
    for (Assignment own = assigned(slice), next = assigned(slice + warps); slice < end;
         slice += warps) {
        const Assignment later = assigned(slice + 2 * warps);
        prefetch_task(t, next, b);
        solve_task(t, own, b, unknowns);
        own = next;
        next = later;
    }
}

// A warp takes one task.
template <typename Packed>
__global__ void LAUNCH_BOUNDS(SOLVE_THREADS, TASK_BLOCKS_PER_SM)
    solve_tasks(ScheduleView schedule, unsigned *tickets, int width, const Packed *b, Packed *x) {
    const int64_t task = int64_t(take_ticket(tickets)) * (SOLVE_THREADS / WARP) + warp_id();
    if (task < schedule.slice_count * width)
        solve_task(schedule.triangle, assign(schedule, task / width, task % width, width), b,
                   Unknowns<Packed>{x, nullptr, width, 0, 0});
}

} // namespace

Error *solve_by_schedule(const Schedule &schedule, unsigned *tickets, const Dense &b,
                         const Dense &x) {
    const ScheduleView &view = schedule.view;
    TRY(mark_unsolved(x.values, dense_bytes(&x)));
    TRY(device_zero(tickets, sizeof *tickets));
    if (view.section_rows)
        return with_scalar(x.type, [&](auto scalar) {
            using Packed = Packet<decltype(scalar), 1>;
            const Grid grid = {divide_up(x.row_count, view.section_rows), SECTION_THREADS,
                               view.section_rows * sizeof scalar};
            return launch(solve_sections<Packed>, grid, view, tickets,
                          static_cast<const Packed *>(b.values), static_cast<Packed *>(x.values));
        });
    return with_packet(x, [&](auto packet) {
        using Packed = decltype(packet);
        const int width = x.column_count / Packed::COUNT;
        return launch(solve_tasks<Packed>,
                      {divide_up(view.slice_count * width, SOLVE_THREADS / WARP), SOLVE_THREADS},
                      view, tickets, width, static_cast<const Packed *>(b.values),
                      static_cast<Packed *>(x.values));
    });
}
