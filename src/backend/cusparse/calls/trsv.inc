// Solves op(T) X = B: by one of SpSV's algorithms, or by SpSM with the blocks in either order. Both
// came with CUDA 11.3.

static const char *const trsv_algorithms[] = {"default", "1", "2", "row", "col", NULL};
enum { SPSV_DEFAULT, SPSV_ALG1, SPSV_ALG2, SPSM_BY_ROW, SPSM_BY_COLUMN };

static inline int trsv_default(const DenseOperands *operands) {
    return operands->width == 1 ? SPSV_DEFAULT : SPSM_BY_ROW;
}

static inline DenseForm trsv_form(int algorithm) {
    return algorithm < SPSM_BY_ROW    ? AS_VECTORS
           : algorithm == SPSM_BY_ROW ? AS_BLOCKS_BY_ROW
                                      : AS_BLOCKS_BY_COLUMN;
}

static inline int trsv_exists(int algorithm) {
    return sparse_version >= 12900 || (algorithm != SPSV_ALG1 && algorithm != SPSV_ALG2);
}

typedef struct {
    DenseCall call;
    int algorithm;
    cusparseSpSVDescr_t vector_state;
    cusparseSpSMDescr_t block_state;
} TrsvCalls;

#define SPSV_ARGUMENTS(s)                                                                          \
    sparse_handle, (s)->call.op, &(s)->call.one, (s)->call.matrix, (s)->call.in_vector,            \
        (s)->call.out_vector, (s)->call.type, (cusparseSpSVAlg_t)(s)->algorithm, (s)->vector_state
#define SPSM_ARGUMENTS(s)                                                                          \
    sparse_handle, (s)->call.op, CUSPARSE_OPERATION_NON_TRANSPOSE, &(s)->call.one,                 \
        (s)->call.matrix, (s)->call.in_block, (s)->call.out_block, (s)->call.type,                 \
        CUSPARSE_SPSM_ALG_DEFAULT, (s)->block_state

static inline Error *trsv_prepare(TrsvCalls *calls, const DenseOperands *operands, int upper,
                                  int algorithm) {
    if (!trsv_exists(algorithm))
        return unsupported("SpSV's algorithms 1 and 2, which came with 12.9");
    if (!operands->matrix.rows || !operands->width)
        return NULL;
    cusparseFillMode_t fill = upper ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
    size_t bytes = 0;
    calls->algorithm = algorithm;
    TRY(dense_call_begin(&calls->call, operands, trsv_form(algorithm)));
    SPARSE(cusparseSpMatSetAttribute, calls->call.matrix, CUSPARSE_SPMAT_FILL_MODE, &fill,
           sizeof fill);
    if (calls->call.in_block) {
        SPARSE(cusparseSpSM_createDescr, &calls->block_state);
        SPARSE(cusparseSpSM_bufferSize, SPSM_ARGUMENTS(calls), &bytes);
        TRY(device_allocate(&calls->call.buffer, 1, bytes));
        SPARSE(cusparseSpSM_analysis, SPSM_ARGUMENTS(calls), calls->call.buffer);
    } else {
        SPARSE(cusparseSpSV_createDescr, &calls->vector_state);
        SPARSE(cusparseSpSV_bufferSize, SPSV_ARGUMENTS(calls), &bytes);
        TRY(device_allocate(&calls->call.buffer, 1, bytes));
        SPARSE(cusparseSpSV_analysis, SPSV_ARGUMENTS(calls), calls->call.buffer);
    }
    return NULL;
}

static inline Error *trsv_run(const TrsvCalls *calls) {
    if (calls->block_state)
        SPARSE(cusparseSpSM_solve, SPSM_ARGUMENTS(calls));
    if (calls->vector_state)
        SPARSE(cusparseSpSV_solve, SPSV_ARGUMENTS(calls));
    return NULL;
}

static inline void trsv_end(TrsvCalls *calls) {
    if (calls->block_state)
        SPARSE_FUNCTION(cusparseSpSM_destroyDescr)(calls->block_state);
    if (calls->vector_state)
        SPARSE_FUNCTION(cusparseSpSV_destroyDescr)(calls->vector_state);
    dense_call_end(&calls->call);
}
