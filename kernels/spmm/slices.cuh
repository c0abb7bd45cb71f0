// The format that the block product reads, which is made once from CSR. It is SELL-C-sigma, of
// Kreutzer and others, "A unified sparse matrix data format for efficient general sparse
// matrix-vector multiplication on modern processors with wide SIMD units" (2014), with pieces in
// place of rows.
//
// A slice has a piece for each team of a warp. It holds every piece's first entry, then every
// piece's second, and so on, so the warp's loads coalesce. Blanks fill up the shorter pieces.
#pragma once

#include "spmm/pieces.cuh"

constexpr int BLANK_COLUMN = -1, NO_TARGET = INT_MAX;

struct SliceView {
    int64_t count;
    int teams;
    int64_t *starts; // of each slice's entries, and their end
    int *targets;    // for each team, as in a Piece
    int *columns;
    void *values;
};

class Slices {
  public:
    SliceView view = {};

    // Waits for the device.
    Error *build(const Csr &matrix, const Pieces &pieces, int teams);

  private:
    DeviceArray<int64_t> starts;
    DeviceArray<int> targets, columns;
    DeviceArray<char> values;
};
