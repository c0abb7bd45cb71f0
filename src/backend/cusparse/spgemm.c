// cuSPARSE's SpGEMM. It computes the whole product at once, so that is all done in the symbolic
// phase, and a panel is a view of the result.
#include "backend/cusparse/library.h"

#include "backend/cusparse/calls/spgemm.inc"
#include "base/memory.h"
#include "matrix/convert.h"

#include <inttypes.h>

typedef struct {
    Csr c;
    int64_t *host_offsets;  // once they are asked for
    ConvertedIndices panel; // of the last one
} SpgemmPlan;

static Error *count_products(const Csr *a, const Csr *b, int64_t *products) {
    SCOPED(csr_free) Csr host_a = {0};
    SCOPED(csr_free) Csr host_b = {0};
    TRY(csr_place(a, &host_space, &host_a));
    TRY(csr_place(b, &host_space, &host_b));
    for (int64_t i = 0; i < host_a.nnz; i++)
        *products += csr_row_length(&host_b, host_a.columns[i]);
    return NULL;
}

// Past 2^31 products, cuSPARSE has been seen to give an empty matrix and no error.
static Error *check_not_lost(const Csr *a, const Csr *b, const Csr *c) {
    int64_t products = 0;
    if (c->nnz <= 0)
        TRY(count_products(a, b, &products));
    if (!products)
        return NULL;
    return error_new(
        ERROR_MACHINE,
        "cusparseSpGEMM reported success, but gave no entries for %" PRId64 " products", products);
}

static Error *attempt(const Csr *a, const Csr *b, int algorithm, Csr *c) {
    const DeviceMatrix left = vendor_view_csr(a), right = vendor_view_csr(b);
    DeviceMatrix result;
    SCOPED(spgemm_end) SpgemmCalls calls = {0};
    csr_free(c);
    Error *error = spgemm_run(&calls, &left, &right, algorithm, &result);
    *c = vendor_take_csr(&result, a->type, &vendor.space);
    TRY(error);
    TRY(space_check_entries(c->space, c->nnz));
    return check_not_lost(a, b, c);
}

static Error *symbolic(const Csr *a, const Csr *b, SpgemmOptions options, void **handle,
                       int64_t *nnz) {
    TRY(memory_allocate_zeroed(handle, 1, sizeof(SpgemmPlan)));
    SpgemmPlan *plan = *handle;
    const bool any = options.algorithm == ANY_ALGORITHM;
    Error *error = NULL;
    for (int algorithm = any ? SPGEMM_ALG1 : options.algorithm;
         algorithm <= (any ? SPGEMM_ALG3 : options.algorithm); algorithm++) {
        Error *const later = attempt(a, b, algorithm, &plan->c);
        // That a later algorithm is missing says less than why an earlier one failed.
        error = later && later->advice == ADVICE_OTHER_ALGORITHM ? error_first(error, later)
                                                                 : (error_free(error), later);
        if (!error)
            break;
    }
    *nnz = plan->c.nnz;
    return error;
}

static Error *copy_offsets(void *handle, int64_t *offsets) {
    SpgemmPlan *plan = handle;
    const int64_t rows = plan->c.row_count;
    TRY(RESIZE(plan->host_offsets, rows + 1));
    TRY(indices_copy((Indices){&host_space, plan->host_offsets, sizeof *offsets},
                     (Indices){&vendor.space, plan->c.offsets, vendor.space.offset_size},
                     rows + 1));
    memcpy(offsets, plan->host_offsets, (size_t)(rows + 1) * sizeof *offsets);
    if (offsets_are_sound(offsets, rows, plan->c.nnz))
        return NULL;
    return error_new(ERROR_MACHINE,
                     "cusparseSpGEMM reported success, but its rows are not in order");
}

// Its offsets have been copied, unless the panel has all the rows.
static Error *numeric(void *handle, RowRange range, Csr *panel) {
    SpgemmPlan *plan = handle;
    const Csr *c = &plan->c;
    const int32_t rows = range.end - range.first;
    const int64_t first = range.first ? plan->host_offsets[range.first] : 0;
    device_release(&plan->panel.offsets);
    device_release(&plan->panel.columns);
    TRY(vendor_convert_rows(c, range, first, &plan->panel));
    *panel = (Csr){rows,
                   c->column_count,
                   range.nnz,
                   c->type,
                   plan->panel.offsets,
                   plan->panel.columns ? plan->panel.columns : c->columns + first,
                   value_at(c->values, c->type, first),
                   &device_space,
                   true};
    return NULL;
}

static void end(void *handle) {
    SpgemmPlan *plan = handle;
    csr_free(&plan->c);
    free(plan->host_offsets);
    device_release(&plan->panel.offsets);
    device_release(&plan->panel.columns);
    free(plan);
}

const SpgemmFunctions vendor_spgemm = {spgemm_algorithms, symbolic, copy_offsets, numeric, end};
