// Y = A X, for a dense block X.
#pragma once

#include "spmm/slices.cuh"

class BlockProduct {
  public:
    Error *prepare(const Csr &matrix, const Dense &x);
    Error *apply(const Dense &x, const Dense &y) const;

  private:
    int shape = 0; // among SPMM_SHAPES
    Slices slices;
    Splits splits;
    DeviceArray<char> partials;
};
