// SpGEMM's tuning numbers. "Estimate", "Limit" and "Derived" are explained in
// primitives/tuning.cuh. None of them changes a bit of the result.
#pragma once

#include "spgemm/bins.cuh"

// Choosing bins

// A row's team has a lane for so many entries of A's mean row. Both are estimates.
constexpr int CHOOSE_THREADS = 256, CHOOSE_A_NNZ_PER_LANE = 4;
// The products of a row with more than WARP_MOST_A_NNZ entries are judged from so many.
// Estimate.
constexpr int SAMPLED_ENTRIES = 64;
// A bin joins the launch of the next size up if it has at most so many rows, or so many times fewer
// than that launch. It saves small products some launches. Estimates.
constexpr int FEW_ROWS = 256, FEW_ROWS_RATIO = 16;
// With fewer candidates than this, a warp for each leaves the device idle, and blocks end sooner.
// Estimate; it is about 8 warps for each of an H100's multiprocessors.
constexpr int MANY_ROWS = 1024;

// Short rows

// A lane takes ITEMS products. Limit: a team's products are numbered in a byte, so 32 * 8 at most.
HOST_DEVICE constexpr int short_lanes(int bin) {
    return 2 << (bin - SHORT_FIRST);
}

// Estimates. Limit: a team's entries of A are numbered in a byte too.
constexpr int SHORT_THREADS = 128, SHORT_A_NNZ_PER_LANE = 4;

// Medium and long rows

// The blocks of 512 threads that must fit on a multiprocessor. They cap a thread's registers at 40
// in the symbolic phase and 64 in the numeric. Estimates.
constexpr int SYMBOLIC_BLOCKS_PER_SM = 3, NUMERIC_BLOCKS_PER_SM = 2;

// 64, 128, 192, 320 and 512. Derived: at 64 registers a thread, a multiprocessor holds 1,024
// threads, and whole blocks of each size come to 960 or 1,024.
HOST_DEVICE constexpr int medium_threads(int bin) {
    const int step = bin - MEDIUM_FIRST;
    return 64 * (step < 3 ? step + 1 : 3 * step - 4);
}

// Estimate. A window is 512 columns for each thread. A launch halves the block until its arrays fit
// in shared memory.
constexpr int LONG_THREADS = 512;
// The numeric phase takes so many where C has more than one such window. On a web graph of a
// million columns its long rows then take a third less time; the symbolic phase gains nothing.
constexpr int WIDE_LONG_THREADS = NUMERIC_BLOCKS_PER_SM * LONG_THREADS;
// It takes so many where that still makes one window, and there are so many rows. More blocks then
// take their turns side by side, and scaled finite elements take a sixth less time. With a few
// dozen rows it would take a tenth longer.
constexpr int NARROW_LONG_THREADS = LONG_THREADS / 2, MANY_LONG_ROWS = 2048;
// A part of a long row has at most so many sums for each thread, and half as many in type z.
// Derived: in types d and z, that is the most with which two blocks fit in an H100's shared memory.
constexpr int OPEN_SUMS_PER_THREAD = 13;
// Up to 2^this blocks share each of a few long rows. Estimate.
constexpr int MOST_SHARER_BITS = 2;
// A row with more than either is very long. Estimates.
constexpr int VERY_LONG_PRODUCTS = 1 << 15, VERY_LONG_A_NNZ = 2048;

// Dense rows

// The size of the accumulator, which is 12, 24 or 48 KiB. Four of the largest fit on an H100's
// multiprocessor. Limit: with about 8 KiB of other arrays, it must fit in 64 KiB.
HOST_DEVICE constexpr int dense_bytes_of(int bin) {
    return (12 << 10) << (bin - DENSE_FIRST);
}

// A dense row has at least so many products for each column of its span. Estimate.
constexpr int DENSE_PRODUCTS_PER_COLUMN = 1;
// Each row of B costs at least one barrier for each window, so its stretches must be so long on
// average. The second number is for a row with more than one in MANY_ROWS of A's entries, which
// would end last. Estimates.
constexpr int DENSE_LEAST_MEAN_LENGTH = 24, DENSE_LEAST_IF_LAST = 96;
// The span of a row with more entries of A than this is taken to be all of C's columns. Estimate.
constexpr int SPAN_MOST_A_NNZ = 4096;
// Swept on a thick band: 256, or twice the loads in flight, are within 6%.
constexpr int DENSE_THREADS = 128;

// Huge rows

