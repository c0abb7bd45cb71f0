// A rank's share of a product. The rows are cut into panels of equal work, and in each round the
// ranks take the next panels in their order.
#pragma once

#include "cluster/ranks.h"
#include "ops/spgemm/product.h"

typedef struct {
    int64_t rounds;
    int32_t *starts; // of every rank's panels, and the end of the last
    // Of this rank's rows of op(A) and of the epilogue's operands, and all of op(B).
    Product product;
    Csr a, b, addend, mask, exclude;
    Dense diagonals;
} Share;

// `memory` caps a panel with its text, but for a single row.
Error *share_take(const Product *whole, Ranks ranks, int64_t memory, Share *share);
void share_free(Share *share);

// The first row of a rank's panel is at [0], and its end at [1].
static inline const int32_t *share_panel(const Share *share, Ranks ranks, int64_t round) {
    return &share->starts[round * ranks.count + ranks.own];
}
