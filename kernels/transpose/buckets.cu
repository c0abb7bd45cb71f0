#include "transpose/buckets.cuh"

#include "primitives/collectives.cuh"
#include "primitives/device_wide.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/nnz_split.cuh"
#include "sort/record.cuh"
#include "sort/segmented_sort.cuh"
#include "transpose/tuning.cuh"

namespace {

constexpr int CAPACITY = BUCKET_THREADS * BUCKET_ITEMS;

struct Trouble {
    int failed, long_buckets;
};

// Each has a sector of its own, since atomics on one sector wait for each other.
struct alignas(32) Counter {
    int entries;
};

template <typename Opaque>
struct Buckets {
    unsigned width; // in columns
    Record<Opaque> *records;
    Counter *counters;
    volatile Trouble *trouble;
};

// One thread reads the flag, so that the whole block leaves or stays for the barriers.
DEVICE bool has_failed(const volatile Trouble *trouble) {
    return __syncthreads_or(threadIdx.x == 0 && trouble->failed);
}

// The lanes whose entries go to one bucket claim their places together.
template <typename Opaque>
__global__ void __launch_bounds__(TILE_THREADS) deal_entries(Csr matrix, Buckets<Opaque> buckets) {
    __shared__ int scratch[TILE_ENTRIES];
    if (has_failed(buckets.trouble))
        return;
    const Tile tile(matrix.nnz);
    int columns[ITEMS], rows[ITEMS], places[ITEMS];
    unsigned peers[ITEMS];
    Opaque values[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        columns[i] = load_once(&matrix.columns[tile.entry(i)]);
        values[i] = load_opaque<Opaque>(matrix.values, tile.entry(i));
    }
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int bucket = tile.holds(i) ? int(columns[i] / buckets.width) : -1;
        peers[i] = __match_any_sync(ALL_LANES, bucket);
        places[i] = tile.holds(i) && !(peers[i] & lower_lanes())
                        ? atomicAdd(&buckets.counters[bucket].entries, __popc(peers[i]))
                        : 0;
    }
    tile.find_rows(matrix, scratch, rows);
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int place = __shfl_sync(ALL_LANES, places[i], __ffs(peers[i]) - 1) +
                          __popc(peers[i] & lower_lanes());
        if (place >= CAPACITY)
            buckets.trouble->failed = 1;
        else if (tile.holds(i))
            buckets.records[int64_t(columns[i] / buckets.width) * CAPACITY + place] =
                record_of(columns[i], rows[i], values[i]);
    }
}

__global__ void list_counts(const Counter *counters, int64_t count, int64_t *counts) {
    if (thread_in_grid() < count)
        counts[thread_in_grid()] = counters[thread_in_grid()].entries;
}

// Entries by column, in any order within one.
struct BucketShared {
    alignas(16) int rows[CAPACITY];
    uint16_t sources[CAPACITY], columns[CAPACITY];
    int starts[BUCKET_THREADS * BUCKET_COLUMNS_PER_THREAD + 1];
    int scratch[WARP];
};

// Turns the columns' counts into their starts. Returns whether this thread's include a long one.
DEVICE bool sum_counts(BucketShared &shared) {
    int *const own = shared.starts + threadIdx.x * BUCKET_COLUMNS_PER_THREAD;
    int counts[BUCKET_COLUMNS_PER_THREAD], sum = 0, longest = 0;
#pragma unroll
    for (int i = 0; i < BUCKET_COLUMNS_PER_THREAD; i++) {
        sum += counts[i] = own[i];
        longest = max(longest, counts[i]);
    }
    sum = block_prefix_sum(sum, shared.scratch).before;
#pragma unroll
    for (int i = 0; i < BUCKET_COLUMNS_PER_THREAD; i++) {
        own[i] = sum;
        sum += counts[i];
    }
    if (threadIdx.x == BUCKET_THREADS - 1)
        own[BUCKET_COLUMNS_PER_THREAD] = sum;
    return longest > BUCKET_LONG_COLUMN;
}