// Visiting an entry of A is taken to cost a block as much as so many products. Estimate.
constexpr int A_ENTRY_COST = 3;
// A row is huge if it would cost a block more products than half of A's nnz, kept within these two.
// Estimates.
constexpr int64_t HUGE_LEAST_COST = 1 << 17, HUGE_MOST_COST = 1 << 20;
// If the huge rows together pass either of these, or the memory to spare, they all go as long rows.
// Estimates.
constexpr int HUGE_MOST_ROWS = 64, HUGE_MOST_PRODUCTS = 1 << 25;
// Derived, and rounded up: at the peak, in type z, a product has a key, an origin and a slot of 8
// bytes each, and factors of 32. An entry of A has 20 more, and the same cap holds for their
// number.
constexpr int HUGE_BYTES_PER_PRODUCT = 80;

// Rows that a warp takes: hashed, clustered and twin rows

// Their rows of B are long enough on average to occupy a warp. Estimate.
constexpr int WARP_LEAST_MEAN_LENGTH = 8;
// They are small enough for one. Estimates. Limit: the first is at least the largest medium block,
// so that a medium row's products are counted exactly.
constexpr int WARP_MOST_A_NNZ = 512, WARP_MOST_PRODUCTS = 1 << 17;
// A lane has the loads of so many steps in flight. Both are estimates.
constexpr int WARP_ROW_THREADS = 128, WARP_STEPS = 4;
// Above so much shared memory for each warp, blocks are half as large, so that more warps fit on a
// multiprocessor. Estimate.
constexpr size_t LARGE_WARP_BYTES = 8 << 10;

// A warp takes long over each step of a hashed row, so one with many would end last. It may have a
// step for so many of A's entries, or the second number. Swept on real and scaled matrices: half
// or twice the first is within 9%, and no limit up to a quarter slower.
constexpr int A_NNZ_PER_HASHED_STEP = 1 << 14, HASHED_STEPS_ALWAYS_ALLOWED = 64;
// The most columns of a hashed row: 128, 256, 384 or 512. Its table has twice as many places.
// Limit: a warp can insert 32 * WARP_STEPS columns between two checks of their number.
HOST_DEVICE constexpr int hashed_columns(int bin) {
    return 128 * (bin - HASHED_FIRST + 1);
}

// The most columns of a clustered or twin row, for each of their four sizes. Estimates.
HOST_DEVICE constexpr int clustered_columns(int size) {
    return size == 0 ? 128 : size < 3 ? 384 * size : 1024;
}

constexpr int CLUSTERED_SIZES = CLUSTERED_LAST - CLUSTERED_FIRST + 1;
constexpr int CLUSTERED_MOST_COLUMNS = clustered_columns(CLUSTERED_SIZES - 1);
// A clustered row's rows of B have on average at most so many groups for four columns. Estimate.
constexpr int CLUSTERED_GROUPS_PER_4 = 3;
// A warp takes so many twins together, with so many of B's rows and so many steps of each in
// flight.
// Estimates.
constexpr int TWINS = 3, TWIN_B_ROWS = 3, TWIN_STEPS = 3;
// They take that method if at least one in so many of their entries continues a run in B. Estimate.
constexpr int ENTRIES_PER_CONTINUATION = 3;
// The blocks that settle candidates and must fit on a multiprocessor. Derived: so many fit in an
// H100's shared memory, and they cap a thread's registers at 40.
constexpr int SETTLE_BLOCKS_PER_SM = 12;
// With more candidates than this, a warp settles TWINS of them in turn. With a third of it, a
// co-authorship graph takes 7% longer, and with 128 * MANY_ROWS, finite elements take 5% longer.
constexpr int MANY_CANDIDATES = 48 * MANY_ROWS;
// A run of twins is cut at each multiple of this, which bounds the search for its start. Derived:
// blocks of 2, 3, 4, 6 or 8 rows are not cut.
constexpr int LONGEST_TWIN_RUN = 192;
// The hash table has 256 places. Estimate. Limit: a place is kept in a byte.
constexpr int CLUSTERED_TABLE_BITS = 8;
// Derived: between two checks of their number, a warp can insert 32 * WARP_STEPS groups, and
// the table must still have a place for each.
constexpr int CLUSTERED_MOST_GROUPS = 128;
// The symbolic phase saves a row's groups if they are at most so many. Estimate: a 27-point stencil
// has about 28, and one with three unknowns a node 36.
constexpr int SAVED_GROUPS = 48;
// The team that finds the groups of a row of B. Estimate.
constexpr int GROUPING_LANES = 8;
// Grouping B's columns is not repaid unless there is a candidate for so many of its entries.
// Estimate.
constexpr int B_NNZ_PER_CANDIDATE = 384;
