// The tuning numbers that all operations share. Each operation's folder has a file like this one.
//
// "Estimate" marks a number that has no measurement of its own: it was checked only as part of the
// whole, against the benchmark families on an H100 (man/performance.md). "Limit" gives the range in
// which the code is right, and "Derived" what follows from the hardware or from other numbers.
//
// An H100 has 132 multiprocessors and 50 MB of L2. A multiprocessor has 65,536 registers and 228
// KiB of shared memory. sm_86 gives a block at most 99 KiB and sm_75 64, and they must work too.
#pragma once

// A thread works on this many items at once, which keeps that many loads in flight. Estimate.
// Limit: SpMV's tiles pack a lane's row ends into a byte and its columns into 16 bytes, so they
// need 8.
constexpr int ITEMS = 8;

// The block that takes a tile of entries. Estimate. Limit: it must be twice the segmented sort's
// SORT_SHORT_NNZ.
constexpr int TILE_THREADS = 256;

// The block that bins rows. Estimate.
constexpr int BINNING_THREADS = 256;
// A block this large bins or sums all the rows of a small matrix by itself. Limit: CUDA has no
// larger.
constexpr int LONE_BLOCK_THREADS = 1024;

// A thread lists the set bits in a slice of so many, so that dense words are shared among threads.
// Estimate. Limit: the slice is read as a uint16_t.
constexpr int BITMAP_SLICE_BITS = 16;

// A thread that looks back loads the status of so many tiles at a time. Estimate.
constexpr int LOOK_BACK_TILES = 4;
