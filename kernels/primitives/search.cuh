// Searches in rising arrays, by one thread or by a warp.
#pragma once

#include "primitives/threads.cuh"

// The first place in [first, end) from which on a condition holds, or `end`.
template <typename Index, typename Holds>
DEVICE Index first_where(Index first, Index end, Holds holds) {
    while (first < end) {
        const Index middle = first + (end - first) / 2;
        if (holds(middle))
            end = middle;
        else
            first = middle + 1;
    }
    return first;
}

// The first place in [first, end) of a rising array that holds at least `target`, or `end`.
template <typename Index, typename T>
DEVICE Index lower_bound(const T *rising, Index first, Index end, T target) {
    return first_where(first, end, [&](Index at) { return rising[at] >= target; });
}

// The row that holds an entry: the last one whose offset is at most `entry`. That row is always
// among the `span` rows from `first`, and the warp's lanes probe 32 of them a step.
DEVICE int warp_find_row(const int64_t *offsets, int row_count, int64_t entry) {
    int64_t first = 0, span = row_count;
    while (span > 1) {
        const int64_t step = (span + WARP - 1) / WARP, probe = lane_id() * step;
        const bool reached = probe < span && offsets[first + probe] <= entry;
        const int64_t skipped = (__popc(__ballot_sync(ALL_LANES, reached)) - 1) * step;
        first += skipped;
        span = min(step, span - skipped);
    }
    return int(first);
}

// Consecutive entries of a matrix.
struct Stretch {
    int64_t start, end;
};

// The entries of a row that are in a range of columns. Its loads wait for one another, so both ends
// are sought together, and with several probes a step.
DEVICE Stretch stretch_of(const Csr &matrix, int row, ColumnRange range) {
    constexpr int PROBES = 3;
    const int64_t start = matrix.offsets[row];
    const int length = int(matrix.offsets[row + 1] - start), targets[] = {range.first, range.end};
    const int *const columns = matrix.columns + start;
    // Each end lies in [low, high].
    const bool ends_within = range.end < matrix.column_count;
    int lows[] = {0, ends_within ? 0 : length}, highs[] = {range.first > 0 ? length : 0, length};
    while (lows[0] < highs[0] || lows[1] < highs[1]) {
        int steps[2], below[2] = {};
#pragma unroll
        for (int side = 0; side < 2; side++) {
            steps[side] = (highs[side] - lows[side]) / (PROBES + 1) + 1;
#pragma unroll
            for (int probe = 1; probe <= PROBES; probe++) {
                const int at = lows[side] + probe * steps[side] - 1;
                below[side] += (at < highs[side] ? columns[at] : INT_MAX) < targets[side];
            }
        }
#pragma unroll
        for (int side = 0; side < 2; side++) {
            lows[side] += below[side] * steps[side];
            highs[side] = min(highs[side], lows[side] + steps[side] - 1);
        }
    }
    return {start + lows[0], start + lows[1]};
}
