// Huge rows, by ESC on the whole device. They are the few that one block each would take far longer
// over than all the rest.
//
// The symbolic phase expands their products into global memory by rising k, and sorts them by (row,
// column) with CUB's radix sort. That sort is stable, so each run of equal keys is in order of k. A
// prefix sum over the runs' head flags gives the slots and each row's nnz. The sorted factors are
// kept, and the numeric phase only compresses: one thread adds up each run, since a parallel
// reduction would change the order.
#pragma once

#include "spgemm/phases.cuh"

class HugeEsc {
  public:
    // Sets the rows' nnz, unless they are too many or too large, which `taken` then tells.
    Error *symbolic(const DeviceFactors &factors, RowList list, int64_t spare_bytes,
                    int64_t *row_nnz);
    Error *numeric(const BinLaunch &work, PanelView panel) const;

    bool taken() const {
        return products > 0;
    }

  private:
    int64_t products = 0;
    int column_bits = 0;
    DeviceArray<int> rows;
    DeviceArray<uint64_t> keys; // a place in `rows` above a column
    DeviceArray<int64_t> slots; // for each product, the runs of equal keys that start before it
    DeviceArray<int64_t> first_slots;
    DeviceArray<char> pairs; // a FactorPair for each product
};
