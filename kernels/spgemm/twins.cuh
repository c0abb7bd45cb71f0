// Twins are consecutive rows with the same columns, such as the unknowns of one node in a finite
// element model. A run of them is cut into sets of up to TWINS rows, and a warp takes a set.
#pragma once

#include "primitives/collectives.cuh"
#include "spgemm/phases.cuh"

struct TwinSet {
    int before, from; // the set's rows before this one, and from it on

    // The whole warp calls this. `twins` may be NULL. The set is cut off at `end_row`.
    DEVICE TwinSet(const bool *twins, int row, int end_row) : before(0), from(1) {
        if (!twins)
            return;
        for (unsigned starts = 0; !starts;) {
            const int earlier = row - before - lane_id();
            starts = __ballot_sync(ALL_LANES, earlier < 0 || !twins[earlier]);
            before += starts ? __ffs(starts) - 1 : WARP;
        }
        before %= TWINS;
        while (before + from < TWINS && row + from < end_row && twins[row + from])
            from++;
    }
};

// Whether the lane's entry of A names a twin of the row of B that the lane before it names.
DEVICE bool continues_run(const bool *b_twins, int k, bool exists) {
    const int previous = __shfl_up_sync(ALL_LANES, k, 1);
    return exists && lane_id() > 0 && k == previous + 1 && b_twins[k];
}
