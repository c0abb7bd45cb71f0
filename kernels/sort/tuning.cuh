// The sorts' tuning numbers. "Estimate", "Limit" and "Derived" are explained in
// primitives/tuning.cuh. None of them changes the result.
#pragma once

// The radix sort by row

// The widest digit. A thread looks after each of its values. Estimate.
constexpr int RADIX_MOST_BITS = 9, RADIX_THREADS = 1 << RADIX_MOST_BITS;
// The last pass scatters into three arrays, so its digit is at most so wide. Profiles showed that
// writes to part of a sector were the cost. Swept: 9 gains on bands, but loses on power laws.
constexpr int RADIX_MOST_LAST_BITS = 7;
// Derived: a row has 31 bits. Where shared memory allows only 128 threads, a digit has 7.
constexpr int RADIX_MOST_PASSES = 5;
// The blocks that must fit on a multiprocessor, which caps a thread's registers at 40. Estimate.
// With values of 16 bytes a tile's records take 128 KiB, so only one block fits.
constexpr int RADIX_BLOCKS_PER_SM = 3;
// Derived: four blocks of 512 are the 2,048 threads that an H100's multiprocessor holds.
constexpr int HISTOGRAM_BLOCKS_PER_SM = 4;
// A gap of more rows than this between two sorted entries is filled by a whole warp. Estimate.
constexpr int WIDE_GAP = 8;

// The segmented sort

// Rows up to this long are sorted by counting, in quadratic time. Estimate. Limit: it is half of
// TILE_THREADS, and fits a byte.
constexpr int SORT_SHORT_NNZ = 128;
// Bin b takes blocks of 32 << b threads. Derived: the last has the 1,024 that a block can have.
// Where its bitmap's 96 KiB do not fit, its rows count as huge.
constexpr int SORT_BINS = 6;
