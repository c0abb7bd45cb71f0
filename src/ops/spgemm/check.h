// Holds a product to the reference.
#pragma once

#include "ops/operation.h"
#include "ops/spgemm/panels.h"
#include "verify/product.h"

// One product in three forms, which differ only where a file has duplicates or is out of order.
typedef struct {
    const Product *canonical;
    const Product *terms;  // with its duplicates apart, as the reference takes it
    const Product *handed; // as the back end gets it
    bool exact;
} CheckedProduct;

// What the trial's back end is held to: all of a claim but its operands, scalars and exactness.
ProductClaim product_rules_for(const Trial *trial);

// Computes the product on the trial's back end and checks it, panel by panel. A back end that
// promises the cpu's bits is held to those too.
Error *product_check_backend(const Trial *trial, CheckedProduct checked, Verdict *verdict);

// Checks a whole result. `rules` gives all of the claim but its operands and scalars.
Error *product_check_result(const Product *product, ProductClaim rules, const Csr *result,
                            Verdict *verdict);

// Judges the result that is among the operands.
Error *product_judge_file(const Trial *trial, const Operands *operands, Outline outline,
                          const Product *terms, Verdict *verdict);

// If the trial's back end is to get A and B in their files' order, makes those the product's.
Error *product_hand_as_is(const Trial *trial, const Operands *operands, Factors *as_is,
                          Product *product);
