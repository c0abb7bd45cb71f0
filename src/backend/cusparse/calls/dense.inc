// What the calls on a sparse matrix and two dense operands share.

typedef enum { AS_VECTORS, AS_BLOCKS_BY_ROW, AS_BLOCKS_BY_COLUMN } DenseForm;

typedef struct {
    DeviceMatrix matrix;
    char op; // n, t or h
    int64_t width;
    void *in, *out;
} DenseOperands;

// It starts zeroed.
typedef struct {
    cusparseSpMatDescr_t matrix; // NULL if there is nothing to compute
    cusparseOperation_t op;
    cusparseDnVecDescr_t in_vector, out_vector;
    cusparseDnMatDescr_t in_block, out_block; // or else these
    cudaDataType type;
    HostScalar one, zero;
    void *buffer;
} DenseCall;

static inline int64_t out_rows(const DenseOperands *operands) {
    const DeviceMatrix *matrix = &operands->matrix;
    return matrix->by_column != (operands->op != 'n') ? matrix->columns : matrix->rows;
}

static inline Error *describe_dense(const DenseOperands *operands, DenseForm form, int64_t rows,
                                    void *values, cusparseDnVecDescr_t *vector,
                                    cusparseDnMatDescr_t *block) {
    const int by_row = form == AS_BLOCKS_BY_ROW;
    if (form != AS_VECTORS)
        SPARSE(cusparseCreateDnMat, block, rows, operands->width, by_row ? operands->width : rows,
               values, operands->matrix.type, by_row ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
    else if (operands->width == 1)
        SPARSE(cusparseCreateDnVec, vector, rows, values, operands->matrix.type);
    else
        return unsupported("this algorithm for a block");
    return NULL;
}

static inline Error *dense_call_begin(DenseCall *call, const DenseOperands *operands,
                                      DenseForm form) {
    const DeviceMatrix *matrix = &operands->matrix;
    const int is_real = matrix->type == CUDA_R_32F || matrix->type == CUDA_R_64F;
    const int64_t rows = out_rows(operands);
    call->op = operands->op == 'n'              ? CUSPARSE_OPERATION_NON_TRANSPOSE
               : operands->op == 't' || is_real ? CUSPARSE_OPERATION_TRANSPOSE
                                                : CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
    call->type = matrix->type;
    call->one = host_scalar(matrix->type, 1);
    TRY(describe_matrix(matrix, &call->matrix));
    TRY(describe_dense(operands, form, matrix->rows + matrix->columns - rows, operands->in,
                       &call->in_vector, &call->in_block));
    return describe_dense(operands, form, rows, operands->out, &call->out_vector, &call->out_block);
}

static inline void destroy_dense(cusparseDnVecDescr_t vector, cusparseDnMatDescr_t block) {
    if (vector)
        SPARSE_FUNCTION(cusparseDestroyDnVec)(vector);
    if (block)
        SPARSE_FUNCTION(cusparseDestroyDnMat)(block);
}

static inline void dense_call_end(DenseCall *call) {
    destroy_matrix(call->matrix);
    destroy_dense(call->in_vector, call->in_block);
    destroy_dense(call->out_vector, call->out_block);
    device_release(&call->buffer);
}
