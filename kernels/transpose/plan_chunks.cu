// Between the passes of buckets.cuh: lists the chunks, and lays each bucket's runs side by side.
// The columns of a split bucket are counted, so that each chunk knows where its part of a column
// goes.
#include "transpose/chunk.cuh"

namespace {

// The places in the list of those chunks whose buckets are split.
struct SplitChunks {
    int *count, *places;
};

DEVICE int chunks_for(unsigned size, Buckets buckets) {
    return int((max(size, 1U) - 1) / buckets.capacity() + 1);
}

// One block. An empty bucket has a chunk too, which writes its offsets.
__global__ void __launch_bounds__(LONE_BLOCK_THREADS)
    list_chunks(SortedTiles tiles, Chunks chunks, SplitChunks split) {
    __shared__ int scratch[2][WARP], split_count;
    if (threadIdx.x == 0)
        split_count = 0;
    wait_for_earlier_kernel();
    let_next_kernel_start();
    unsigned entries = 0;
    int listed = 0;
    for (int first_bucket = 0; first_bucket < tiles.buckets.count; first_bucket += blockDim.x) {
        const int bucket = first_bucket + threadIdx.x;
        const unsigned size = bucket < tiles.buckets.count ? tiles.bucket_sizes[bucket] : 0;
        const int parts = bucket < tiles.buckets.count ? chunks_for(size, tiles.buckets) : 0;
        const PrefixSum starts = block_prefix_sum(int(size), scratch[0]),
                        places = block_prefix_sum(parts, scratch[1]);
        const int first_split = parts > 1 ? atomicAdd(&split_count, parts) : 0;
        unsigned first = 0;
        for (int part = 0; part < parts; part++) {
            const int place = listed + places.before + part;
            const int count = int((size - first) / (parts - part));
            chunks.list[place] = {bucket, count, first, entries + starts.before, size};
            if (parts > 1)
                split.places[first_split + part] = place;
            first += count;
        }
        entries += starts.total;
        listed += places.total;
    }
    for (int unused = listed + threadIdx.x; unused < chunks.most; unused += blockDim.x)
        chunks.list[unused] = {0, -1};
    __syncthreads();
    if (threadIdx.x == 0)
        *split.count = split_count;
}

// A block turns a square of the table. It runs beside list_chunks, which has waited for the tiles.
__global__ void __launch_bounds__(TILE_THREADS) transpose_runs(SortedTiles tiles, Chunks chunks) {
    __shared__ uint16_t square[RUN_SQUARE_SIDE][RUN_SQUARE_SIDE + 2]; // padded to spread the banks
    constexpr int ROWS = TILE_THREADS / RUN_SQUARE_SIDE;
    let_next_kernel_start();
    const int last_bucket = tiles.buckets.count, across = last_bucket / RUN_SQUARE_SIDE + 1;
    const int first_tile = blockIdx.x / across * RUN_SQUARE_SIDE,
              first_bucket = blockIdx.x % across * RUN_SQUARE_SIDE;
    const int x = threadIdx.x % RUN_SQUARE_SIDE, first_y = threadIdx.x / RUN_SQUARE_SIDE;
#pragma unroll
    for (int y = 0; y < RUN_SQUARE_SIDE; y += ROWS)
        square[first_y + y][x] = tiles.run_starts_of(
            min(first_tile + first_y + y, tiles.count - 1))[min(first_bucket + x, last_bucket)];
    __syncthreads();
#pragma unroll
    for (int y = 0; y < RUN_SQUARE_SIDE; y += ROWS) {
        const int64_t bucket = first_bucket + first_y + y;
        if (bucket <= last_bucket && first_tile + x < tiles.count)
            chunks.run_starts[bucket * tiles.count + first_tile + x] = square[x][first_y + y];
    }
    wait_for_earlier_kernel(); // so that whatever waits for this one waits for that too
}

// The grid's blocks share the calls of visit(a chunk, its row of `earlier`). A barrier follows
// each.
template <typename Visit>
DEVICE void for_each_split_chunk(const Chunks &chunks, SplitChunks split, int64_t width,
                                 Visit visit) {
    let_next_kernel_start();
    wait_for_earlier_kernel();
    for (int i = blockIdx.x, count = *split.count; i < count; i += gridDim.x) {
        const int place = split.places[i];
        visit(chunks.list[place], chunks.earlier + place * width);
        __syncthreads();
    }
}

__global__ void LAUNCH_BOUNDS(BUCKET_MOST_THREADS, COUNTING_BLOCKS_PER_SM)
    count_columns(SortedTiles tiles, Chunks chunks, SplitChunks split) {
    SharedAllocator allocator = {dynamic_shared()};
    const CountingSort<NoValue> shared(allocator, blockDim.x);
    const int width = tiles.buckets.width;
    for_each_split_chunk(chunks, split, width, [&](Chunk chunk, unsigned *counts) {
        shared.counters.clear();
        unsigned words[BUCKET_ITEMS];
        find_sources(tiles, chunks, chunk, shared.labels(), shared.counters.scratch, words);
#pragma unroll
        for (unsigned &word : words)
            word = tiles.words[word];
        for_each_held(chunk.count, [&](int i) {
            atomicAdd(&shared.counters.of[SortedTiles::column_of(words[i])], 1);
        });
        __syncthreads();
        for (int column = threadIdx.x; column < width; column += blockDim.x)
            counts[column] = shared.counters.of[column];
    });
}

// Turns each column's counts, one in each of so many rows, into their exclusive prefix sums. A
// thread has the loads of `Rows` rows in flight, and of as many columns as that leaves room for.
template <int Rows>
DEVICE void sum_down_columns(unsigned *counts, int rows, int width, unsigned *totals) {
    constexpr int COLUMNS = COUNTS_IN_FLIGHT / Rows;
    for (int own = threadIdx.x; own < width; own += COLUMNS * blockDim.x) {
        unsigned sums[COLUMNS] = {}, loaded[Rows][COLUMNS];
        for (int first = 0; first < rows; first += Rows) {
            unsigned *const corner = counts + int64_t(first) * width + own;
            const auto for_each_count = [&](auto visit) {
#pragma unroll
                for (int row = 0; row < Rows; row++)
#pragma unroll
                    for (int i = 0; i < COLUMNS; i++)
                        if (first + row < rows && own + i * int(blockDim.x) < width)
                            visit(loaded[row][i], sums[i], corner[row * width + i * blockDim.x]);
            };
            for_each_count([](unsigned &copy, unsigned, unsigned count) { copy = count; });
            for_each_count([](unsigned copy, unsigned &sum, unsigned &count) {
                count = sum;
                sum += copy;
            });
        }
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            totals[own + i * blockDim.x] = sums[i];
    }
}

// The block that has a bucket's first chunk sums the counts of them all.
__global__ void LAUNCH_BOUNDS(BUCKET_MOST_THREADS, BUCKET_BLOCKS_PER_SM)
    sum_counts(Buckets buckets, Chunks chunks, SplitChunks split, Csr transposed) {
    SharedAllocator allocator = {dynamic_shared()};
    const KeyCounters totals(allocator, blockDim.x);
    for_each_split_chunk(chunks, split, buckets.width, [&](Chunk chunk, unsigned *counts) {
        if (chunk.first)
            return;
        const int rows = chunks_for(chunk.bucket_size, buckets);
        if (rows <= FEW_CHUNKS)
            sum_down_columns<FEW_CHUNKS>(counts, rows, buckets.width, totals.of);
        else
            sum_down_columns<COUNTS_IN_FLIGHT>(counts, rows, buckets.width, totals.of);
        totals.sum_up(); // what lies past the width changes no sum that is read
        write_offsets(buckets, chunk, totals.of, transposed);
    });
}

} // namespace

