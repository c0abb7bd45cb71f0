// The block product's tuning numbers. "Estimate", "Limit" and "Derived" are explained in
// primitives/tuning.cuh. "Swept" means timed in double precision on an H100, on 18 structures with
// 8, 32 and 128 columns. Only the lengths of pieces change the last bits of Y.
#pragma once

// A lane has the loads of `packets` packets for each of `steps` entries in flight. `blocks` of them
// must fit on a multiprocessor, which caps a thread's registers.
struct SpmmShape {
    int packets, steps, blocks;
};

// For rows of X of up to NARROW_PACKETS, and for wider ones with short and with long rows of A.
// Swept: a tighter cap makes the compiler issue the loads one after another, and costs 4 to 25%.
constexpr SpmmShape SPMM_SHAPES[] = {{1, 4, 9}, {2, 2, 8}, {2, 4, 7}};
constexpr int NARROW_PACKETS = 4, SHORT_MEAN_LENGTH = 8;
// A team has so many lanes, and so a strip of a wide block has 256 bytes of each row. Swept: wider
// strips gain up to a quarter on meshes, and lose up to half where a narrow one of X fits in L2.
// Limit: a team has at least a lane for each step.
constexpr int NARROW_LANES = 4, WIDE_LANES = 8;
// Swept: 256 are as good, and 1,024 are 10% slower.
constexpr int SPMM_THREADS = 128;

// A row is split if it is over twice the mean length, kept within these two. Swept: 32 is as good
// for the first, and 128 up to 18% slower. The second is an estimate.
constexpr int LEAST_PIECE = 64, MOST_PIECE = 512;
// Pieces are sorted by length within windows of 1,024. Swept: 128 and 8,192 are within 2%, and no
// sorting costs up to a third on skewed rows.
constexpr int WINDOW_BITS = 10;
