#include "ops/spgemm/magnitudes.h"

typedef struct {
    Product product;
    Csr matrices[3];
} Magnitudes;

static Error *take_magnitudes(const Csr **matrix, Csr *magnitudes) {
    const Csr *signs = *matrix;
    if (!signs)
        return NULL;
    double *values = NULL;
    TRY(ALLOCATE(values, signs->nnz));
#pragma omp parallel for if (signs->nnz > PARALLEL_MINIMUM)
    for (int64_t i = 0; i < signs->nnz; i++)
        values[i] = fabs(((const double *)signs->values)[i]);
    *magnitudes = *signs;
    magnitudes->values = values;
    *matrix = magnitudes;
    return NULL;
}

// Borrows the patterns of `product`.
static Error *magnitudes_of(const Product *product, Magnitudes *magnitudes) {
    Product *copy = &magnitudes->product;
    const Scalars scalars = product->epilogue.scalars;
    *copy = *product;
    copy->epilogue.scalars = (Scalars){{fabs(scalars.alpha.re), 0}, {fabs(scalars.beta.re), 0}};
    // Any entry in a place that is kept may compete, and only those that are too large are of
    // interest.
    const SelectionRules rules = product->epilogue.rules;
    copy->epilogue.rules =
        (SelectionRules){rules.lower, rules.upper, rules.no_diagonal, .has_min = true, EXACT_BELOW};
    TRY(take_magnitudes(&copy->a, &magnitudes->matrices[0]));
    TRY(take_magnitudes(&copy->b, &magnitudes->matrices[1]));
    return take_magnitudes(&copy->epilogue.addend, &magnitudes->matrices[2]);
}

static void magnitudes_free(Magnitudes *magnitudes) {
    for (int i = 0; i < LENGTH(magnitudes->matrices); i++)
        memory_release(&magnitudes->matrices[i].values);
}

double magnitudes_largest(const Csr *matrix) {
    const int64_t entries = matrix ? matrix->nnz : 0;
    double largest = 0;
#pragma omp parallel for reduction(max : largest) if (entries > PARALLEL_MINIMUM)
    for (int64_t i = 0; i < entries; i++) {
        const double size = fabs(((const double *)matrix->values)[i]);
        largest = size > largest ? size : largest;
    }
    return largest;
}

double magnitudes_headroom(const Product *product) {
    const Csr *a = product->a;
    const Epilogue *epilogue = &product->epilogue;
    const int64_t terms = smaller(op_columns(a, product->op_a), a->nnz);
    const double room =
        EXACT_BELOW - fabs(epilogue->scalars.beta.re) * magnitudes_largest(epilogue->addend);
    return room / fmax((double)terms * magnitudes_largest(a) * magnitudes_largest(product->b) *
                           fabs(epilogue->scalars.alpha.re),
                       1);
}

// Rounding is monotonic, so a sum that truly reaches 2^53 is also computed to reach it.
Error *magnitudes_check_exact(const Product *product, int64_t memory) {
    if (magnitudes_headroom(product) >= ENOUGH_HEADROOM)
        return NULL;

    SCOPED(magnitudes_free) Magnitudes magnitudes = {0};
    SCOPED(panels_close) Panels panels = {0};
    TRY(magnitudes_of(product, &magnitudes));
    TRY(panels_open(cpu_engine, &magnitudes.product, ANY_ALGORITHM, memory, &panels));
    while (panels_remain(&panels)) {
        TRY(panels_next(&panels, INT32_MAX));
        if (panels.panel.nnz)
            return inexact_integers();
    }
    return NULL;
}