Error *plan_chunks(const SortedTiles &tiles, const Chunks &chunks, const Csr &transposed) {
    const Buckets buckets = tiles.buckets;
    DeviceArray<int> places;
    TRY(places.allocate(chunks.most + 1));
    const SplitChunks split = {places.get() + chunks.most, places.get()};
    TRY(launch(list_chunks, {1, LONE_BLOCK_THREADS, 0, nullptr, true}, tiles, chunks, split));
    const int64_t squares =
        divide_up(tiles.count, RUN_SQUARE_SIDE) * divide_up(buckets.count + 1, RUN_SQUARE_SIDE);
    TRY(launch(transpose_runs, {squares, TILE_THREADS, 0, nullptr, true}, tiles, chunks));
    // Often no bucket is split, so these have only the blocks that run at once. An odd number of
    // them share out first chunks evenly, even where every bucket has two.
    const auto resident = [&](int blocks_per_sm) {
        return blocks_per_sm * device_limits().multiprocessors * BUCKET_MOST_THREADS /
                   buckets.threads -
               1;
    };
    TRY(launch(count_columns,
               buckets.grid(resident(COUNTING_BLOCKS_PER_SM),
                            counting_sort_bytes(TYPE_PATTERN, buckets.threads)),
               tiles, chunks, split));
    return launch(
        sum_counts,
        buckets.grid(resident(BUCKET_BLOCKS_PER_SM), shared_bytes_of<KeyCounters>(buckets.threads)),
        buckets, chunks, split, transposed);
}
