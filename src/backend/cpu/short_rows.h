// Rows of A B that have only a few products each, on which Gustavson's nested loops lose most of
// their time to mispredicted branches. A batch of rows is taken as one flat list of products, in
// the same order. A row's sums are then put in order by counting the lower columns, eight at a
// time.
#pragma once

#include "matrix/sparse.h"

// Judged from a sample of A's rows.
bool short_rows_suit(const Csr *a, const Csr *b);

// One thread's memory, which `free` releases. It takes so many bytes for each column of B.
typedef struct RowBatch RowBatch;
enum { ROW_BATCH_COLUMN_BYTES = sizeof(uint32_t) };

Error *row_batch_allocate(RowBatch **batch, const Csr *a, const Csr *b);

// These two take some rows from `first` on, and return where they stopped. That is `first` itself
// if that row is too long for a batch.

// Sets counts[row] to each row's nnz. `last_rows` has, for each column, one more than the last row
// that had it.
int32_t short_rows_count(RowBatch *batch, int32_t first, int32_t end, int32_t *last_rows,
                         int64_t *counts);

// `offsets` are the result's, and `columns` and `values` start at the first row's entries.
int32_t short_rows_compute(RowBatch *batch, int32_t first, int32_t end, const int64_t *offsets,
                           int32_t *columns, void *values);
