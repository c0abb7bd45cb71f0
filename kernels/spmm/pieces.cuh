// The block product's analysis: it cuts A's rows into pieces, and puts those of like length side by
// side, so that the teams of a warp end together. A itself stays as it is.
//
// Most rows are one piece. A long row is split, and each of its pieces leaves a row of partial
// sums. Splitting rows is as in Pang and others, "A row decomposition-based approach for sparse
// matrix multiplication on GPUs" (2024). Pieces are reordered only within a window, as rows are in
// SELL-C-sigma (Kreutzer and others, 2014), so that neighbours still share X's rows in the cache.
#pragma once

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

struct Pieces {
    int64_t count = 0, partial_count = 0, split_count = 0;
    int64_t slice_count = 0;
    DeviceArray<int64_t> starts;
    DeviceArray<int> targets, columns;
    DeviceArray<char> values;
    DeviceArray<SplitRow> split_rows;

    // Waits for the device.
    Error *build(const Csr &matrix, int teams);
};
