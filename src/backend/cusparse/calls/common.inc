// The files in this folder are the only place where cuSPARSE is called. The back end includes them,
// and a bug report's program is given their very text. Before them, each defines:
//
//     Error, TRY(call)             a failure, or NULL; and returning one
//     SPARSE(function, ...)        a call whose failure is returned
//     SPARSE_FUNCTION(function)    one whose status does not matter
//     SPARSE_OPTIONAL(function, ...), OPTIONAL_FUNCTION(function)
//                                  the same for those of optional.inc; the second may be NULL
//     unsupported(what)            the failure for something that this version cannot do
//     sparse_handle, sparse_version
//     device_allocate(&pointer, count, size), device_release(&pointer), device_zero(array, bytes),
//     device_copy(to, from, bytes)

// CSR if it has offsets, and otherwise COO. With `by_column` it stands for its transpose, as CSC.
typedef struct {
    int64_t rows, columns, nnz;
    size_t index_size, value_size; // a pattern's values have no size
    cudaDataType type;
    void *offsets, *row_indices, *column_indices, *values;
    int by_column;
} DeviceMatrix;

typedef union {
    float singles[2];
    double doubles[2];
    cuDoubleComplex aligned;
} HostScalar;

static inline HostScalar host_scalar(cudaDataType type, float value) {
    HostScalar scalar;
    memset(&scalar, 0, sizeof scalar);
    if (type == CUDA_R_32F || type == CUDA_C_32F)
        scalar.singles[0] = value;
    else
        scalar.doubles[0] = value;
    return scalar;
}

// The same widths and type, and no arrays.
static inline DeviceMatrix matrix_shaped(const DeviceMatrix *like, int64_t rows, int64_t columns,
                                         int64_t nnz) {
    const DeviceMatrix matrix = {
        rows, columns, nnz, like->index_size, like->value_size, like->type, NULL, NULL,
        NULL, NULL,    0};
    return matrix;
}

static inline Error *allocate_offsets(DeviceMatrix *matrix) {
    TRY(device_allocate(&matrix->offsets, matrix->rows + 1, matrix->index_size));
    return matrix->nnz
               ? NULL
               : device_zero(matrix->offsets, (size_t)(matrix->rows + 1) * matrix->index_size);
}

static inline Error *allocate_entries(DeviceMatrix *matrix) {
    TRY(device_allocate(&matrix->column_indices, matrix->nnz, matrix->index_size));
    return device_allocate(&matrix->values, matrix->nnz, matrix->value_size);
}

static inline Error *describe_matrix(const DeviceMatrix *matrix, cusparseSpMatDescr_t *described) {
    const cusparseIndexType_t index_type =
        matrix->index_size == 8 ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
    if (matrix->by_column)
        SPARSE(cusparseCreateCsc, described, matrix->columns, matrix->rows, matrix->nnz,
               matrix->offsets, matrix->column_indices, matrix->values, index_type, index_type,
               CUSPARSE_INDEX_BASE_ZERO, matrix->type);
    else if (matrix->offsets)
        SPARSE(cusparseCreateCsr, described, matrix->rows, matrix->columns, matrix->nnz,
               matrix->offsets, matrix->column_indices, matrix->values, index_type, index_type,
               CUSPARSE_INDEX_BASE_ZERO, matrix->type);
    else
        SPARSE(cusparseCreateCoo, described, matrix->rows, matrix->columns, matrix->nnz,
               matrix->row_indices, matrix->column_indices, matrix->values, index_type,
               CUSPARSE_INDEX_BASE_ZERO, matrix->type);
    return NULL;
}

// Gives a sparse result its entries, once the library has counted them.
static inline Error *allocate_result(cusparseSpMatDescr_t described, DeviceMatrix *result) {
    SPARSE(cusparseSpMatGetSize, described, &result->rows, &result->columns, &result->nnz);
    TRY(allocate_entries(result));
    SPARSE(cusparseCsrSetPointers, described, result->offsets, result->column_indices,
           result->values);
    return NULL;
}

static inline void destroy_matrix(cusparseSpMatDescr_t described) {
    if (described)
        SPARSE_FUNCTION(cusparseDestroySpMat)(described);
}
