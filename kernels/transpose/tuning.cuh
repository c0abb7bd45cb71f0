// The transpose's tuning numbers. "Estimate", "Limit" and "Derived" are explained in
// primitives/tuning.cuh. Its radix sort has those of sort/tuning.cuh.
#pragma once

// The rows in which one entry's mirror is looked for, before all are. Estimate. Limit: whole warps.
constexpr int MIRROR_SAMPLED_ROWS = 1024;
// The blocks that must fit on a multiprocessor, which caps a thread's registers at 80. Estimate.
constexpr int MIRROR_BLOCKS_PER_SM = 3;

// Buckets. "Swept" means timed in double precision on an H100, on 18 patterns that are not
// symmetric.

// A block has so many threads, or half as many where those reach all the buckets. Swept: half are
// then up to 8% faster, and twice as many up to a quarter slower. Limit: a position must fit in 14
// bits.
constexpr int BUCKET_MOST_THREADS = 512;
// A thread's entries and counters. Derived: in type d, two of the largest blocks just fit in an
// H100's shared memory, and they cap a thread's registers at 64.
constexpr int BUCKET_ITEMS = 16, KEYS_PER_THREAD = 8, BUCKET_BLOCKS_PER_SM = 2;
// The same for those that only count. Estimate.
constexpr int COUNTING_BLOCKS_PER_SM = 3;
// How full the mean bucket leaves a block. Swept: 70 to 95 are mostly within 5%.
constexpr int BUCKET_FILL_PERCENT = 90;
// A thread has the loads of so many rows, runs or counts in flight. Estimates.
constexpr int ROWS_IN_FLIGHT = 4, RUNS_IN_FLIGHT = 4, COUNTS_IN_FLIGHT = 16;
// Up to so many chunks, those counts are of several columns. Estimate.
constexpr int FEW_CHUNKS = 4;
// The square of the table of runs that a block transposes. Estimate.
constexpr int RUN_SQUARE_SIDE = 64;
// Swept: with half as many entries, two passes of the radix sort take no longer.
constexpr int LEAST_NNZ_AGAINST_TWO_PASSES = 1 << 21;
// With more columns than this for each entry, most blocks would be nearly empty. Estimate.
constexpr int MOST_COLUMNS_PER_ENTRY = 4;
// Where buckets overfill their blocks, runs must be long to beat the radix sort. So many tiles are
// then sampled, and of a warp's 32 entries so many must share a bucket on average. Derived: among
// 4,095 equal buckets a quarter of that do, and the radix sort is then a sixth faster.
constexpr int SAMPLED_TILES = 1024, LEAST_SHARING_PER_WARP = 1;
