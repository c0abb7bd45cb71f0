// The transpose's tuning numbers. "Estimate", "Limit" and "Derived" are explained in
// primitives/tuning.cuh. Its radix sort has those of sort/tuning.cuh.
#pragma once

// The rows in which one entry's mirror is looked for, before all are. Estimate. Limit: whole warps.
constexpr int MIRROR_SAMPLED_ROWS = 1024;
// The blocks that must fit on a multiprocessor, which caps a thread's registers at 80. Estimate.
constexpr int MIRROR_BLOCKS_PER_SM = 3;

// Buckets. "Swept" means timed in double precision on an H100, on 11 patterns that are not
// symmetric.

// The block that sorts a bucket, and the entries and columns that each thread can take. Derived:
// the arrays come to just under the 48 KiB that static ones may have.
constexpr int BUCKET_THREADS = 512, BUCKET_ITEMS = 10, BUCKET_COLUMNS_PER_THREAD = 3;
// They cap a thread's registers at 40. Estimate.
constexpr int BUCKET_BLOCKS_PER_SM = 3;
// Swept: 1,920 to 3,200 are within 6%, and with 4,000 uneven columns overflow.
constexpr int BUCKET_FILL = 2400;
// Counting takes quadratic time. So many buckets may have a column that is longer than the first.
// Estimates.
constexpr int BUCKET_LONG_COLUMN = 512, MOST_LONG_BUCKETS = 32;
// Swept: a mean of 87 gains 30%, and one of 250 loses more than half.
constexpr int BUCKETS_MOST_MEAN_LENGTH = 128;
// With fewer entries, the radix sort's launches cost less. Estimate.
constexpr int BUCKETS_LEAST_NNZ = 1 << 21;
// So many warps sample the entries. Theirs may go to so many buckets on average, and a bucket may
// be met by so many more of them than twice its share. Estimates.
constexpr int SAMPLED_WARPS = 1024, MOST_BUCKETS_PER_WARP = 10, SKEWED_VISITS = 8;
// Buckets of at most so many columns fill unevenly, so a stretch of so many entries is counted too.
// Estimates.
constexpr int NARROW_BUCKET = 64, STRETCH_ENTRIES = 1 << 17;
