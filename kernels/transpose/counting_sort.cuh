// A block's stable counting sort of its entries, which both passes of buckets.cuh make.
//
// An entry is a key, a word and a value. Its place is the number of entries with a lower key, plus
// those with its own key in earlier warps, items and lanes. Keys have thousands of values, so there
// is no room for a radix sort's counters for each warp. The warps take turns at one set instead.
#pragma once

#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/shared_memory.cuh"
#include "sort/segmented_sort.cuh"
#include "transpose/positions.cuh"

// KEYS_PER_THREAD counters for each thread of the block, in shared memory. The scratch follows
// them.
struct KeyCounters {
    unsigned *of;
    int *scratch;

    HOST_DEVICE KeyCounters(SharedAllocator &allocator, int threads)
        : of(allocator.take<unsigned>(threads * KEYS_PER_THREAD)),
          scratch(allocator.take<int>(WARP)) {}

    DEVICE void clear() const {
        fill_shared<KEYS_PER_THREAD>(of, 0);
    }

    // Turns the counts, which are the given bits, into their exclusive prefix sums. It starts and
    // ends with a barrier.
    DEVICE void sum_up(unsigned count_bits = ~0U) const {
        struct alignas(16) Own {
            unsigned counts[KEYS_PER_THREAD];
        };
        __syncthreads();
        Own own = reinterpret_cast<Own *>(of)[threadIdx.x];
        unsigned sum = 0;
#pragma unroll
        for (unsigned &count : own.counts)
            sum += count &= count_bits;
        sum = block_prefix_sum(int(sum), scratch).before;
#pragma unroll
        for (unsigned &count : own.counts) {
            sum += count;
            count = sum - count;
        }
        reinterpret_cast<Own *>(of)[threadIdx.x] = own;
        __syncthreads();
    }
};

template <typename Opaque>
class CountingSort {
  public:
    KeyCounters counters;

    HOST_DEVICE CountingSort(SharedAllocator &allocator, int threads)
        : counters(allocator, threads), slots(allocator.take<unsigned>(threads * BUCKET_ITEMS)),
          values(allocator.take<Opaque>(has_bytes<Opaque> ? threads * BUCKET_ITEMS : 0)) {}

    // They lie where the words will.
    DEVICE SegmentLabels labels() const {
        return {slots};
    }

    DEVICE unsigned &word(int item) const {
        return slots[position_of(item)];
    }

    // The copy needs no register, and goes on during the sort.
    DEVICE void load_value(int item, const Opaque *from) const {
        if constexpr (has_bytes<Opaque>)
            start_copy(&values[position_of(item)], from);
    }

    // Sorts the first `count` positions. The counters must be clear, and are left with the first
    // place of each key. `keys` is overwritten with what `for_each_sorted` needs.
    DEVICE void sort(int count, unsigned (&keys)[BUCKET_ITEMS]) const {
        unsigned tags[BUCKET_ITEMS] = {}, words[BUCKET_ITEMS];
        if (warp_holds_any(count))
            find_peers(count, keys, tags);
        rank_within_keys(count, tags);
        counters.sum_up(NUMBER_MASK);
#pragma unroll
        for (int i = 0; i < BUCKET_ITEMS; i++) {
            tags[i] += counters.of[key_of(tags[i])];
            words[i] = word(i);
        }
        __syncthreads();
        if (warp_holds_any(count)) {
#pragma unroll
            for (int i = 0; i < BUCKET_ITEMS; i++)
                slots[number_of(tags[i])] = with_number(tags[i], position_of(i));
        }
        __syncthreads();
        // A thread overwrites only the slots that it has read.
#pragma unroll
        for (int i = 0; i < BUCKET_ITEMS; i++) {
            keys[i] = word(i);
            word(i) = words[i];
        }
        finish_copies();
        __syncthreads();
    }

    // Calls visit(place, key, word, value), with neighbouring places in neighbouring lanes.
    template <typename Visit>
    DEVICE void for_each_sorted(int count, const unsigned (&sorted)[BUCKET_ITEMS],
                                Visit visit) const {
        for_each_held(count, [&](int i) {
            visit(position_of(i), key_of(sorted[i]), slots[number_of(sorted[i])],
                  load_opaque<Opaque>(values, number_of(sorted[i])));
        });
    }

