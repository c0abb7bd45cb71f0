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
