// Sorts the rows of CSR, or the entries of COO, with 32-bit indices, which are the only ones that
// cuSPARSE takes for it. It sorts a copy of the indices in place, and gathers the values by the
// permutation.

// It starts zeroed.
typedef struct {
    void *buffer;
    int *permutation;
    cusparseMatDescr_t general;
    cusparseDnVecDescr_t from;
    cusparseSpVecDescr_t to;
} SortCalls;

static inline Error *copy_indices(void **to, const void *from, int64_t count) {
    TRY(device_allocate(to, count, sizeof(int)));
    return device_copy(*to, from, (size_t)count * sizeof(int));
}

static inline Error *sort_indices(SortCalls *calls, const DeviceMatrix *matrix) {
    const int rows = (int)matrix->rows, columns = (int)matrix->columns, nnz = (int)matrix->nnz;
    int *const offsets = (int *)matrix->offsets, *const row_indices = (int *)matrix->row_indices;
    int *const column_indices = (int *)matrix->column_indices;
    size_t bytes = 0;
    if (offsets)
        SPARSE(cusparseXcsrsort_bufferSizeExt, sparse_handle, rows, columns, nnz, offsets,
               column_indices, &bytes);
    else
        SPARSE(cusparseXcoosort_bufferSizeExt, sparse_handle, rows, columns, nnz, row_indices,
               column_indices, &bytes);
    TRY(device_allocate(&calls->buffer, 1, bytes));
    TRY(device_allocate(&calls->permutation, nnz, sizeof(int)));
    SPARSE_OPTIONAL(cusparseCreateIdentityPermutation, sparse_handle, nnz, calls->permutation);
    if (offsets) {
        SPARSE(cusparseCreateMatDescr, &calls->general);
        SPARSE(cusparseXcsrsort, sparse_handle, rows, columns, nnz, calls->general, offsets,
               column_indices, calls->permutation, calls->buffer);
    } else {
        SPARSE(cusparseXcoosortByRow, sparse_handle, rows, columns, nnz, row_indices,
               column_indices, calls->permutation, calls->buffer);
    }
    return NULL;
}

// Allocates the result's arrays, which are the caller's whether or not it succeeds.
static inline Error *sort_run(SortCalls *calls, const DeviceMatrix *matrix, DeviceMatrix *sorted) {
    const int64_t nnz = matrix->nnz;
    *sorted = matrix_shaped(matrix, matrix->rows, matrix->columns, nnz);
    TRY(matrix->offsets ? copy_indices(&sorted->offsets, matrix->offsets, matrix->rows + 1)
                        : copy_indices(&sorted->row_indices, matrix->row_indices, nnz));
    TRY(copy_indices(&sorted->column_indices, matrix->column_indices, nnz));
    TRY(device_allocate(&sorted->values, nnz, matrix->value_size));
    if (nnz)
        TRY(sort_indices(calls, sorted));
    if (!nnz || !matrix->value_size)
        return NULL;
    SPARSE(cusparseCreateDnVec, &calls->from, nnz, matrix->values, matrix->type);
    SPARSE(cusparseCreateSpVec, &calls->to, nnz, nnz, calls->permutation, sorted->values,
           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, matrix->type);
    SPARSE(cusparseGather, sparse_handle, calls->from, calls->to);
    return NULL;
}

static inline void sort_end(SortCalls *calls) {
    device_release(&calls->buffer);
    device_release(&calls->permutation);
    if (calls->from)
        SPARSE_FUNCTION(cusparseDestroyDnVec)(calls->from);
    if (calls->general)
        SPARSE_FUNCTION(cusparseDestroyMatDescr)(calls->general);
    if (calls->to)
        SPARSE_FUNCTION(cusparseDestroySpVec)(calls->to);
}
