// A position is the place of one of a block's BUCKET_ITEMS striped items, before they are sorted.
#pragma once

#include "primitives/shared_memory.cuh"
#include "transpose/tuning.cuh"

constexpr int WARP_POSITIONS = WARP * BUCKET_ITEMS;

DEVICE int position_of(int item) {
    return striped_item<BUCKET_ITEMS>(item);
}

DEVICE bool warp_holds_any(int count) {
    return warp_id() * WARP_POSITIONS < count;
}

DEVICE bool warp_holds_all(int count) {
    return (warp_id() + 1) * WARP_POSITIONS <= count;
}

// Calls visit(item) for a thread's items among the first `count` positions. A full warp has no
// branch for each, so their loads overlap.
template <typename Visit>
DEVICE void for_each_held(int count, Visit visit) {
    if (warp_holds_all(count)) {
#pragma unroll
        for (int i = 0; i < BUCKET_ITEMS; i++)
            visit(i);
        return;
    }
#pragma unroll
    for (int i = 0; i < BUCKET_ITEMS; i++)
        if (position_of(i) < count)
            visit(i);
}

// Gives each position the label of the segment that holds it. A label is written only where its
// segment starts and where it enters another warp's positions, and shuffles spread it from there.
struct SegmentLabels {
    static constexpr unsigned NONE = ~0U;
    unsigned *marks;

    // A barrier must follow this, and another the calls of `mark`.
    DEVICE void clear() const {
        fill_shared<BUCKET_ITEMS>(marks, NONE);
    }

    // Of the segment, only the part within the first `count` positions matters.
    DEVICE void mark(int64_t start, int64_t end, int count, unsigned label) const {
        const int stop = int(min(max(end, int64_t(0)), int64_t(count)));
        for (int at = int(min(max(start, int64_t(0)), int64_t(count))); at < stop;
             at = (at | (WARP_POSITIONS - 1)) + 1)
            marks[at] = label;
    }

    DEVICE void spread(unsigned (&labels)[BUCKET_ITEMS]) const {
        unsigned carried = 0;
#pragma unroll
        for (int i = 0; i < BUCKET_ITEMS; i++) {
            const unsigned own = marks[position_of(i)];
            const unsigned starts = __ballot_sync(ALL_LANES, own != NONE) << (31 - lane_id());
            const unsigned nearest = __shfl_sync(ALL_LANES, own, lane_id() - __clz(starts));
            labels[i] = starts ? nearest : carried;
            carried = __shfl_sync(ALL_LANES, labels[i], WARP - 1);
        }
    }
};
