// Cuts A's rows into pieces for the block product, and puts those of like length side by side, so
// that the teams of a warp end together.
//
// Most rows are one piece. A long row is split, and each of its pieces leaves a row of partial
// sums, as in Pang and others, "A row decomposition-based approach for sparse matrix multiplication
// on GPUs" (2024). Pieces are reordered only within a window, so that neighbours still share X's
// rows in the cache.
#pragma once

#include "primitives/device_wide.cuh"
#include "primitives/threads.cuh"
#include "spmm/tuning.cuh"

struct alignas(16) Piece {
    int64_t first; // entry
    int length;
    int target; // a row of Y, or the complement of a row of partial sums
};

struct SplitRow {
    int row, first_partial, partials;
};

struct Splits {
    int64_t row_count = 0, partial_count = 0;
    DeviceArray<SplitRow> rows;
};

struct Pieces {
    int64_t count = 0;
    DeviceArray<Piece> list; // by row
    KeyedValues order;       // its values are places in the list

    // Waits for the device.
    Error *build(const Csr &matrix, Splits &splits);
};
