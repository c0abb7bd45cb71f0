// C = alpha A + beta B, by csrgeam2, which takes only 32-bit indices, or by the later SpGEAM.

static const char *const add_algorithms[] = {"csrgeam2", "spgeam", NULL};
enum { ADD_CSRGEAM2, ADD_SPGEAM };

// It starts zeroed, but for the scalars.
typedef struct {
    const void *alpha, *beta;
    cusparseMatDescr_t general;
    cusparseSpMatDescr_t a, b, c;
    GeamState state;
    void *buffer;
} AddCalls;

#define GEAM2_PATTERN(m) (const int *)(m)->offsets, (const int *)(m)->column_indices
#define GEAM2_ARGUMENTS                                                                            \
    sparse_handle, (int)a->rows, (int)a->columns, calls->alpha, calls->general, (int)a->nnz,       \
        a->values, GEAM2_PATTERN(a), calls->beta, calls->general, (int)b->nnz, b->values,          \
        GEAM2_PATTERN(b), calls->general, c->values, (int *)c->offsets, (int *)c->column_indices

// Each type has functions of its own.
#define GEAM2(letter)                                                                              \
    static inline Error *add_by_##letter##csrgeam2(AddCalls *calls, const DeviceMatrix *a,         \
                                                   const DeviceMatrix *b, DeviceMatrix *c) {       \
        size_t bytes = 0;                                                                          \
        SPARSE(cusparse##letter##csrgeam2_bufferSizeExt, GEAM2_ARGUMENTS, &bytes);                 \
        TRY(device_allocate(&calls->buffer, 1, bytes));                                            \
        TRY(count_by_csrgeam2(calls, a, b, c));                                                    \
        SPARSE(cusparse##letter##csrgeam2, GEAM2_ARGUMENTS, calls->buffer);                        \
        return NULL;                                                                               \
    }

static inline Error *count_by_csrgeam2(const AddCalls *calls, const DeviceMatrix *a,
                                       const DeviceMatrix *b, DeviceMatrix *c) {
    int nnz = 0;
    SPARSE(cusparseXcsrgeam2Nnz, sparse_handle, (int)a->rows, (int)a->columns, calls->general,
           (int)a->nnz, GEAM2_PATTERN(a), calls->general, (int)b->nnz, GEAM2_PATTERN(b),
           calls->general, (int *)c->offsets, &nnz, calls->buffer);
    c->nnz = nnz;
    return allocate_entries(c);
}

GEAM2(S)
GEAM2(D)
GEAM2(C)
GEAM2(Z)

#define GEAM_ARGUMENTS                                                                             \
    sparse_handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE,             \
        calls->alpha, calls->a, calls->beta, calls->b, calls->c, a->type, 0, calls->state

static inline Error *add_by_spgeam(AddCalls *calls, const DeviceMatrix *a, const DeviceMatrix *b,
                                   DeviceMatrix *c) {
    size_t bytes = 0;
    SPARSE_OPTIONAL(cusparseSpGEAM_createDescr, &calls->state);
    TRY(describe_matrix(a, &calls->a));
    TRY(describe_matrix(b, &calls->b));
    TRY(describe_matrix(c, &calls->c));
    SPARSE_OPTIONAL(cusparseSpGEAM_bufferSize, GEAM_ARGUMENTS, &bytes);
    TRY(device_allocate(&calls->buffer, 1, bytes));
    SPARSE_OPTIONAL(cusparseSpGEAM_nnz, GEAM_ARGUMENTS, calls->buffer);
    TRY(allocate_result(calls->c, c));
    SPARSE_OPTIONAL(cusparseSpGEAM, GEAM_ARGUMENTS, calls->buffer);
    return NULL;
}

// Allocates C's arrays, which are the caller's whether or not it succeeds. A negative algorithm
// chooses by the indices.
static inline Error *add_run(AddCalls *calls, const DeviceMatrix *a, const DeviceMatrix *b,
                             int algorithm, DeviceMatrix *c) {
    const int is_wide = a->index_size != sizeof(int);
    *c = matrix_shaped(a, a->rows, a->columns, 0);
    if (!a->nnz && !b->nnz)
        return allocate_offsets(c);
    TRY(device_allocate(&c->offsets, c->rows + 1, c->index_size));
    if (algorithm == ADD_SPGEAM || (algorithm < 0 && is_wide))
        return add_by_spgeam(calls, a, b, c);
    if (is_wide)
        return unsupported("csrgeam2 with 64-bit indices");
    SPARSE(cusparseCreateMatDescr, &calls->general);
    if (a->type == CUDA_R_32F || a->type == CUDA_R_64F)
        return (a->type == CUDA_R_32F ? add_by_Scsrgeam2 : add_by_Dcsrgeam2)(calls, a, b, c);
    return (a->type == CUDA_C_32F ? add_by_Ccsrgeam2 : add_by_Zcsrgeam2)(calls, a, b, c);
}

static inline void add_end(AddCalls *calls) {
    if (calls->general)
        SPARSE_FUNCTION(cusparseDestroyMatDescr)(calls->general);
    if (calls->state)
        OPTIONAL_FUNCTION(cusparseSpGEAM_destroyDescr)(calls->state);
    destroy_matrix(calls->a);
    destroy_matrix(calls->b);
    destroy_matrix(calls->c);
    device_release(&calls->buffer);
}
