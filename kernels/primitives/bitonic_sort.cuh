// A team sorts some keys a lane in registers, by the bitonic network of Batcher, "Sorting networks
// and their applications" (1968).
//
// Comparisons within a lane are between registers, and those across lanes are shuffles, so it needs
// neither shared memory nor barriers. The network is not stable: a caller that needs ties in order
// puts each key's place in its low bits.
#pragma once

#include "primitives/threads.cuh"

template <typename Key>
DEVICE void order_pair(Key &low, Key &high) {
    const Key least = min(low, high);
    high = max(low, high);
    low = least;
}

template <typename Key>
DEVICE Key keep_own_half(Key own, Key offered, int partner_mask, bool upper) {
    const Key other = __shfl_xor_sync(ALL_LANES, offered, partner_mask);
    return upper ? max(own, other) : min(own, other);
}

// Sorts each run of 2 * first_distance keys, given that each is bitonic.
template <typename Key, int Keys>
DEVICE void merge_in_lane(Key (&keys)[Keys], int first_distance) {
#pragma unroll
    for (int distance = first_distance; distance > 0; distance /= 2)
#pragma unroll
        for (int i = 0; i < Keys; i++)
            if (!(i & distance))
                order_pair(keys[i], keys[i | distance]);
}

// Every lane of the warp calls this. Afterwards the team's lane l holds the keys from place l *
// Keys on.
template <int Lanes, typename Key, int Keys>
DEVICE void bitonic_sort(Key (&keys)[Keys]) {
    // Before each round, every run of `run` keys is sorted. A merge opens by comparing a run with
    // its neighbour reversed, so no run ever has to descend.
#pragma unroll
    for (int run = 1; run < Keys; run *= 2) {
#pragma unroll
        for (int i = 0; i < Keys; i++)
            if (!(i & run))
                order_pair(keys[i], keys[i ^ (2 * run - 1)]);
        merge_in_lane(keys, run / 2);
    }
    // The same, with runs of `run` lanes.
#pragma unroll
    for (int run = 1; run < Lanes; run *= 2) {
#pragma unroll
        for (int i = 0; i < Keys / 2; i++) {
            const Key front = keys[i], back = keys[Keys - 1 - i];
            keys[i] = keep_own_half(front, back, 2 * run - 1, lane_id() & run);
            keys[Keys - 1 - i] = keep_own_half(back, front, 2 * run - 1, lane_id() & run);
        }
#pragma unroll
        for (int distance = run / 2; distance > 0; distance /= 2)
#pragma unroll
            for (int i = 0; i < Keys; i++)
                keys[i] = keep_own_half(keys[i], keys[i], distance, lane_id() & distance);
        merge_in_lane(keys, Keys / 2);
    }
}
