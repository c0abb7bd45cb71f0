// ESC for a block, which medium and long rows share.
//
// A chunk is up to blockDim.x consecutive entries of A's row. Its products are numbered by rising
// k, and a batch is up to blockDim.x * ITEMS consecutive ones. Only their columns are sorted, by
// ranking them in a bitmap, which gives each product its slot. The products stay in registers, and
// the warps take turns to add theirs to the sums in shared memory, so each sum grows in order of k.
//
// Winter, Mlakar, Zayer, Seidel and Steinberger, "Adaptive sparse matrix-matrix multiplication on
// the GPU" (2019), also get repeatable bits from a fixed schedule in shared memory. We go further
// in fixing the order to that of a sequential product, at the price of those turns.
#pragma once

#include "primitives/bitmap_rank.cuh"
#include "primitives/collectives.cuh"
#include "primitives/search.cuh"
#include "primitives/shared_memory.cuh"
#include "spgemm/phases.cuh"

// Expand. The chunk has an entry of A for each thread. Entry e owns the product numbers from ends[e
// - 1] up to ends[e], and product p multiplies B's entry shifts[e] + p.
template <typename Scalar>
class EntryChunk {
  public:
    int *const scratch; // for block_prefix_sum
    int a_nnz = 0, products = 0;

    HOST_DEVICE EntryChunk(SharedAllocator &allocator, int threads)
        : scratch(allocator.take<int>(WARP)), ends(allocator.take<int>(threads)),
          shifts(allocator.take<int64_t>(threads)),
          values(allocator.take<Scalar>(has_bytes<Scalar> ? threads : 0)) {}

    // Takes the entries from `first` up to `end`, as many as fit, and of their products those in a
    // range of columns. The first barrier waits for those who still read the last chunk, and the
    // last publishes this one.
    DEVICE void load(const DeviceFactors &factors, int64_t first, int64_t end, ColumnRange range) {
        const Csr &a = factors.a, &b = factors.b;
        a_nnz = int(min(end - first, int64_t(blockDim.x)));
        Stretch stretch = {};
        Scalar value = {};
        if (int(threadIdx.x) < a_nnz) {
            const int k = a.columns[first + threadIdx.x];
            if constexpr (has_bytes<Scalar>)
                value = static_cast<const Scalar *>(a.values)[first + threadIdx.x];
            stretch = stretch_of(b, k, range);
        }
        const int length = int(stretch.end - stretch.start);
        __syncthreads();
        const PrefixSum sums = block_prefix_sum(length, scratch);
        ends[threadIdx.x] = sums.before + length;
        shifts[threadIdx.x] = stretch.start - sums.before;
        if constexpr (has_bytes<Scalar>)
            values[threadIdx.x] = value;
        products = sums.total;
        __syncthreads();
    }

    // Finds the entry and the column of each striped item in the batch from `first_product` on.
    DEVICE void expand(const Csr &b, int first_product, int (&entry)[ITEMS],
                       int (&column)[ITEMS]) const {
        int reached = lower_bound(ends, 0, a_nnz, first_product + striped_item(0) + 1);
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const int product = first_product + striped_item(i);
            while (product < products && product >= ends[reached])
                reached++;
            entry[i] = product < products ? reached : 0;
        }
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const int product = first_product + striped_item(i);
            column[i] = product < products ? b.columns[shifts[entry[i]] + product] : 0;
        }
    }

    DEVICE Scalar value_of_b(const Csr &b, int entry, int product) const {
        return static_cast<const Scalar *>(b.values)[shifts[entry] + product];
    }

    DEVICE Scalar value_of_a(int entry) const {
        return values[entry];
    }

  private:
    int *const ends;
    int64_t *const shifts;
    Scalar *const values;
};

