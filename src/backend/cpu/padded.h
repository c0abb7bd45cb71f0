// Products of real matrices that are dense, or nearly so. Both are padded with zeros and multiplied
// in tiles of registers, after Goto and van de Geijn (2008), with each sum still in rising order of
// the inner index. Padding can only change the sign of a zero, or make a NaN of an infinity. So
// every other sum has the bits of Gustavson's, and those two kinds are summed again without it.
#pragma once

#include "base/memory.h"
#include "matrix/sparse.h"

enum { PADDED_ROWS = 24 }; // of A, that share one pass over B

typedef struct {
    const Csr *a, *b;
    void *strips; // of B: a few columns each, by row
} PaddedProduct;

// It looks only at their shapes, counts and type.
bool padding_pays(const Csr *a, const Csr *b);

// Leaves no strips unless they pay, and fit in the bytes that are to spare.
Error *padded_build(const Csr *a, const Csr *b, int64_t spare_bytes, PaddedProduct *padded);

// One thread's rows of the product.
typedef struct {
    int32_t first_row;
    void *sums;
    uint8_t *has_terms; // for each column of the row that was settled last
} PaddedRows;

// What those take for each column of B. Both do nothing for a product with no strips.
size_t padded_column_bytes(const PaddedProduct *padded);
Error *padded_rows_allocate(const PaddedProduct *padded, PaddedRows *rows);
void padded_rows_free(PaddedRows *rows);

// Computes some columns of at most PADDED_ROWS rows.
void padded_multiply(const PaddedProduct *padded, int32_t first, int32_t end, ColumnRange columns,
                     PaddedRows *rows);

// Makes some of those columns of one row exact, and returns the row's sums from column 0 on.
const void *padded_settle(const PaddedProduct *padded, const PaddedRows *rows, int32_t row,
                          ColumnRange columns);
