// Y = A X, for a dense block X.
#pragma once

#include "spmm/pieces.cuh"

struct BlockProduct {
    Csr a = {};
    Pieces pieces;
    DeviceArray<char> partials;

    // The matrix must outlive this.
    Error *prepare(const Csr &matrix, int width);
    Error *apply(const Dense &x, const Dense &y) const;
};