// Compress. It holds a thread's products in the batch from `first_product` on.
template <typename Scalar>
class ProductBatch {
  public:
    DEVICE ProductBatch(const Csr &b, const EntryChunk<Scalar> &chunk, int first_product,
                        const int (&entry)[ITEMS], const int (&slot)[ITEMS])
        : chunk(chunk), count(min(chunk.products - first_product, int(blockDim.x) * ITEMS)) {
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            tags[i] = kept_packed(slot[i] << SLOT_SHIFT | entry[i] << ENTRY_SHIFT);
            b_values[i] = holds(i) ? chunk.value_of_b(b, entry[i], first_product + striped_item(i))
                                   : Scalar{};
        }
    }

    // Where each sum has one product.
    DEVICE void store_in(Scalar *sums) const {
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (holds(i))
                sums[tags[i] >> SLOT_SHIFT] = multiply_add(a_value(tags[i]), b_values[i], Scalar{});
    }

    // An item's peers are the lanes with the same slot, and their sum passes from each to the next.
    // This starts with a barrier, and another must come before the sums are read.
    DEVICE void add_to(Scalar *sums) {
        const bool has_one_entry = have_one_entry(0, ITEMS - 1);
        unsigned most_peers[ITEMS / 4] = {}; // a byte for each item
        if (!has_one_entry && warp_id() * WARP * ITEMS < count) {
#pragma unroll
            for (int i = 0; i < ITEMS; i++)
                most_peers[i / 4] |= find_peers(i) << i % 4 * 8;
        }
        in_turns(count, WARP * ITEMS, [&] {
            if (has_one_entry)
                return add_distinct_to(sums);
#pragma unroll
            for (int i = 0; i < ITEMS; i++) {
                const unsigned tag = kept_packed(tags[i]);
                const Scalar a = a_value(tag);
                Scalar &stored = sums[tag >> SLOT_SHIFT];
                Scalar sum = multiply_add(a, b_values[i], tag & IS_FIRST ? stored : Scalar{});
#pragma unroll 1
                for (int left = uint8_t(kept_packed(most_peers[i / 4]) >> i % 4 * 8); left > 1;
                     left--) {
                    const Scalar so_far = shuffle_from(sum, tag % WARP);
                    sum = tag & IS_FIRST ? sum : multiply_add(a, b_values[i], so_far);
                }
                __syncwarp();
                if (tag & IS_LAST)
                    stored = sum;
                __syncwarp();
            }
        });
    }

  private:
    // From its top down, a tag has the slot, the entry, two flags and the previous peer's lane.
    static constexpr int SLOT_SHIFT = 17, ENTRY_SHIFT = 7, IS_LAST = 2 * WARP, IS_FIRST = WARP;
    static_assert(WIDE_LONG_THREADS * OPEN_SUMS_PER_THREAD <= 1 << (31 - SLOT_SHIFT) &&
                  WIDE_LONG_THREADS <= 1 << (SLOT_SHIFT - ENTRY_SHIFT));
    const EntryChunk<Scalar> &chunk;
    const int count;
    unsigned tags[ITEMS];
    Scalar b_values[ITEMS];

    DEVICE bool holds(int item) const {
        return striped_item(item) < count;
    }

    static DEVICE int entry_of(unsigned tag) {
        return tag % (1 << SLOT_SHIFT) >> ENTRY_SHIFT;
    }

    DEVICE Scalar a_value(unsigned tag) const {
        return chunk.value_of_a(entry_of(tag));
    }

    // Whether all lanes hold these items and those between, and from one entry, whose slots are
    // distinct.
    DEVICE bool have_one_entry(int first, int last) const {
        const int entry = __shfl_sync(ALL_LANES, entry_of(tags[first]), 0);
        return __all_sync(ALL_LANES, holds(last) && entry_of(tags[last]) == entry);
    }

    // No load waits for a store here.
    DEVICE void add_distinct_to(Scalar *sums) const {
        constexpr int TOGETHER = ITEMS / 2;
        const Scalar a = a_value(tags[0]);
#pragma unroll
        for (int first = 0; first < ITEMS; first += TOGETHER) {
            Scalar so_far[TOGETHER];
#pragma unroll
            for (int i = 0; i < TOGETHER; i++)
                so_far[i] = sums[kept_packed(tags[first + i]) >> SLOT_SHIFT];
#pragma unroll
            for (int i = 0; i < TOGETHER; i++)
                sums[kept_packed(tags[first + i]) >> SLOT_SHIFT] =
                    multiply_add(a, b_values[first + i], so_far[i]);
        }
    }

    // Completes the item's tag, and returns the most peers that any lane has. Matching takes long
    // where slots differ, so it is spared where they must.
    DEVICE int find_peers(int item) {
        if (have_one_entry(item, item)) {
            tags[item] |= IS_FIRST | IS_LAST;
            return 1;
        }
        const unsigned matches =
            __match_any_sync(ALL_LANES, holds(item) ? tags[item] >> SLOT_SHIFT : ~0U);
        const unsigned peers = holds(item) ? matches : 0, lower = peers & lower_lanes();
        if (peers)
            tags[item] |=
                (lower ? 31 - __clz(lower) : IS_FIRST) | (peers >> lane_id() == 1 ? IS_LAST : 0);
        return warp_max(__popc(peers));
    }
};

// The symbolic phase needs only a chunk and a bitmap.
struct SymbolicShared {
    EntryChunk<NoValue> chunk;
    RankedBitmap bitmap;

    HOST_DEVICE SymbolicShared(SharedAllocator &allocator, int threads)
        : chunk(allocator, threads), bitmap(allocator, threads, chunk.scratch) {}
};