  private:
    // A tag has a lane, a key and a number, from its top down.
    static constexpr int NUMBER_BITS = 14, LANE_SHIFT = 27, GROUP = 8;
    static constexpr unsigned NUMBER_MASK = (1 << NUMBER_BITS) - 1;
    static_assert(BUCKET_MOST_THREADS * BUCKET_ITEMS <= NUMBER_MASK);
    unsigned *slots;
    Opaque *values;

    static DEVICE int key_of(unsigned tag) {
        return tag % (1 << LANE_SHIFT) >> NUMBER_BITS;
    }

    static DEVICE int number_of(unsigned tag) {
        return tag & NUMBER_MASK;
    }

    static DEVICE unsigned with_number(unsigned tag, unsigned number) {
        return (tag & ~NUMBER_MASK) | number_of(number);
    }

    // An item's peers are the lanes with the same key. Its tag gets the last of them, and the
    // number of them up to its own lane. Positions past the end get the highest key.
    static DEVICE void find_peers(int count, unsigned (&keys)[BUCKET_ITEMS],
                                  unsigned (&tags)[BUCKET_ITEMS]) {
        if (!warp_holds_all(count)) {
#pragma unroll
            for (int i = 0; i < BUCKET_ITEMS; i++)
                keys[i] = position_of(i) < count ? keys[i] : KEYS_PER_THREAD * blockDim.x - 1;
        }
        const unsigned first_key = __shfl_sync(ALL_LANES, keys[0], 0);
        unsigned varying = 0;
#pragma unroll
        for (const unsigned key : keys)
            varying |= key ^ first_key;
        varying = warp_or(varying);
#pragma unroll
        for (int group = 0; group < BUCKET_ITEMS; group += GROUP) {
            unsigned peers[GROUP];
#pragma unroll
            for (unsigned &same : peers)
                same = ALL_LANES;
            keep_peers(keys + group, varying, peers);
#pragma unroll
            for (int i = 0; i < GROUP; i++)
                tags[group + i] = kept_packed(((31 - __clz(peers[i])) << LANE_SHIFT) +
                                              (keys[group + i] << NUMBER_BITS) +
                                              __popc(peers[i] << (31 - lane_id())));
        }
    }

    // Leaves in each tag the number of earlier entries with its key. A turn is as short as can be:
    // the last of an item's peers adds its whole tag to the counter, of which only the number
    // counts, and the other lanes add to the scratch rather than branch.
    DEVICE void rank_within_keys(int count, unsigned (&tags)[BUCKET_ITEMS]) const {
        const int spare = KEYS_PER_THREAD * blockDim.x + lane_id();
        unsigned before[BUCKET_ITEMS]; // until the turn, the counter's offset in bytes
#pragma unroll
        for (int i = 0; i < BUCKET_ITEMS; i++)
            before[i] =
                kept_packed(int(sizeof(unsigned)) *
                            (int(tags[i] >> LANE_SHIFT) == lane_id() ? key_of(tags[i]) : spare));
        in_turns(count, WARP_POSITIONS, [&] {
#pragma unroll
            for (int i = 0; i < BUCKET_ITEMS; i++) {
                before[i] = atomicAdd(
                    reinterpret_cast<unsigned *>(reinterpret_cast<char *>(counters.of) + before[i]),
                    tags[i]);
                __syncwarp();
            }
        });
#pragma unroll
        for (int i = 0; i < BUCKET_ITEMS; i++)
            tags[i] = kept_packed(with_number(
                tags[i], __shfl_sync(ALL_LANES, before[i], tags[i] >> LANE_SHIFT) + tags[i] - 1));
    }
};

inline size_t counting_sort_bytes(ValueType type, int threads) {
    return with_opaque(type, [&](auto opaque) {
        return shared_bytes_of<CountingSort<decltype(opaque)>>(threads);
    });
}
