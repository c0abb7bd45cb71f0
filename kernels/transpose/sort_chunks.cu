// The second pass of buckets.cuh.
#include "primitives/search.cuh"
#include "transpose/chunk.cuh"

namespace {

// Gives each of a thread's items its column as its key, its row as its word, and its value.
template <typename Opaque>
DEVICE void load_entries(const Csr &matrix, const SortedTiles &tiles,
                         const unsigned (&sources)[BUCKET_ITEMS],
                         const CountingSort<Opaque> &shared, unsigned (&keys)[BUCKET_ITEMS]) {
    const int tile_bits = width_of(tiles.buckets.capacity());
    unsigned words[BUCKET_ITEMS], bases[BUCKET_ITEMS], lacking_rows = 0;
#pragma unroll
    for (int i = 0; i < BUCKET_ITEMS; i++)
        words[i] = tiles.words[sources[i]];
#pragma unroll
    for (int i = 0; i < BUCKET_ITEMS; i++)
        shared.load_value(i, static_cast<const Opaque *>(tiles.values) + sources[i]);
#pragma unroll
    for (int i = 0; i < BUCKET_ITEMS; i++)
        bases[i] = tiles.bases[sources[i] >> tile_bits];
#pragma unroll
    for (int i = 0; i < BUCKET_ITEMS; i++) {
        shared.word(i) = bases[i] + (words[i] >> SortedTiles::COLUMN_BITS);
        lacking_rows |= words[i] >> 31 << i;
        keys[i] = SortedTiles::column_of(words[i]);
    }
    for (; lacking_rows; lacking_rows &= lacking_rows - 1) {
        unsigned &word = shared.word(__ffs(lacking_rows) - 1);
        word = lower_bound(matrix.offsets + 1, 0, matrix.row_count, int64_t(word) + 1);
    }
}

template <typename Opaque>
__global__ void LAUNCH_BOUNDS(BUCKET_MOST_THREADS, BUCKET_BLOCKS_PER_SM)
    sort_chunks(Csr matrix, SortedTiles tiles, Chunks chunks, Csr transposed) {
    SharedAllocator allocator = {dynamic_shared()};
    const CountingSort<Opaque> shared(allocator, blockDim.x);
    wait_for_earlier_kernel();
    const Chunk chunk = chunks.list[blockIdx.x];
    if (chunk.count < 0)
        return;
    shared.counters.clear();
    unsigned sources[BUCKET_ITEMS], keys[BUCKET_ITEMS] = {};
    find_sources(tiles, chunks, chunk, shared.labels(), shared.counters.scratch, sources);
    if (warp_holds_any(chunk.count))
        load_entries(matrix, tiles, sources, shared, keys);
    shared.sort(chunk.count, keys);

    unsigned *const starts = shared.counters.of;
    const bool is_whole = chunk.is_whole();
    if (is_whole) {
        write_offsets(tiles.buckets, chunk, starts, transposed);
    } else { // each column's start becomes the distance from there to where its entries go
        const int width = tiles.buckets.width, first = chunk.bucket * width;
        for (int column = threadIdx.x; column < min(width, transposed.row_count - first);
             column += blockDim.x)
            starts[column] = unsigned(transposed.offsets[first + column]) +
                             chunks.earlier[int64_t(blockIdx.x) * width + column] - starts[column];
        __syncthreads();
    }
    shared.for_each_sorted(chunk.count, keys, [&](int place, int key, unsigned row, Opaque value) {
        store_entry({transposed.columns, transposed.values},
                    (is_whole ? chunk.bucket_start : starts[key]) + place, int(row), value);
    });
}

} // namespace

Error *sort_chunks_by_column(const Csr &matrix, const SortedTiles &tiles, const Chunks &chunks,
                             const Csr &transposed) {
    const size_t bytes = counting_sort_bytes(matrix.type, tiles.buckets.threads);
    return with_opaque(matrix.type, [&](auto opaque) {
        return launch(sort_chunks<decltype(opaque)>, tiles.buckets.grid(chunks.most, bytes), matrix,
                      tiles, chunks, transposed);
    });
}
