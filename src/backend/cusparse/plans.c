// cuSPARSE's SpMV, SpMM, SpSV and SpSM.
#include "backend/cusparse/library.h"

#include "backend/cusparse/calls/dense.inc"
#include "backend/cusparse/calls/spmv.inc"
#include "backend/cusparse/calls/trsv.inc"
#include "base/memory.h"

typedef struct {
    Dense in, out;
    Dense turned_in, turned_out; // their transposes, for an algorithm that takes blocks by column
    SpmvCalls spmv;
    TrsvCalls trsv;
} VendorPlan;

static DenseOperands view_of(PlanOperands operands) {
    DenseOperands view = {
        operands.a_coo ? vendor_view_coo(operands.a_coo) : vendor_view_csr(operands.a),
        "nth"[operands.op], operands.in->column_count, operands.in->values, operands.out->values};
    view.matrix.by_column = operands.by_column;
    return view;
}

static Error *allocate_turned(const Dense *block, Dense *turned, void **values) {
    *turned = (Dense){block->column_count, block->row_count, block->type};
    TRY(dense_allocate(turned, &device_space));
    *values = turned->values;
    return NULL;
}

static Error *begin(PlanOperands operands, DenseForm form, DenseOperands *view, void **handle) {
    TRY(memory_allocate_zeroed(handle, 1, sizeof(VendorPlan)));
    VendorPlan *plan = *handle;
    *plan = (VendorPlan){*operands.in, *operands.out};
    if (form != AS_BLOCKS_BY_COLUMN)
        return NULL;
    TRY(allocate_turned(&plan->in, &plan->turned_in, &view->in));
    return allocate_turned(&plan->out, &plan->turned_out, &view->out);
}

static Error *prepare_spmv(PlanOperands operands, int algorithm, void **handle) {
    DenseOperands view = view_of(operands);
    algorithm = algorithm == ANY_ALGORITHM ? SPMV_ALG2 : algorithm;
    TRY(begin(operands, spmv_form(algorithm), &view, handle));
    return spmv_prepare(&((VendorPlan *)*handle)->spmv, &view, algorithm);
}

static Error *prepare_trsv(PlanOperands operands, int algorithm, void **handle) {
    DenseOperands view = view_of(operands);
    algorithm = algorithm == ANY_ALGORITHM ? trsv_default(&view) : algorithm;
    TRY(begin(operands, trsv_form(algorithm), &view, handle));
    return trsv_prepare(&((VendorPlan *)*handle)->trsv, &view, operands.upper, algorithm);
}

// The calls that were not prepared do nothing.
static Error *run(void *handle) {
    const VendorPlan *plan = handle;
    if (plan->turned_in.space)
        TRY(device_transpose_dense(&plan->turned_in, &plan->in));
    TRY(spmv_run(&plan->spmv));
    TRY(trsv_run(&plan->trsv));
    return plan->turned_out.space ? device_transpose_dense(&plan->out, &plan->turned_out) : NULL;
}

static void end(void *handle) {
    VendorPlan *plan = handle;
    dense_call_end(&plan->spmv.call);
    trsv_end(&plan->trsv);
    dense_free(&plan->turned_in);
    dense_free(&plan->turned_out);
    free(plan);
}

// No algorithm of SpMM on CSR gives the same bits on every run, so by default a block goes through
// SpMV's second, which does.
static bool is_spmm(int algorithm) {
    return spmv_form(algorithm) != AS_VECTORS;
}

static bool is_spsm(int algorithm) {
    return algorithm == ANY_ALGORITHM || trsv_form(algorithm) != AS_VECTORS;
}

static bool suits_spmv(int algorithm, bool is_block, Storage storage) {
    return is_spmm(algorithm) == is_block &&
           spmv_number(algorithm, storage == STORAGE_COO   ? FOR_COO
                                  : storage == STORAGE_CSR ? FOR_CSR
                                                           : FOR_CSC);
}

static bool suits_trsv(int algorithm, bool is_block, UNUSED Storage storage) {
    return is_spsm(algorithm) == is_block && trsv_exists(algorithm);
}

const PlanFunctions vendor_spmv = {spmv_algorithms, prepare_spmv, run, end, is_spmm, suits_spmv};
const PlanFunctions vendor_trsv = {trsv_algorithms, prepare_trsv, run, end, is_spsm, suits_trsv};
