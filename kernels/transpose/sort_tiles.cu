// The first pass of buckets.cuh.
#include "primitives/search.cuh"
#include "transpose/counting_sort.cuh"
#include "transpose/passes.cuh"

namespace {

// Dividing by a bucket's width is multiplying by 2^this over it, rounded up. That is exact, since a
// column times a width is less.
constexpr int RECIPROCAL_BITS = 3 * SortedTiles::COLUMN_BITS;

// A warp for each tile, and one for the last entry. They also clear the buckets' sizes.
__global__ void find_first_rows(Csr matrix, SortedTiles tiles) {
    let_next_kernel_start();
    for (int64_t i = thread_in_grid(); i < tiles.buckets.count; i += gridDim.x * blockDim.x)
        tiles.bucket_sizes[i] = 0;
    const int64_t tile = thread_in_grid() / WARP;
    if (tile > tiles.count)
        return;
    const int row = warp_find_row(matrix.offsets, matrix.row_count,
                                  min(tile * tiles.buckets.capacity(), matrix.nnz - 1));
    if (lane_id() == 0)
        tiles.first_rows[tile] = row;
}

// Labels the tile's entries with their rows, counted from the first. It starts and ends with a
// barrier.
DEVICE void mark_rows(const int64_t *offsets, int64_t rows, int64_t origin, int count,
                      SegmentLabels labels) {
    __syncthreads();
    for (int64_t first = threadIdx.x; first < rows; first += ROWS_IN_FLIGHT * blockDim.x) {
        int64_t starts[ROWS_IN_FLIGHT], ends[ROWS_IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < ROWS_IN_FLIGHT; i++) {
            starts[i] = offsets[min(first + i * blockDim.x, rows)];
            ends[i] = offsets[min(first + i * blockDim.x + 1, rows)];
        }
#pragma unroll
        for (int i = 0; i < ROWS_IN_FLIGHT; i++)
            labels.mark(starts[i] - origin, ends[i] - origin, count,
                        unsigned(first + i * blockDim.x));
    }
    __syncthreads();
}

template <typename Opaque>
__global__ void LAUNCH_BOUNDS(BUCKET_MOST_THREADS, BUCKET_BLOCKS_PER_SM)
    sort_tiles(Csr matrix, SortedTiles tiles, uint64_t reciprocal) {
    const Buckets buckets = tiles.buckets;
    SharedAllocator allocator = {dynamic_shared()};
    const CountingSort<Opaque> shared(allocator, blockDim.x);
    const int64_t origin = int64_t(blockIdx.x) * buckets.capacity();
    const int count = int(min(matrix.nnz - origin, int64_t(buckets.capacity())));
    let_next_kernel_start();
    wait_for_earlier_kernel();
    const int first_row = tiles.first_rows[blockIdx.x],
              rows = tiles.first_rows[blockIdx.x + 1] - first_row + 1;
    const int *const own_columns = matrix.columns + origin + position_of(0);
    const Opaque *const own_values =
        static_cast<const Opaque *>(matrix.values) + origin + position_of(0);
    unsigned keys[BUCKET_ITEMS] = {}, labels[BUCKET_ITEMS];
    for_each_held(count, [&](int i) { keys[i] = load_once(own_columns + i * WARP); });
    for_each_held(count, [&](int i) { shared.load_value(i, own_values + i * WARP); });
    shared.counters.clear();
    shared.labels().clear();
    mark_rows(matrix.offsets + first_row, rows, origin, count, shared.labels());
    shared.labels().spread(labels);
    const bool rows_fit = rows <= SortedTiles::MOST_ROWS;
    if (!rows_fit) {
#pragma unroll
        for (int i = 0; i < BUCKET_ITEMS; i++)
            labels[i] = SortedTiles::MOST_ROWS + position_of(i);
    }
    if (threadIdx.x == 0)
        tiles.bases[blockIdx.x] = unsigned(rows_fit ? first_row : origin - SortedTiles::MOST_ROWS);
#pragma unroll
    for (int i = 0; i < BUCKET_ITEMS; i++) {
        const unsigned bucket = unsigned(keys[i] * reciprocal >> RECIPROCAL_BITS);
        shared.word(i) = (labels[i] << SortedTiles::COLUMN_BITS) + keys[i] - bucket * buckets.width;
        keys[i] = bucket;
    }
    shared.sort(count, keys);

    const SortedEntries to = {reinterpret_cast<int *>(tiles.words), tiles.values};
    shared.for_each_sorted(count, keys, [&](int place, int, unsigned word, Opaque value) {
        store_entry(to, origin + place, int(word), value);
    });
    const unsigned *const starts = shared.counters.of;
    for (int bucket = threadIdx.x; bucket <= buckets.count; bucket += blockDim.x) {
        tiles.run_starts_of(blockIdx.x)[bucket] = uint16_t(starts[bucket]);
        if (bucket < buckets.count && starts[bucket + 1] > starts[bucket])
            atomicAdd(&tiles.bucket_sizes[bucket], starts[bucket + 1] - starts[bucket]);
    }
}

} // namespace

Error *prepare_tiles(const Csr &matrix, const SortedTiles &tiles) {
    return launch(find_first_rows, item_grid((tiles.count + 1LL) * WARP), matrix, tiles);
}

Error *sort_tiles_by_bucket(const Csr &matrix, const SortedTiles &tiles) {
    const size_t bytes = counting_sort_bytes(matrix.type, tiles.buckets.threads);
    return with_opaque(matrix.type, [&](auto opaque) {
        return launch(sort_tiles<decltype(opaque)>, tiles.buckets.grid(tiles.count, bytes), matrix,
                      tiles, uint64_t(divide_up(1LL << RECIPROCAL_BITS, tiles.buckets.width)));
    });
}
