// Rewrites B's pattern as groups of 32 columns, each a number and a mask, so that one OR unites up
// to 32 columns.
//
// Deveci, Trott and Rajamanickam, "Multithreaded sparse matrix-matrix multiplication for many-core
// and GPU architectures" (2018), call this compression of B, and use it in the symbolic phase. We
// use the masks in the numeric phase too, to find a column's slot.
#include "spgemm/phases.cuh"

namespace {

// A team takes a row of B. Columns rise, so a group's are adjacent, and the lane on its first one
// gathers it. A row that is longer than any clustered row of C is given up.
__global__ void __launch_bounds__(WARP_ROW_THREADS) group_rows(Csr b, GroupedRows grouped) {
    const int64_t row = thread_in_grid() / GROUPING_LANES;
    const int lane = lane_id() % GROUPING_LANES;
    const unsigned team = ((1U << GROUPING_LANES) - 1) << (lane_id() - lane);
    const int64_t first = row < b.row_count ? b.offsets[row] : 0;
    const int length = row < b.row_count ? int(b.offsets[row + 1] - first) : 0;
    const int walked = length > CLUSTERED_MOST_COLUMNS ? 0 : length;
    const int *__restrict__ columns = b.columns + first;
    int count = 0;
    for (int at = lane; __any_sync(ALL_LANES, at < walked); at += GROUPING_LANES) {
        ColumnGroup own = {at < walked ? columns[at] >> GROUP_BITS : -1, 0};
        const bool opens = at < walked && (at == 0 || columns[at - 1] >> GROUP_BITS != own.group);
        for (int next = at; opens && next < walked && columns[next] >> GROUP_BITS == own.group;
             next++)
            own.mask |= 1U << (columns[next] & 31);
        const unsigned openers = __ballot_sync(ALL_LANES, opens) & team;
        if (opens)
            grouped.of_row(b, row)[count + __popc(openers & lower_lanes())] = own;
        count += __popc(openers);
    }
    if (lane == 0 && row < b.row_count)
        grouped.lengths[row] = walked == length ? count : CLUSTERED_MOST_GROUPS + 1;
}

} // namespace

Error *group_columns(const Csr &b, GroupedRows grouped) {
    return launch(
        group_rows,
        {divide_up(int64_t(b.row_count) * GROUPING_LANES, WARP_ROW_THREADS), WARP_ROW_THREADS}, b,
        grouped);
}
