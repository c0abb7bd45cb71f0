// C = A B. A call that is given no buffer only says how large that must be.

// The first three each need less memory than the one before. Before CUDA 12 there is only the
// first.
static const char *const spgemm_algorithms[] = {"1", "2", "3", "reuse", NULL};
enum { SPGEMM_ALG1, SPGEMM_ALG2, SPGEMM_ALG3, SPGEMM_REUSE };
enum { SPGEMM_BUFFERS = 5, ALG1_NUMBER = 3 }; // the second is CUSPARSE_SPGEMM_ALG1
#define ALG3_CHUNK_FRACTION 0.2F

// It starts zeroed.
typedef struct {
    cusparseSpMatDescr_t a, b, c;
    cusparseSpGEMMDescr_t state;
    HostScalar one, zero;
    cudaDataType type;
    void *buffers[SPGEMM_BUFFERS];
    size_t sizes[SPGEMM_BUFFERS];
} SpgemmCalls;

#define OPERATIONS sparse_handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE
#define PATTERNS OPERATIONS, calls->a, calls->b, calls->c, CUSPARSE_SPGEMM_DEFAULT, calls->state
#define VALUES(algorithm)                                                                          \
    OPERATIONS, &calls->one, calls->a, calls->b, &calls->zero, calls->c, calls->type, algorithm,   \
        calls->state
#define BUFFER(number) &calls->sizes[number], calls->buffers[number]

static inline Error *allocate_buffers(SpgemmCalls *calls, int first, int last) {
    for (int i = first; i <= last; i++)
        TRY(device_allocate(&calls->buffers[i], 1, calls->sizes[i]));
    return NULL;
}

static inline Error *multiply_once(SpgemmCalls *calls, int number, DeviceMatrix *c) {
    if (sparse_version < 12000 && number != SPGEMM_ALG1)
        return unsupported("SpGEMM's algorithms 2 and 3, which came with CUDA 12");
    const cusparseSpGEMMAlg_t algorithm = sparse_version < 12000
                                              ? CUSPARSE_SPGEMM_DEFAULT
                                              : (cusparseSpGEMMAlg_t)(ALG1_NUMBER + number);
    SPARSE(cusparseSpGEMM_workEstimation, VALUES(algorithm), BUFFER(0));
    TRY(allocate_buffers(calls, 0, 0));
    SPARSE(cusparseSpGEMM_workEstimation, VALUES(algorithm), BUFFER(0));
    if (number == SPGEMM_ALG1) {
        SPARSE(cusparseSpGEMM_compute, VALUES(algorithm), BUFFER(1));
    } else {
        SPARSE_OPTIONAL(cusparseSpGEMM_estimateMemory, VALUES(algorithm), ALG3_CHUNK_FRACTION,
                        BUFFER(2), NULL);
        TRY(allocate_buffers(calls, 2, 2));
        SPARSE_OPTIONAL(cusparseSpGEMM_estimateMemory, VALUES(algorithm), ALG3_CHUNK_FRACTION,
                        BUFFER(2), &calls->sizes[1]);
        device_release(&calls->buffers[2]);
    }
    TRY(allocate_buffers(calls, 1, 1));
    SPARSE(cusparseSpGEMM_compute, VALUES(algorithm), BUFFER(1));
    TRY(allocate_result(calls->c, c));
    SPARSE(cusparseSpGEMM_copy, VALUES(algorithm));
    return NULL;
}

static inline Error *multiply_for_reuse(SpgemmCalls *calls, DeviceMatrix *c) {
    SPARSE_OPTIONAL(cusparseSpGEMMreuse_workEstimation, PATTERNS, BUFFER(0));
    TRY(allocate_buffers(calls, 0, 0));
    SPARSE_OPTIONAL(cusparseSpGEMMreuse_workEstimation, PATTERNS, BUFFER(0));
    SPARSE_OPTIONAL(cusparseSpGEMMreuse_nnz, PATTERNS, BUFFER(1), BUFFER(2), BUFFER(3));
    TRY(allocate_buffers(calls, 1, 3));
    SPARSE_OPTIONAL(cusparseSpGEMMreuse_nnz, PATTERNS, BUFFER(1), BUFFER(2), BUFFER(3));
    device_release(&calls->buffers[0]);
    device_release(&calls->buffers[1]);
    TRY(allocate_result(calls->c, c));
    TRY(device_zero(c->values, (size_t)c->nnz * c->value_size));
    SPARSE_OPTIONAL(cusparseSpGEMMreuse_copy, PATTERNS, BUFFER(4));
    TRY(allocate_buffers(calls, 4, 4));
    SPARSE_OPTIONAL(cusparseSpGEMMreuse_copy, PATTERNS, BUFFER(4));
    SPARSE_OPTIONAL(cusparseSpGEMMreuse_compute, VALUES(CUSPARSE_SPGEMM_DEFAULT));
    return NULL;
}

// Allocates C's arrays, which are the caller's whether or not it succeeds.
static inline Error *spgemm_run(SpgemmCalls *calls, const DeviceMatrix *a, const DeviceMatrix *b,
                                int algorithm, DeviceMatrix *c) {
    *c = matrix_shaped(a, a->rows, b->columns, 0);
    if (!a->nnz || !b->nnz)
        return allocate_offsets(c);
    TRY(device_allocate(&c->offsets, c->rows + 1, c->index_size));
    calls->type = a->type;
    calls->one = host_scalar(a->type, 1);
    TRY(describe_matrix(a, &calls->a));
    TRY(describe_matrix(b, &calls->b));
    TRY(describe_matrix(c, &calls->c));
    SPARSE(cusparseSpGEMM_createDescr, &calls->state);
    if (algorithm == SPGEMM_REUSE)
        return multiply_for_reuse(calls, c);
    return multiply_once(calls, algorithm, c);
}

static inline void spgemm_end(SpgemmCalls *calls) {
    if (calls->state)
        SPARSE_FUNCTION(cusparseSpGEMM_destroyDescr)(calls->state);
    destroy_matrix(calls->a);
    destroy_matrix(calls->b);
    destroy_matrix(calls->c);
    for (int i = 0; i < SPGEMM_BUFFERS; i++)
        device_release(&calls->buffers[i]);
}
