// What follows a product's sums: alpha, then beta D, then the selection. A back end's stages do it
// where the panel lies.
#pragma once

#include "backend/backend.h"
#include "ops/outline.h"
#include "ops/request.h"

// The matrices and the vector have a row for each of the product's, and are NULL where there are
// none.
typedef struct {
    Scalars scalars;
    const Csr *addend; // D. With beta 0 its pattern counts, and its values do not.
    SelectionRules rules;
    const Csr *mask, *exclude;
    const Dense *diagonals; // of integers; see Selection
} Epilogue;

// Checks the operands' shapes. The epilogue borrows them, and the diagonals, which the caller
// frees.
Error *epilogue_make(const Request *request, const Operands *operands, Outline result,
                     Dense *diagonals, Epilogue *epilogue);

Selection epilogue_selection(const Epilogue *epilogue);
// For a product of this type.
Sieve epilogue_sieve(const Epilogue *epilogue, ValueType type);

bool epilogue_scales(Scalars scalars);
bool epilogue_selects(const Epilogue *epilogue);
// Whether the selection is one that a kernel could save work by.
bool epilogue_sieves(const Epilogue *epilogue);

// Whether a finished panel may have other entries than the sums have.
static inline bool epilogue_changes_pattern(const Epilogue *epilogue) {
    return epilogue->addend || epilogue_selects(epilogue);
}

bool epilogue_has_work(const Epilogue *epilogue);

// Replaces the sums of the rows from `first_row` on by the finished rows. The selection's operands
// are in the panel's space. So is D, unless the panel has only some of its rows; then D is on the
// host.
Error *epilogue_apply(const Epilogue *epilogue, const Stages *stages, int32_t first_row,
                      Csr *panel);

// The `diagonals` of its Selection.
Error *epilogue_find_diagonals(Outline result, Dense *diagonals);

// y = alpha y + beta addend, in the stages' space. The addend may be NULL.
Error *epilogue_apply_dense(Scalars scalars, const Stages *stages, const Dense *addend,
                            const Dense *y);
