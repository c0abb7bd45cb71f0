// The order in which the scheduled solve takes the rows.
//
// Rows of one level do not depend on each other, as in Anderson and Saad, "Solving sparse
// triangular linear systems on parallel computers" (1989). A slice is as many rows of one level as
// fill a warp.
//
// For one column, the rows are first cut into sections of consecutive positions, and each is put in
// order of level by itself. A block then holds its section's x in shared memory, where a value
// passes from row to row several times sooner than through L2. A block of columns would not fit
// there, so its rows are all one section.
#pragma once

#include "trsv/chains.cuh"

struct alignas(16) ScheduledRow {
    int64_t diagonal; // entry
    int row, dependencies;
};

struct ScheduleView {
    OrderedTriangle triangle;
    int section_rows; // 0 if there are no sections
    int64_t slice_count;
    const ScheduledRow *rows;
    const int *slice_starts;      // among those rows, and their end; a long row's is complemented
    const int64_t *slices_before; // each of those rows, and the end
};

class Schedule {
  public:
    ScheduleView view = {};

    // Waits for the device.
    Error *build(const OrderedTriangle &triangle, const unsigned *levels, bool in_sections);

  private:
    DeviceArray<ScheduledRow> rows;
    DeviceArray<int> slice_starts;
    DeviceArray<int64_t> slices_before;
};
