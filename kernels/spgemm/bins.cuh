// The bins of the rows of C = A B. Each has its own method, in the file named beside it.
//
// Row i of C is the sum of the intermediate products a(i,k) b(k,j), called products here. A row's
// `a_nnz` is the nnz of its row of A, and its `products` bound its own nnz from above. A column's
// slot is its place in the sorted row of C.
#pragma once

#include "primitives/binning.cuh"

enum Bin : uint8_t {
    // No products.
    EMPTY,
    // ESC by a team of 2, 4, ... 32 lanes, in registers (short_esc.cu).
    SHORT_FIRST,
    SHORT_LAST = SHORT_FIRST + 4,
    // ESC by a block of 64 to 512 threads, in one batch (medium_esc.cu).
    MEDIUM_FIRST,
    MEDIUM_LAST = MEDIUM_FIRST + 4,
    // Many products fall in the row's span of columns, so a block has a dense accumulator over a
    // window of it (dense_spa.cu).
    DENSE_FIRST,
    DENSE_LAST = DENSE_FIRST + 2,
    // ESC by a block, in many batches (long_esc.cu). One launch takes both bins, the very long rows
    // first, so that they do not end last.
    VERY_LONG,
    LONG,
    // ESC by the whole device (huge_esc.cu).
    HUGE_ROW,
    // The products fall on few columns, so a warp has a hash table of them (column_hash.cu).
    HASHED_FIRST,
    HASHED_LAST = HASHED_FIRST + 3,
    // They fall on few groups of neighbouring columns, so the table holds those
    // (clustered_hash.cu).
    CLUSTERED_FIRST,
    CLUSTERED_LAST = CLUSTERED_FIRST + 3,
    // The same, and the row has a twin with which it shares the work (twin_rows.cu).
    TWINS_FIRST,
    TWINS_LAST = TWINS_FIRST + 3,
    // Perhaps dense, hashed or clustered, which only B's columns can tell (candidates.cu).
    CANDIDATE,
    // The same, for a row that is otherwise huge. These are counted apart.
    HUGE_CANDIDATE,
};
static_assert(HUGE_CANDIDATE < MOST_BINS);

// Whether the next bin has the same method, with room for more.
constexpr bool has_larger_size(int bin) {
    return bin != EMPTY && bin != SHORT_LAST && bin != MEDIUM_LAST && bin != DENSE_LAST &&
           (bin < VERY_LONG || bin > HUGE_ROW) && bin != HASHED_LAST && bin != CLUSTERED_LAST &&
           bin < TWINS_LAST;
}

// What a candidate has in place of its nnz until it is settled.
struct Candidate {
    int64_t products : 56;
    int64_t fallback : 8; // the bin that it has otherwise
};
