// Decoupled look-back, after Merrill and Garland, "Single-pass parallel prefix scan with decoupled
// look-back" (2016): a prefix sum over tiles within one launch.
//
// A tile publishes its aggregate, which is its own count. It then adds up the aggregates of the
// tiles before it, back to one that has an inclusive prefix, and publishes its own inclusive
// prefix. A status and its count share one word, so they arrive together without a fence.
//
// It cannot deadlock. Blocks take tiles by ticket, so every earlier tile belongs to a block that
// has started, and that block publishes its aggregate without waiting for any other.
#pragma once

#include "primitives/collectives.cuh"

using Count = unsigned long long;

// A word's top bits are 2 * pass + 1 for an aggregate and 2 * pass + 2 for an inclusive prefix.
// What earlier passes left is lower and reads as not ready, so the table is zeroed only once.
struct TileStatus {
    static constexpr int COUNT_BITS = 56;
    Count word;

    static DEVICE TileStatus of(int pass, Count count, bool inclusive) {
        return {Count(2 * pass + 1 + inclusive) << COUNT_BITS | count};
    }

    DEVICE bool is_ready(int pass) const {
        return int(word >> COUNT_BITS) > 2 * pass;
    }

    DEVICE bool is_inclusive(int pass) const {
        return int(word >> COUNT_BITS) == 2 * pass + 2;
    }

    DEVICE Count count() const {
        return word % (1ULL << COUNT_BITS);
    }
};

// For one sum in one pass. A warp looks at a tile with each lane.
struct WarpLookBack {
    volatile Count *table;

    DEVICE void publish(int64_t tile, Count count, bool inclusive) const {
        table[tile] = TileStatus::of(0, count, inclusive).word;
    }

    // The exclusive prefix. Before the first tile stands an inclusive prefix of zero.
    DEVICE Count sum_before(int64_t tile) const {
        Count sum = 0;
        for (unsigned inclusive = 0; !inclusive;) {
            const TileStatus status = tile > lane_id() ? TileStatus{table[tile - 1 - lane_id()]}
                                                       : TileStatus::of(0, 0, true);
            // Both count only up to the nearest tile that is not ready.
            const unsigned waiting = __ballot_sync(ALL_LANES, !status.is_ready(0));
            const unsigned ready = ~waiting & (waiting - 1);
            inclusive = __ballot_sync(ALL_LANES, status.is_inclusive(0)) & ready;
            if (ready >> lane_id() & 1 && !(inclusive & lower_lanes()))
                sum += status.count();
            tile -= __popc(ready);
        }
        return team_sum(sum, WARP);
    }
};

// For many sums, in several passes. Each thread has its own, for one value of a digit.
struct LookBack {
    volatile Count *table;
    int pass, bits;

    DEVICE void publish(int64_t tile, Count count, bool inclusive) const {
        table[(tile << bits) + threadIdx.x] = TileStatus::of(pass, count, inclusive).word;
    }

    DEVICE Count sum_before(int64_t tile) const {
        for (Count sum = 0;;) {
            TileStatus statuses[LOOK_BACK_TILES];
#pragma unroll
            for (int i = 0; i < LOOK_BACK_TILES; i++)
                statuses[i] = tile > i ? TileStatus{table[((tile - 1 - i) << bits) + threadIdx.x]}
                                       : TileStatus::of(pass, 0, true);
#pragma unroll
            for (const TileStatus status : statuses) {
                if (!status.is_ready(pass))
                    break;
                sum += status.count();
                if (status.is_inclusive(pass))
                    return sum;
                tile--;
            }
        }
    }
};
