// Y = A X, for a dense block X.
#pragma once

#include "spmm/pieces.cuh"

struct BlockProduct {
    int lane_bits = 0;
    Pieces pieces;
    DeviceArray<char> partials;

    // The matrix must outlive this.
    Error *prepare(const Csr &matrix, int width);
    Error *apply(const Dense &x, const Dense &y) const;
};
