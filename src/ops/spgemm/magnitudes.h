// A product of magnitudes, |alpha| |op(A)| |op(B)| + |beta| |D|, which bounds every partial sum.
#pragma once

#include "ops/spgemm/panels.h"

// By a quick bound, how many times larger the sums could be and stay under 2^53.
double magnitudes_headroom(const Product *product);

enum { ENOUGH_HEADROOM = 2 }; // to cover that bound's own rounding

// For whole inputs in TYPE_D: an error unless every entry of the product will be exact.
Error *magnitudes_check_exact(const Product *product, int64_t memory);

// Of a matrix of doubles, which may be NULL.
double magnitudes_largest(const Csr *matrix);
