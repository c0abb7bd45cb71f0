// Y = op(A) X: by SpMV's algorithm 1 or 2 of A's storage, or by one of SpMM's with the blocks in
// either order.

static const char *const spmv_algorithms[] = {"1",    "2",    "row1", "row2", "row3", "row4",
                                              "col1", "col2", "col3", "col4", NULL};
enum { SPMV_ALG1, SPMV_ALG2, SPMM_BY_ROW, SPMM_ALGORITHMS = 4 };
enum { SPMM_BY_COLUMN = SPMM_BY_ROW + SPMM_ALGORITHMS };

// The library's own numbers, whose names differ between versions, for COO, CSR and CSC. A storage
// lacks those that are 0.
enum { FOR_COO, FOR_CSR, FOR_CSC };
static const int spmv_numbers[][SPMM_BY_COLUMN] = {
    {1, 4, 1, 2, 3, 5}, {2, 3, 4, 6, 12}, {2, 3, 4, 6}};

static inline DenseForm spmv_form(int algorithm) {
    return algorithm < SPMM_BY_ROW      ? AS_VECTORS
           : algorithm < SPMM_BY_COLUMN ? AS_BLOCKS_BY_ROW
                                        : AS_BLOCKS_BY_COLUMN;
}

static inline int spmv_number(int algorithm, int storage) {
    return spmv_numbers[storage]
                       [algorithm < SPMM_BY_COLUMN ? algorithm : algorithm - SPMM_ALGORITHMS];
}

typedef struct {
    DenseCall call;
    int number;
    void *y;
    size_t y_bytes;
} SpmvCalls;

#define SPMV_ARGUMENTS(s)                                                                          \
    sparse_handle, (s)->call.op, &(s)->call.one, (s)->call.matrix, (s)->call.in_vector,            \
        &(s)->call.zero, (s)->call.out_vector, (s)->call.type, (cusparseSpMVAlg_t)(s)->number
#define SPMM_ARGUMENTS(s)                                                                          \
    sparse_handle, (s)->call.op, CUSPARSE_OPERATION_NON_TRANSPOSE, &(s)->call.one,                 \
        (s)->call.matrix, (s)->call.in_block, &(s)->call.zero, (s)->call.out_block,                \
        (s)->call.type, (cusparseSpMMAlg_t)(s)->number

static inline Error *spmv_prepare(SpmvCalls *calls, const DenseOperands *operands, int algorithm) {
    const DeviceMatrix *a = &operands->matrix;
    calls->y = operands->out;
    calls->y_bytes = (size_t)(out_rows(operands) * operands->width) * a->value_size;
    // cuSPARSE does not promise to leave Y unread when beta is 0.
    TRY(device_zero(calls->y, calls->y_bytes));
    calls->number = spmv_number(algorithm, a->by_column ? FOR_CSC : a->offsets ? FOR_CSR : FOR_COO);
    if (!calls->number)
        return unsupported("this algorithm for this storage");
    if (!a->nnz || !operands->width)
        return NULL;
    TRY(dense_call_begin(&calls->call, operands, spmv_form(algorithm)));
    size_t bytes = 0;
    if (calls->call.in_block)
        SPARSE(cusparseSpMM_bufferSize, SPMM_ARGUMENTS(calls), &bytes);
    else
        SPARSE(cusparseSpMV_bufferSize, SPMV_ARGUMENTS(calls), &bytes);
    TRY(device_allocate(&calls->call.buffer, 1, bytes));
    if (a->offsets && calls->call.in_block && OPTIONAL_FUNCTION(cusparseSpMM_preprocess))
        SPARSE_OPTIONAL(cusparseSpMM_preprocess, SPMM_ARGUMENTS(calls), calls->call.buffer);
    if (a->offsets && calls->call.in_vector && OPTIONAL_FUNCTION(cusparseSpMV_preprocess))
        SPARSE_OPTIONAL(cusparseSpMV_preprocess, SPMV_ARGUMENTS(calls), calls->call.buffer);
    return NULL;
}

static inline Error *spmv_run(const SpmvCalls *calls) {
    if (calls->call.in_block)
        SPARSE(cusparseSpMM, SPMM_ARGUMENTS(calls), calls->call.buffer);
    else if (calls->call.in_vector)
        SPARSE(cusparseSpMV, SPMV_ARGUMENTS(calls), calls->call.buffer);
    else if (calls->y_bytes) // A is empty, and Y may have changed since the last run
        TRY(device_zero(calls->y, calls->y_bytes));
    return NULL;
}
