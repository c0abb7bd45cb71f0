// The three steps of ESC for a block, which medium and long rows share.
//
// A chunk is up to blockDim.x consecutive entries of A's row. Its products are numbered by rising
// k, and a batch is up to blockDim.x * ITEMS consecutive ones. The sort ranks a batch by (slot,
// entry) in a bitmap. No two products have both in common, so the ranks are a permutation, and each
// slot's run is in order of k. One thread then adds up each run.
//
// Winter, Mlakar, Zayer, Seidel and Steinberger, "Adaptive sparse matrix-matrix multiplication on
// the GPU" (2019), also get repeatable bits from a fixed schedule in shared memory. We go further
// in fixing the order to that of a sequential product, at the price of adding each run serially.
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

    DEVICE int entry_of(int product) const {
        return lower_bound(ends, 0, a_nnz, product + 1);
    }

    // Finds the entry and the column of each striped item in the batch from `first_product` on.
    DEVICE void expand(const Csr &b, int first_product, int (&entry)[ITEMS],
                       int (&column)[ITEMS]) const {
        int reached = entry_of(first_product + striped_item(0));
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
            column[i] = product < products ? b.columns[entry_of_b(entry[i], product)] : 0;
        }
    }

    DEVICE int64_t entry_of_b(int entry, int product) const {
        return shifts[entry] + product;
    }

    DEVICE Scalar value_of_a(int entry) const {
        return values[entry];
    }

  private:
    int *const ends;
    int64_t *const shifts;
    Scalar *const values;
};

// Sort and compress. It holds a batch's products in order of slot and then of entry, each as B's
// value and a tag with those two numbers. They overlay the bitmap that ranked them.
template <typename Scalar>
class SortedProducts {
  public:
    static constexpr int ENTRY_BITS = 10;
    static_assert(std::max(WIDE_LONG_THREADS, medium_threads(MEDIUM_LAST)) <= 1 << ENTRY_BITS);
    RankedBitmap bitmap;

    HOST_DEVICE SortedProducts(SharedAllocator &allocator, int threads, int *scratch) {
        SharedAllocator overlay = allocator;
        bitmap = RankedBitmap(overlay, threads, scratch);
        b_values = allocator.take<Scalar>(threads * ITEMS);
        tags = allocator.take<int>(threads * ITEMS);
        allocator.cover(overlay);
    }

    // Two ints for each item, free while the bitmap is not in use and until `sort`.
    DEVICE int *spare() const {
        return reinterpret_cast<int *>(b_values);
    }

    static DEVICE int tag(int slot, int entry) {
        return slot << ENTRY_BITS | entry;
    }

    static DEVICE int slot_of(int tag) {
        return tag >> ENTRY_BITS;
    }

    static DEVICE int entry_of(int tag) {
        return tag & ((1 << ENTRY_BITS) - 1);
    }

    // On entry, `ranks` orders the items by all but the low `slot_bits` of their slots. The first
    // barrier here waits until nobody reads the bitmap, which the products overwrite, and the
    // second publishes them.
    DEVICE void sort(const Csr &b, const EntryChunk<Scalar> &chunk, int first_product,
                     const int (&item_tags)[ITEMS], int slot_bits, KeyRanks &ranks) {
        const int first_entry = chunk.entry_of(first_product);
        const int last_entry = chunk.entry_of(first_product + ranks.count - 1);
        const int entry_bits = width_of(last_entry - first_entry + 1);
        ranks.refine(bitmap, slot_bits + entry_bits, [&](int i) {
            return slot_of(item_tags[i]) << entry_bits | (entry_of(item_tags[i]) - first_entry);
        });
        Scalar loaded[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (ranks.holds(i))
                loaded[i] = static_cast<const Scalar *>(b.values)[chunk.entry_of_b(
                    entry_of(item_tags[i]), first_product + striped_item(i))];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            if (ranks.holds(i)) {
                b_values[ranks.of[i]] = loaded[i];
                tags[ranks.of[i]] = item_tags[i];
            }
        }
        __syncthreads();
    }

    // The thread at the head of each slot's run adds the run to +0 or, if this `Continues` earlier
    // batches, to the sum so far. A slot has one run, so no two threads touch one sum.
    template <bool Continues>
    DEVICE void compress(const EntryChunk<Scalar> &chunk, int count, Scalar *sums) const {
        int heads[ITEMS];
        Scalar so_far[ITEMS] = {};
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const int place = i * blockDim.x + threadIdx.x;
            heads[i] = place < count ? tags[place] : -1;
            if (place > 0 && place < count && slot_of(tags[place - 1]) == slot_of(heads[i]))
                heads[i] = -1;
            if (Continues && heads[i] >= 0)
                so_far[i] = sums[slot_of(heads[i])];
        }
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            if (heads[i] < 0)
                continue;
            int place = i * blockDim.x + threadIdx.x, next = heads[i];
            do {
                so_far[i] =
                    multiply_add(chunk.value_of_a(entry_of(next)), b_values[place], so_far[i]);
                next = ++place < count ? tags[place] : -1;
            } while (slot_of(next) == slot_of(heads[i]));
            sums[slot_of(heads[i])] = so_far[i];
        }
    }

    // The same where runs are long: a thread for each slot finds both ends of its run first, so
    // that no load waits for the one before.
    DEVICE void compress_by_slot(const EntryChunk<Scalar> &chunk, int count, int slots,
                                 Scalar *sums) const {
        for (int slot = threadIdx.x; slot < slots; slot += blockDim.x) {
            Scalar sum = sums[slot];
            const int first = lower_bound(tags, 0, count, tag(slot, 0)),
                      end = lower_bound(tags, 0, count, tag(slot + 1, 0));
#pragma unroll ITEMS
            for (int place = first; place < end; place++)
                sum = multiply_add(chunk.value_of_a(entry_of(tags[place])), b_values[place], sum);
            sums[slot] = sum;
        }
    }

  private:
    Scalar *b_values;
    int *tags;
};

// The symbolic phase needs only a chunk and a bitmap.
struct SymbolicShared {
    EntryChunk<NoValue> chunk;
    RankedBitmap bitmap;

    HOST_DEVICE SymbolicShared(SharedAllocator &allocator, int threads)
        : chunk(allocator, threads), bitmap(allocator, threads, chunk.scratch) {}
};