// How many of rows[first, end) are lower than `row`. The sign bits are the comparisons.
DEVICE int count_lower(const int *rows, int first, int end, int row) {
    int count = 0;
    if (end - first >= 16) {
        for (; first % 4; first++)
            count += unsigned(rows[first] - row) >> 31;
#pragma unroll 2
        for (; first + 4 <= end; first += 4) {
            const int4 four = *reinterpret_cast<const int4 *>(&rows[first]);
            for (const int other : {four.x, four.y, four.z, four.w})
                count += unsigned(other - row) >> 31;
        }
    }
#pragma unroll 2
    for (; first < end; first++)
        count += unsigned(rows[first] - row) >> 31;
    return count;
}

template <typename Opaque>
__global__ void LAUNCH_BOUNDS(BUCKET_THREADS, BUCKET_BLOCKS_PER_SM)
    sort_buckets(Buckets<Opaque> buckets, const int64_t *starts, Csr transposed) {
    __shared__ BucketShared shared;
    const int64_t start = starts[blockIdx.x];
    const int count = int(starts[blockIdx.x + 1] - start),
              first_column = blockIdx.x * buckets.width;
    const int width = min(int(buckets.width), transposed.row_count - first_column);
    const Record<Opaque> *const records = buckets.records + int64_t(blockIdx.x) * CAPACITY;
    for (int i = threadIdx.x; i < BUCKET_THREADS * BUCKET_COLUMNS_PER_THREAD; i += BUCKET_THREADS)
        shared.starts[i] = 0;
    if (has_failed(buckets.trouble))
        return;
    // x is a column, and later has the entry's place in that column above it. y is a row.
    int2 keys[BUCKET_ITEMS];
#pragma unroll
    for (int i = 0; i < BUCKET_ITEMS; i++)
        if (i * BUCKET_THREADS < count)
            keys[i] = *reinterpret_cast<const int2 *>(
                &records[min(i * BUCKET_THREADS + int(threadIdx.x), count - 1)]);
#pragma unroll
    for (int i = 0; i < BUCKET_ITEMS; i++)
        if (i * BUCKET_THREADS + int(threadIdx.x) < count)
            keys[i].x = atomicAdd(&shared.starts[keys[i].x - first_column], 1) << 16 |
                        (keys[i].x - first_column);
    __syncthreads();
    if (__syncthreads_or(sum_counts(shared)) && threadIdx.x == 0 &&
        atomicAdd(const_cast<int *>(&buckets.trouble->long_buckets), 1) >= MOST_LONG_BUCKETS)
        buckets.trouble->failed = 1;
#pragma unroll
    for (int i = 0; i < BUCKET_ITEMS; i++) {
        if (i * BUCKET_THREADS + int(threadIdx.x) >= count)
            break;
        const int place = shared.starts[keys[i].x & 0xFFFF] + (keys[i].x >> 16);
        shared.rows[place] = keys[i].y;
        shared.columns[place] = uint16_t(keys[i].x);
        shared.sources[place] = uint16_t(i * BUCKET_THREADS + threadIdx.x);
    }
    for (int i = threadIdx.x; i <= width; i += BUCKET_THREADS)
        transposed.offsets[first_column + i] = start + shared.starts[i];
    __syncthreads();

    // Without duplicates the places are a permutation, so the moves add up to nothing.
    int moved = 0;
    for (int at = threadIdx.x; at < count; at += BUCKET_THREADS) {
        const Opaque value = value_of_record(records[shared.sources[at]]);
        const int row = shared.rows[at], first = shared.starts[shared.columns[at]];
        const int place =
            first + count_lower(shared.rows, first, shared.starts[shared.columns[at] + 1], row);
        moved += place - at;
        store_entry({transposed.columns, transposed.values}, start + place, row, value);
    }
    if (block_prefix_sum(moved, shared.scratch).total)
        buckets.trouble->failed = 1;
}

