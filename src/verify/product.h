// Checks rows of alpha A B + beta D against a reference in twice the precision of double, which
// shares no arithmetic with any back end.
#pragma once

#include "matrix/sparse.h"
#include "verify/verdict.h"

typedef enum {
    PATTERN_EXACT, // sorted, with just the entries that the operands and the selection give
    PATTERN_ANY,   // a missing entry is a zero, and one outside the pattern is counted
    PATTERN_DENSE, // every place has an entry
} PatternRule;

typedef struct {
    // In the working type, with sorted rows. Duplicates are terms like any others. The last may be
    // NULL.
    const Csr *a, *b, *addend;
    ComplexDouble alpha, beta;
    Selection selection;
    PatternRule pattern;
    bool exact;          // no rounding is allowed
    Tolerance tolerance; // allowed on top of the bound
} ProductClaim;

typedef struct ProductChecker ProductChecker;

// The claim's matrices must outlive the checker.
Error *product_checker_open(const ProductClaim *claim, ProductChecker **checker);
void product_checker_close(ProductChecker **checker);

// Adds to the verdict on `panel`, which holds the claimed rows from `first_row` on.
void product_check_rows(ProductChecker *checker, int32_t first_row, const Csr *panel,
                        Verdict *verdict);
