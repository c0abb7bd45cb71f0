// Prefix sums, reductions and shuffles across a team or a block.
#pragma once

#include "primitives/threads.cuh"

// Every lane of the warp calls these, whatever its team.
template <int Lanes = WARP, typename T>
DEVICE T team_inclusive_sum(T value) {
#pragma unroll
    for (int distance = 1; distance < Lanes; distance *= 2) {
        const T earlier = __shfl_up_sync(ALL_LANES, value, distance, Lanes);
        if (lane_id() % Lanes >= distance)
            value += earlier;
    }
    return value;
}

template <typename T>
DEVICE T team_sum(T value, int lanes) {
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

// Over the whole warp, for an int or an unsigned. From sm_80 on, each is one instruction.
#if __CUDA_ARCH__ >= 800
#define WARP_REDUCTION(name, instruction, combined)                                                \
    template <typename T>                                                                          \
    DEVICE T name(T value) {                                                                       \
        return instruction(ALL_LANES, value);                                                      \
    }
#else
#define WARP_REDUCTION(name, instruction, combined)                                                \
    template <typename T>                                                                          \
    DEVICE T name(T value) {                                                                       \
        for (int distance = WARP / 2; distance > 0; distance /= 2) {                               \
            const T other = __shfl_xor_sync(ALL_LANES, value, distance);                           \
            value = (combined);                                                                    \
        }                                                                                          \
        return value;                                                                              \
    }
#endif
WARP_REDUCTION(warp_sum, __reduce_add_sync, value + other)
WARP_REDUCTION(warp_min, __reduce_min_sync, min(value, other))
WARP_REDUCTION(warp_max, __reduce_max_sync, max(value, other))
WARP_REDUCTION(warp_or, __reduce_or_sync, value | other)

// Applies a shuffle to each 32-bit word of any value.
template <typename T, typename Shuffle>
DEVICE T shuffle_words(T value, Shuffle shuffle) {
    unsigned words[sizeof value / 4];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (unsigned &word : words)
        word = shuffle(word);
    memcpy(&value, words, sizeof value);
    return value;
}

template <typename T>
DEVICE T shuffle_up(T value, int distance) {
    return shuffle_words(value,
                         [&](unsigned word) { return __shfl_up_sync(ALL_LANES, word, distance); });
}

template <typename T>
DEVICE T shuffle_from(T value, int lane) {
    return shuffle_words(value, [&](unsigned word) { return __shfl_sync(ALL_LANES, word, lane); });
}

// Gives each lane that wants one its own place in a list, by one atomic addition to the list's
// count.
DEVICE int64_t warp_claim(bool wants, unsigned long long *count) {
    const unsigned wanting = __ballot_sync(ALL_LANES, wants);
    unsigned long long first = 0;
    if (lane_id() == 0 && wanting)
        first = atomicAdd(count, __popc(wanting));
    return int64_t(__shfl_sync(ALL_LANES, first, 0)) + __popc(wanting & lower_lanes());
}

// For each item, keeps in `peers` the lanes whose key equals this lane's in the given bits. With
// many distinct keys, a ballot for each bit is quicker than __match_any_sync.
template <typename Key, int Items>
DEVICE void keep_peers(const Key *keys, unsigned bits, unsigned (&peers)[Items]) {
    for (; bits; bits &= bits - 1) {
        const unsigned bit = bits & -bits;
#pragma unroll
        for (int i = 0; i < Items; i++) {
            const unsigned set = __ballot_sync(ALL_LANES, keys[i] & bit);
            peers[i] &= keys[i] & bit ? set : ~set;
        }
    }
}

// The warps that hold any of `count` items call act() one after another, with a barrier before
// each. The whole block calls this.
template <typename Act>
DEVICE void in_turns(int count, int per_warp, Act act) {
    for (int turn = 0; turn * per_warp < count; turn++) {
        __syncthreads();
        if (turn == warp_id())
            act();
    }
}

// The block's number in the order in which blocks start. It holds a barrier.
DEVICE unsigned take_ticket(unsigned *tickets) {
    __shared__ unsigned ticket;
    if (threadIdx.x == 0)
        ticket = atomicAdd(tickets, 1);
    __syncthreads();
    return ticket;
}

struct PrefixSum {
    int before, total;
};

// The exclusive prefix sum over the block's threads, and the total. `scratch` has an int for each
// warp. The barrier here comes between writing it and reading it; the caller must put another
// before its next use.
DEVICE PrefixSum block_prefix_sum(int value, int *scratch) {
    const int inclusive = team_inclusive_sum(value);
    if (lane_id() == WARP - 1)
        scratch[warp_id()] = inclusive;
    __syncthreads();
    const int of_warp = lane_id() < int(blockDim.x) / WARP ? scratch[lane_id()] : 0;
    return {inclusive - value + warp_sum(lane_id() < warp_id() ? of_warp : 0), warp_sum(of_warp)};
}
