// cuSPARSE's sums.
#include "backend/cusparse/library.h"

#include "backend/cusparse/calls/add.inc"

static Error *add(const Csr *a, const Csr *b, const Value *alpha, const Value *beta, int algorithm,
                  Csr *sum) {
    const DeviceMatrix left = vendor_view_csr(a);
    DeviceMatrix right = vendor_view_csr(b), result;
    SCOPED(device_release) void *zeros = NULL;
    SCOPED(add_end) AddCalls calls = {alpha, beta};
    if (is_zero_z(value_get(beta, b->type, 0))) { // then a NaN in B must not show
        TRY(device_allocate(&zeros, b->nnz, right.value_size));
        TRY(device_zero(right.values = zeros, (size_t)b->nnz * right.value_size));
    }
    Error *error = add_run(&calls, &left, &right, algorithm, &result);
    *sum = vendor_take_csr(&result, a->type, &vendor.space);
    return error;
}

static Error *make_panel(Csr *sum) {
    ConvertedIndices converted = {0};
    Error *error = vendor_convert_rows(sum, (RowRange){0, sum->row_count, sum->nnz}, 0, &converted);
    device_release(&sum->offsets);
    sum->offsets = converted.offsets;
    if (converted.columns) {
        device_release(&sum->columns);
        sum->columns = converted.columns;
    }
    sum->space = &device_space;
    return error;
}

const SumFunctions vendor_sum = {add_algorithms, add, make_panel};
