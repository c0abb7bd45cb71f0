// The dot products of a masked product whose lists are both long. The pairs are sorted by their
// longer list, so a block's pairs come in runs that share one. The block puts that list in shared
// memory, a part at a time, with a directory that narrows a search to about one entry. Its warps
// then each stream a partner through it. So a pair costs the length of its shorter list, as in
// triangle counting by hashing.
//
// Parts go by rising k, and a warp adds its matches in the order of its lanes, so each sum is added
// in order. Between two barriers only one warp touches a pair's sum.
#include "primitives/collectives.cuh"
#include "primitives/search.cuh"
#include "primitives/shared_memory.cuh"
#include "selective/masked.cuh"

namespace {

template <typename Scalar>
struct PairState {
    Scalar sum;
    int64_t next, stop; // the partner's entries that lie within the part
    int matches;
};

template <typename Scalar>
struct BlockMemory {
    PairState<Scalar> pairs[PAIRS_PER_BLOCK];
    unsigned keys[PAIRS_PER_BLOCK];
    int indices[PART_ENTRIES];
    // The part's range of k is cut into equal buckets. Each has the place of its first index.
    uint16_t directory[PART_ENTRIES + 1];
    int next_pair;
};

struct Part {
    int64_t start; // among its matrix's entries
    int length, lowest, highest;
    unsigned scale;

    DEVICE int bucket_of(int k) const {
        return int(__umulhi(unsigned(k - lowest), scale));
    }
};

// Ends with a barrier.
template <typename Scalar>
DEVICE Part load_part(BlockMemory<Scalar> &memory, const int *indices, int64_t start, int length) {
    Part part = {start, length, indices[start], indices[start + length - 1]};
    const uint64_t buckets = min(2 * length, PART_ENTRIES),
                   range = uint64_t(part.highest - part.lowest) + 1;
    part.scale = unsigned(min((buckets << 32) / range, uint64_t(UINT_MAX)));
    for (int i = threadIdx.x; i < length; i += PAIR_THREADS) {
        const int k = memory.indices[i] = indices[start + i], own = part.bucket_of(k);
        for (int bucket = i ? part.bucket_of(indices[start + i - 1]) + 1 : 0; bucket <= own;
             bucket++)
            memory.directory[bucket] = uint16_t(i);
        if (i == length - 1)
            memory.directory[own + 1] = uint16_t(length);
    }
    __syncthreads();
    return part;
}

template <typename Scalar>
DEVICE void stream_partner(const MaskedLaunch &work, const BlockMemory<Scalar> &memory, Part part,
                           int side, PairState<Scalar> &pair) {
    const Csr &own = work.lists[side], &partner = work.lists[!side];
    const int *const indices = partner.columns + pair.next;
    const int length = int(pair.stop - pair.next);
    Scalar sum = pair.sum;
    int matches = 0;
    for (int first = lane_id(); first - lane_id() < length; first += PAIR_LOADS * WARP) {
        int ks[PAIR_LOADS];
#pragma unroll
        for (int i = 0; i < PAIR_LOADS; i++)
            ks[i] = first + i * WARP < length ? indices[first + i * WARP] : -1;
#pragma unroll
        for (int i = 0; i < PAIR_LOADS; i++) {
            int at = 0;
            if (ks[i] >= 0) {
                const int bucket = part.bucket_of(ks[i]);
                at = lower_bound(memory.indices, int(memory.directory[bucket]),
                                 memory.directory[bucket + 1] - 1, ks[i]);
            }
            const bool matched = memory.indices[at] == ks[i];
            matches += matched;
            if (work.counts)
                continue;
            const Scalar own_value =
                matched ? static_cast<const Scalar *>(own.values)[part.start + at] : Scalar{};
            const Scalar other =
                matched ? static_cast<const Scalar *>(partner.values)[pair.next + first + i * WARP]
                        : Scalar{};
            for (unsigned left = __ballot_sync(ALL_LANES, matched); left; left &= left - 1)
                sum = multiply_add(shuffle_from(side ? other : own_value, __ffs(left) - 1),
                                   shuffle_from(side ? own_value : other, __ffs(left) - 1), sum);
        }
    }
    matches = warp_sum(matches);
    __syncwarp();
    if (lane_id() == 0) {
        pair.sum = sum;
        pair.matches += matches;
    }
}

template <typename Scalar>
__global__ void __launch_bounds__(PAIR_THREADS)
    multiply_runs(const __grid_constant__ MaskedLaunch work, LongPairs pairs, int64_t pair_count) {
    auto &memory = *reinterpret_cast<BlockMemory<Scalar> *>(dynamic_shared());
    const int64_t origin = int64_t(blockIdx.x) * PAIRS_PER_BLOCK;
    const int count = int(min(pair_count - origin, int64_t(PAIRS_PER_BLOCK))), own = threadIdx.x;
    const int64_t value = own < count ? pairs.values[origin + own] : 0;
    if (own < count) {
        memory.keys[own] = unsigned(pairs.keys[origin + own]);
        memory.pairs[own] = {};
    }
    __syncthreads();
    for (int first = 0, end = 0; first < count; first = end) {
        const unsigned key = memory.keys[first];
        const int side = key & 1;
        const Csr &longer = work.lists[side], &partners = work.lists[!side];
        end = lower_bound(memory.keys, first + 1, count, key + 1);
        for (int64_t start = longer.offsets[key >> 1], stop = longer.offsets[(key >> 1) + 1];
             start < stop; start += PART_ENTRIES) {
            const int length = int(min(stop - start, int64_t(PART_ENTRIES)));
            if (own >= first && own < end) {
                const int64_t partner_end = partners.offsets[int(value) + 1];
                PairState<Scalar> &pair = memory.pairs[own];
                pair.next = lower_bound(partners.columns, partners.offsets[int(value)], partner_end,
                                        longer.columns[start]);
                pair.stop = lower_bound(partners.columns, pair.next, partner_end,
                                        longer.columns[start + length - 1] + 1);
            }
            if (own == 0)
                memory.next_pair = first + PAIR_THREADS / WARP;
            const Part part = load_part(memory, longer.columns, start, length);
            for (int next = first + warp_id(); next < end;) {
                stream_partner(work, memory, part, side, memory.pairs[next]);
                next =
                    __shfl_sync(ALL_LANES, lane_id() == 0 ? atomicAdd(&memory.next_pair, 1) : 0, 0);
            }
            __syncthreads();
        }
    }
    if (own < count) {
        const PairState<Scalar> pair = memory.pairs[own];
        static_cast<Scalar *>(work.sums.values)[value >> 32] =
            work.counts ? sum_of_ones<Scalar>(pair.matches) : pair.sum;
        work.exists[value >> 32] = pair.matches;
    }
}

} // namespace

Error *multiply_long_pairs(const MaskedLaunch &work, LongPairs pairs, int64_t count) {
    return with_scalar(work.sums.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        return launch(
            multiply_runs<Scalar>,
            {divide_up(count, PAIRS_PER_BLOCK), PAIR_THREADS, sizeof(BlockMemory<Scalar>)}, work,
            pairs, count);
    });
}
