// What the passes of buckets.cuh hand on to each other, and what the host calls for each.
#pragma once

#include "primitives/threads.cuh"
#include "transpose/tuning.cuh"

struct Buckets {
    int threads; // of every block
    int width;   // in columns
    int count;

    // The entries of a tile, and the most of a chunk.
    HOST_DEVICE int capacity() const {
        return threads * BUCKET_ITEMS;
    }

    Grid grid(int64_t blocks, size_t shared_bytes) const {
        return {blocks, threads, shared_bytes, nullptr, true};
    }
};

// An entry's word has its column within the bucket, and above that its row, counted from its tile's
// base. In a tile with too many empty rows for that, the word's top bit is set, and that sum is the
// entry's place in the matrix instead.
struct SortedTiles {
    static constexpr int COLUMN_BITS = 12, MOST_ROWS = 1 << (31 - COLUMN_BITS);
    static_assert(BUCKET_MOST_THREADS * KEYS_PER_THREAD <= 1 << COLUMN_BITS);
    Buckets buckets;
    int count;
    int *first_rows; // of each tile, and the last entry's
    unsigned *bucket_sizes;
    unsigned *words;
    void *values;
    unsigned *bases;
    uint16_t *run_starts; // for each tile, those of the buckets and their end

    static DEVICE int column_of(unsigned word) {
        return word % (1 << COLUMN_BITS);
    }

    DEVICE uint16_t *run_starts_of(int tile) const {
        return run_starts + int64_t(tile) * (buckets.count + 1);
    }
};

// What a block takes in the second pass: `count` of a bucket's entries, from `first` on. A bucket
// that overfills a block is split into several.
struct Chunk {
    int bucket, count;
    unsigned first, bucket_start, bucket_size;

    DEVICE bool is_whole() const {
        return unsigned(count) == bucket_size;
    }
};

struct Chunks {
    int most;
    Chunk *list;          // any after the last have a count of -1
    uint16_t *run_starts; // those of the tiles, transposed
    // For each chunk of a split bucket, and each of its columns: the entries in earlier chunks.
    unsigned *earlier;
};

// They are called in this order, and each fills arrays that the caller has allocated.
// The first needs only `first_rows` and `bucket_sizes`.
Error *prepare_tiles(const Csr &matrix, const SortedTiles &tiles);
Error *sort_tiles_by_bucket(const Csr &matrix, const SortedTiles &tiles);
// It also writes the offsets of the buckets that are split.
Error *plan_chunks(const SortedTiles &tiles, const Chunks &chunks, const Csr &transposed);
Error *sort_chunks_by_column(const Csr &matrix, const SortedTiles &tiles, const Chunks &chunks,
                             const Csr &transposed);