// A warp takes 32 neighbouring entries, and counts the buckets that they go to. A bucket that many
// warps meet is likely to overflow. Any warps after the first SAMPLED_WARPS take one stretch in the
// middle, which in a band shows how full some buckets really get.
__global__ void sample_buckets(Csr matrix, unsigned width, int most_visits, BucketTally *tallies,
                               BucketSample *sample) {
    let_next_kernel_start();
    const int64_t in_stretch = thread_in_grid() - SAMPLED_WARPS * WARP;
    const int64_t entry =
        in_stretch >= 0
            ? matrix.nnz / 2 + in_stretch
            : (matrix.nnz - WARP) / SAMPLED_WARPS * (thread_in_grid() / WARP) + lane_id();
    const unsigned bucket = matrix.columns[entry] / width;
    const unsigned peers = __match_any_sync(ALL_LANES, bucket);
    const bool leads = !(peers & lower_lanes());
    if (in_stretch >= 0) {
        if (leads && atomicAdd(&tallies[bucket].entries, __popc(peers)) > CAPACITY - CAPACITY / 8)
            sample->is_skewed = 1;
        return;
    }
    if (leads && atomicAdd(&tallies[bucket].visits, 1) == most_visits)
        sample->is_skewed = 1;
    const int buckets = __syncthreads_count(leads);
    if (threadIdx.x == 0)
        atomicAdd(&sample->visits, buckets);
}

int64_t bucket_width(const Csr &matrix) {
    return smaller(BUCKET_FILL * int64_t(matrix.column_count) / matrix.nnz,
                   BUCKET_THREADS * BUCKET_COLUMNS_PER_THREAD);
}

} // namespace

int64_t bucket_count(const Csr &matrix) {
    const int64_t columns = matrix.column_count;
    if (matrix.nnz < larger(BUCKETS_LEAST_NNZ, columns) ||
        matrix.nnz > columns * BUCKETS_MOST_MEAN_LENGTH)
        return 0;
    return divide_up(columns, bucket_width(matrix));
}

Error *sample_for_buckets(const Csr &matrix, BucketTally *tallies, BucketSample *sample) {
    static_assert(2 * STRETCH_ENTRIES <= BUCKETS_LEAST_NNZ);
    const int64_t width = bucket_width(matrix);
    const int64_t most_visits =
        SKEWED_VISITS + 2LL * SAMPLED_WARPS * MOST_BUCKETS_PER_WARP / bucket_count(matrix);
    const int64_t entries = SAMPLED_WARPS * WARP + (width <= NARROW_BUCKET ? STRETCH_ENTRIES : 0);
    return launch(sample_buckets, item_grid(entries), matrix, unsigned(width), int(most_visits),
                  tallies, sample);
}

bool buckets_suit(BucketSample sample) {
    return sample.visits && sample.visits <= SAMPLED_WARPS * MOST_BUCKETS_PER_WARP &&
           !sample.is_skewed;
}

Error *transpose_by_buckets(const Csr &matrix, const Csr &transposed, bool *done) {
    const int64_t width = bucket_width(matrix), count = bucket_count(matrix);
    DeviceArray<Counter> counters; // the last one holds the trouble
    DeviceArray<int64_t> starts;
    TRY(counters.allocate_zeroed(count + 1));
    TRY(starts.allocate(count + 1));
    Trouble *const trouble = reinterpret_cast<Trouble *>(counters.get() + count);
    TRY(with_opaque(matrix.type, [&](auto opaque) {
        using Opaque = decltype(opaque);
        DeviceArray<Record<Opaque>> records;
        TRY(records.allocate(count * CAPACITY));
        const Buckets<Opaque> buckets = {unsigned(width), records.get(), counters.get(), trouble};
        TRY(launch(deal_entries<Opaque>, tile_grid(matrix.nnz), matrix, buckets));
        TRY(launch(list_counts, item_grid(count), counters.get(), count, starts.get()));
        TRY(exclusive_sum(starts.get(), count + 1));
        return launch(sort_buckets<Opaque>, {count, BUCKET_THREADS}, buckets, starts.get(),
                      transposed);
    }));
    int failed = 0;
    TRY(fetch(&failed, &trouble->failed));
    *done = !failed;
    return nullptr;
}
