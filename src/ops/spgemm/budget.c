#include "ops/spgemm/budget.h"

#include "base/machine.h"

#include <inttypes.h>

enum { ROW_BYTES = 32 };       // its offsets in A and in C, its bin, and its place in lists
enum { TRANSPOSE_COPIES = 5 }; // the result, and the sort's records
enum { RESULT_SHARE = 4 };     // one part in so many of what B leaves is kept for panels
enum { HOST_SHARE = 8 };       // a panel takes at most one part in so many of the host's memory
// A device keeps the first for panels before it gives A room. Each panel costs a round of binning,
// so they grow with what is left over, up to the second.
static const int64_t KEPT_PANEL_BYTES = 256 << 20, MOST_PANEL_BYTES = 8LL << 30;

int64_t factor_bytes(int64_t rows, int64_t nnz, ValueType type) {
    return rows * ROW_BYTES + nnz * csr_entry_bytes(type);
}

static int64_t bytes_after(const Csr *matrix, Op op) {
    return factor_bytes(op_rows(matrix, op), matrix->nnz, matrix->type);
}

static int64_t pattern_bytes(const Csr *matrix) {
    return matrix ? factor_bytes(matrix->row_count, matrix->nnz, TYPE_PATTERN) : 0;
}

// What must fit even if A is in slabs.
static int64_t least_bytes(const Product *product) {
    return bytes_after(product->b, product->op_b) + pattern_bytes(product->epilogue.mask) +
           pattern_bytes(product->epilogue.exclude);
}

static int64_t bytes_for_whole(const Product *product) {
    const Csr *addend = product->epilogue.addend;
    int64_t bytes = least_bytes(product) + (addend ? csr_bytes(addend) : 0);
    if (product->a != product->b)
        bytes += bytes_after(product->a, OP_NONE);
    if (product->op_a != OP_NONE)
        bytes += TRANSPOSE_COPIES * bytes_after(product->a, product->op_a);
    if (product->op_b != OP_NONE)
        bytes += TRANSPOSE_COPIES * bytes_after(product->b, product->op_b);
    return bytes;
}

static Error *check_room(const Product *product, int64_t available) {
    const int64_t needed = least_bytes(product) + DEVICE_RESERVE_BYTES;
    if (needed < available)
        return NULL;
    return error_new(ERROR_MACHINE,
                     "B does not fit on the GPU: %" PRId64 " MiB are needed, and %" PRId64
                     " MiB are free",
                     divide_up(needed, 1 << 20), available >> 20);
}

static Error *share_device(Engine engine, const Product *product, Budget *budget,
                           int64_t *panel_bytes) {
    const int64_t available = engine.space->available_bytes();
    TRY(check_room(product, available));
    const int64_t usable = available - DEVICE_RESERVE_BYTES;
    const int64_t beside_b = usable - least_bytes(product);
    const int64_t kept = smaller(beside_b / RESULT_SHARE, KEPT_PANEL_BYTES);
    const int64_t left_over = usable - bytes_for_whole(product) - kept;
    // A batch's lanes may be planning for the same free memory at the same time.
    const int64_t own = left_over > 0 ? left_over / machine_share().sharers : left_over;
    *panel_bytes = smaller(kept + larger(own, 0) / 2, MOST_PANEL_BYTES);
    budget->spare_bytes = smaller(budget->spare_bytes, own - (*panel_bytes - kept));
    budget->in_slabs = left_over < 0;
    budget->slab_bytes = beside_b - kept;
    return NULL;
}

Error *budget_make(Engine engine, const Product *product, int64_t memory, Budget *budget) {
    // A stage that changes the pattern holds the panel before and after, and the sums stay
    // meanwhile.
    const int64_t copies =
        1 + (product->epilogue.addend != NULL) + epilogue_selects(&product->epilogue);
    const int64_t entry_bytes = csr_entry_bytes(product->a->type);
    int64_t panel_bytes = MOST_PANEL_BYTES;
    *budget = (Budget){.spare_bytes = memory};
    if (backend_supports(engine.backend, FEATURE_SLABS))
        TRY(share_device(engine, product, budget, &panel_bytes));
    if (!backend_supports(engine.backend, FEATURE_DEVICE)) {
        panel_bytes = smaller(panel_bytes, HOST_PANEL_ENTRIES * entry_bytes * copies);
        if ((double)product->a->nnz * (double)product->b->nnz >
            PARALLEL_MINIMUM) // or it is not worth asking
            panel_bytes = smaller(panel_bytes, machine_memory() / HOST_SHARE);
    }
    budget->panel_entries = smaller(panel_bytes, memory) / copies / entry_bytes;
    return NULL;
}
