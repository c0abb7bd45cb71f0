// Rewrites B's pattern as groups of 32 columns, each a number and a mask, so that one OR unites up
// to 32 columns.
//
// Deveci, Trott and Rajamanickam, "Multithreaded sparse matrix-matrix multiplication for many-core
// and GPU architectures" (2018), call this compression of B, and use it in the symbolic phase. We
// use the masks in the numeric phase too, to find a column's slot.
#include "spgemm/phases.cuh"

namespace {

// A team takes a row of B. Columns rise, so a group's are adjacent, and a prefix OR brings its mask
// to the lane on its last one. A row that is longer than any clustered row of C is given up.
__global__ void __launch_bounds__(WARP_ROW_THREADS) group_rows(Csr b, GroupedRows grouped) {
    const int64_t row = thread_in_grid() / GROUPING_LANES;
    const int lane = lane_id() % GROUPING_LANES;
    const unsigned team = ((1U << GROUPING_LANES) - 1) << (lane_id() - lane);
    const int64_t first = row < b.row_count ? b.offsets[row] : 0;
    const int length = row < b.row_count ? int(b.offsets[row + 1] - first) : 0;
    const int walked = length > CLUSTERED_MOST_COLUMNS ? 0 : length;
    const int *__restrict__ columns = b.columns + first;
    int count = 0;
    unsigned unfinished = 0; // the mask of a group that goes on in the next step
    for (int at = lane; __any_sync(ALL_LANES, at < walked); at += GROUPING_LANES) {
        const int column = at < walked ? columns[at] : -1;
        ColumnGroup own = {column >> GROUP_BITS, 1U << (column & 31) | (lane ? 0 : unfinished)};
        const bool closes =
            at < walked && (at + 1 == walked || columns[at + 1] >> GROUP_BITS != own.group);
        const unsigned closers = __ballot_sync(ALL_LANES, closes) & team;
        const unsigned earlier_closers = closers & lower_lanes();
        const int earlier_in_group =
            earlier_closers ? lane_id() - WARP + __clz(earlier_closers) : lane;
#pragma unroll
        for (int distance = 1; distance < GROUPING_LANES; distance *= 2) {
            const unsigned earlier = __shfl_up_sync(ALL_LANES, own.mask, distance);
            own.mask |= distance <= earlier_in_group ? earlier : 0;
        }
        if (closes)
            grouped.of_row(b, row)[count + __popc(earlier_closers)] = own;
        unfinished =
            __shfl_sync(ALL_LANES, closes ? 0 : own.mask, GROUPING_LANES - 1, GROUPING_LANES);
        count += __popc(closers);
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
