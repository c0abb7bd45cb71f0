// A failure ends the program at once, so no function ever returns one.
typedef struct Error Error;
#define TRY(call) (void)(call)

cusparseHandle_t sparse_handle;
int sparse_version;

void require(int holds, int code, const char *what, const char *why) {
    if (!holds) {
        printf("%s: %.*s: %s\n", code == 1 ? "FAILED" : "CANNOT START", (int)strcspn(what, "("),
               what, why);
        exit(code);
    }
}

void check_cuda(cudaError_t status, const char *call) {
    require(status == cudaSuccess, 1, call, cudaGetErrorString(status));
}

void check_sparse(cusparseStatus_t status, const char *call) {
    require(status == CUSPARSE_STATUS_SUCCESS, 1, call, cusparseGetErrorString(status));
    check_cuda(cudaDeviceSynchronize(), call);
}

#define CUDA(call) check_cuda(call, #call)
#define SPARSE(function, ...) check_sparse(function(__VA_ARGS__), #function)
#define SPARSE_FUNCTION(function) function

Error *unsupported(const char *what) {
    require(0, 2, "this cuSPARSE lacks", what);
    return NULL;
}

// A weak function that the library lacks is NULL.
#define DECLARE_WEAK(function, ...)                                                                \
    __attribute__((weak)) cusparseStatus_t weak_##function(__VA_ARGS__) __asm__(#function);
OPTIONAL_FUNCTIONS(DECLARE_WEAK)
#define OPTIONAL_FUNCTION(function) weak_##function
#define SPARSE_OPTIONAL(function, ...)                                                             \
    (weak_##function ? check_sparse(weak_##function(__VA_ARGS__), #function)                       \
                     : (void)unsupported(#function))

Error *device_allocate(void *pointer, int64_t count, size_t size) {
    CUDA(cudaMalloc((void **)pointer, count * size + 1));
    return NULL;
}

void device_release(void *pointer) {
    CUDA(cudaFree(*(void **)pointer));
    *(void **)pointer = NULL;
}

Error *device_zero(void *array, size_t bytes) {
    CUDA(cudaMemset(array, 0, bytes));
    return NULL;
}

Error *device_copy(void *to, const void *from, size_t bytes) {
    CUDA(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    return NULL;
}
