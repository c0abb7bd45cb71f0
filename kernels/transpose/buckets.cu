#include "transpose/buckets.cuh"

#include "sort/tuning.cuh"
#include "transpose/counting_sort.cuh"
#include "transpose/passes.cuh"

namespace {

// A warp takes entries from all over one tile, and counts those that share their bucket with
// another.
__global__ void sample_tiles(Csr matrix, Buckets buckets, int *sharing) {
    const int64_t origin =
        (matrix.nnz - buckets.capacity()) / SAMPLED_TILES * (thread_in_grid() / WARP);
    const int column = matrix.columns[origin + lane_id() * (buckets.capacity() / WARP)];
    const unsigned peers = __match_any_sync(ALL_LANES, column / buckets.width);
    const int count = __syncthreads_count(__popc(peers) > 1);
    if (threadIdx.x == 0)
        atomicAdd(sharing, count);
}

Error *runs_are_long(const Csr &matrix, Buckets buckets, bool *are_long) {
    DeviceArray<int> on_device;
    int sharing = 0;
    TRY(on_device.allocate_zeroed(1));
    TRY(launch(sample_tiles, item_grid(SAMPLED_TILES * WARP), matrix, buckets, on_device.get()));
    TRY(fetch(&sharing, on_device.get()));
    *are_long = sharing >= SAMPLED_TILES * LEAST_SHARING_PER_WARP;
    return nullptr;
}

Error *run_passes(const Csr &matrix, Buckets buckets, const Csr &transposed) {
    const int64_t tile_count = divide_up(matrix.nnz, buckets.capacity());
    const int64_t runs = tile_count * (buckets.count + 1), most_chunks = buckets.count + tile_count;
    DeviceArray<unsigned> words, bases, bucket_sizes, earlier;
    DeviceArray<char> values;
    DeviceArray<uint16_t> runs_by_tile, runs_by_bucket;
    DeviceArray<Chunk> list;
    DeviceArray<int> first_rows;
    TRY(first_rows.allocate(tile_count + 1));
    TRY(bucket_sizes.allocate(buckets.count));
    SortedTiles tiles = {buckets, int(tile_count), first_rows.get(), bucket_sizes.get()};
    TRY(prepare_tiles(matrix, tiles)); // it runs while the rest is allocated
    TRY(words.allocate(matrix.nnz));
    TRY(values.allocate(matrix.nnz * int64_t(type_size(matrix.type))));
    TRY(bases.allocate(tile_count));
    TRY(runs_by_tile.allocate(runs));
    tiles.words = words.get();
    tiles.values = values.get();
    tiles.bases = bases.get();
    tiles.run_starts = runs_by_tile.get();
    TRY(sort_tiles_by_bucket(matrix, tiles));
    TRY(list.allocate(most_chunks));
    TRY(runs_by_bucket.allocate(runs));
    TRY(earlier.allocate(most_chunks * buckets.width));
    const Chunks chunks = {int(most_chunks), list.get(), runs_by_bucket.get(), earlier.get()};
    TRY(plan_chunks(tiles, chunks, transposed));
    return sort_chunks_by_column(matrix, tiles, chunks, transposed);
}

// What blocks of one size can take. Their keys are buckets in one pass and columns in the other,
// and the highest is kept for positions that have no entry.
struct Reach {
    int threads;
    int64_t keys = threads * KEYS_PER_THREAD - 1;
    int64_t fill = threads * BUCKET_ITEMS * BUCKET_FILL_PERCENT / 100;

    bool spans(const Csr &matrix) const {
        return matrix.column_count <= keys * keys;
    }

    // Otherwise the mean bucket must be fuller than `fill`.
    bool holds(const Csr &matrix) const {
        return matrix.nnz <= keys * fill;
    }

    Buckets buckets_for(const Csr &matrix) const {
        const int64_t columns = matrix.column_count;
        const int64_t width =
            std::clamp(fill * columns / matrix.nnz, divide_up(columns, keys), keys);
        return {threads, int(width), int(divide_up(columns, width))};
    }
};

bool may_beat_radix_sort(const Csr &matrix) {
    const int column_bits = bits_for(matrix.column_count);
    const bool takes_one_pass = column_bits <= RADIX_MOST_LAST_BITS,
               takes_two = column_bits <= RADIX_MOST_LAST_BITS + RADIX_MOST_BITS;
    const int64_t least =
        takes_two ? LEAST_NNZ_AGAINST_TWO_PASSES : matrix.column_count / MOST_COLUMNS_PER_ENTRY;
    return !takes_one_pass && matrix.nnz >= least && matrix.nnz <= UINT32_MAX;
}

} // namespace

Error *transpose_by_buckets(const Csr &matrix, const Csr &transposed, bool *done) {
    if (!may_beat_radix_sort(matrix))
        return nullptr;
    Reach reach = {BUCKET_MOST_THREADS / 2};
    if (!reach.spans(matrix) || !reach.holds(matrix))
        reach = {BUCKET_MOST_THREADS};
    reach = {threads_that_fit(
        reach.threads, [&](int threads) { return counting_sort_bytes(matrix.type, threads); })};
    if (!reach.spans(matrix))
        return nullptr;
    const Buckets buckets = reach.buckets_for(matrix);
    *done = reach.holds(matrix);
    if (!*done)
        TRY(runs_are_long(matrix, buckets, done));
    return *done ? run_passes(matrix, buckets, transposed) : nullptr;
}
