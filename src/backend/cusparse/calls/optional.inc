// The functions that some versions of cuSPARSE lack, or are marked to lose. They are declared here
// and looked for when the program runs, so cusparse.h need not have them.

typedef struct cusparseSpGEAMDescr *GeamState;

#define OF_TWO cusparseHandle_t, cusparseOperation_t, cusparseOperation_t
#define GEMM_PATTERNS                                                                              \
    OF_TWO, cusparseSpMatDescr_t, cusparseSpMatDescr_t, cusparseSpMatDescr_t, int,                 \
        cusparseSpGEMMDescr_t
#define GEMM_VALUES                                                                                \
    OF_TWO, const void *, cusparseSpMatDescr_t, cusparseSpMatDescr_t, const void *,                \
        cusparseSpMatDescr_t, cudaDataType, int, cusparseSpGEMMDescr_t
#define GEAM_VALUES                                                                                \
    OF_TWO, const void *, cusparseSpMatDescr_t, const void *, cusparseSpMatDescr_t,                \
        cusparseSpMatDescr_t, cudaDataType, int, GeamState

// clang-format off
#define OPTIONAL_FUNCTIONS(X) \
    X(cusparseCreateIdentityPermutation, cusparseHandle_t, int, int *) \
    X(cusparseSpMV_preprocess, cusparseHandle_t, cusparseOperation_t, const void *, \
      cusparseSpMatDescr_t, cusparseDnVecDescr_t, const void *, cusparseDnVecDescr_t, \
      cudaDataType, int, void *) \
    X(cusparseSpMM_preprocess, OF_TWO, const void *, cusparseSpMatDescr_t, cusparseDnMatDescr_t, \
      const void *, cusparseDnMatDescr_t, cudaDataType, int, void *) \
    X(cusparseSpGEMM_estimateMemory, GEMM_VALUES, float, size_t *, void *, size_t *) \
    X(cusparseSpGEMMreuse_workEstimation, GEMM_PATTERNS, size_t *, void *) \
    X(cusparseSpGEMMreuse_nnz, GEMM_PATTERNS, size_t *, void *, size_t *, void *, size_t *, void *) \
    X(cusparseSpGEMMreuse_copy, GEMM_PATTERNS, size_t *, void *) \
    X(cusparseSpGEMMreuse_compute, GEMM_VALUES) \
    X(cusparseSpGEAM_createDescr, GeamState *) \
    X(cusparseSpGEAM_destroyDescr, GeamState) \
    X(cusparseSpGEAM_bufferSize, GEAM_VALUES, size_t *) \
    X(cusparseSpGEAM_nnz, GEAM_VALUES, void *) \
    X(cusparseSpGEAM, GEAM_VALUES, void *)
// clang-format on
