#include "backend/cusparse/library.h"

#include "base/shared_library.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define TEXT(number) #number
#define LIBRARY_NAME(major) "libcusparse.so." TEXT(major)

Vendor vendor;

// An earlier library stays loaded, since unloading one that has used the GPU is not safe.
static Error *load(const char *file) {
    void *library = NULL;
    vendor = (Vendor){0};
    TRY(shared_library_open(file, &library));
#define FIND(name) shared_library_look_up(library, "cusparse" #name, &vendor.cusparse##name);
    CUSPARSE_FUNCTIONS(FIND)
#define FIND_OPTIONAL(name, ...) shared_library_look_up(library, #name, &vendor.name);
    OPTIONAL_FUNCTIONS(FIND_OPTIONAL)
    if (!vendor.cusparseGetErrorString || !vendor.cusparseCreateCsr)
        return error_new(ERROR_MACHINE, "%s is no cuSPARSE of CUDA 11 or later", file);
    SPARSE(cusparseCreate, &vendor.handle);
    SPARSE(cusparseGetVersion, vendor.handle, &vendor.version);
    return NULL;
}

Error *vendor_start(const BackendSettings *settings, const Space **space) {
    static char loaded[PATH_MAX];
    char file[PATH_MAX] = LIBRARY_NAME(CUSPARSE_VER_MAJOR);
    if (settings->library && !realpath(settings->library, file))
        return error_new(ERROR_MACHINE, "%s: %s", settings->library, strerror(errno));
    TRY(device_start(settings->device));
    if (!vendor.version || strcmp(file, loaded) != 0)
        TRY(load(file));
    memcpy(loaded, file, sizeof loaded);
    vendor.space = device_space;
    vendor.space.offset_size = vendor.space.index_size = (size_t)settings->index_bits / 8;
    vendor.space.native = &device_space;
    *space = &vendor.space;
    return NULL;
}

static const char *version(void) {
    static char text[40];
    snprintf(text, sizeof text, "%d.%d.%d", vendor.version / 1000, vendor.version / 100 % 10,
             vendor.version % 100);
    return text;
}

Error *unsupported(const char *what) {
    return error_advise(ADVICE_OTHER_ALGORITHM,
                        error_new(ERROR_MACHINE, "cuSPARSE %s does not have %s", version(), what));
}

Error *vendor_error(cusparseStatus_t status, const char *name) {
    if (status == CUSPARSE_STATUS_SUCCESS)
        return NULL;
    if (status == CUSPARSE_STATUS_NOT_SUPPORTED)
        return error_advise(ADVICE_OTHER_ALGORITHM,
                            error_new(ERROR_MACHINE,
                                      "%s of cuSPARSE %s does not support these operands", name,
                                      version()));
    return error_new(ERROR_MACHINE, "%s failed: %s", name, vendor.cusparseGetErrorString(status));
}

void device_release(void *pointer) {
    void *array = NULL;
    memcpy(&array, pointer, sizeof array);
    if (array)
        device_space.release(array);
    memset(pointer, 0, sizeof array);
}

// cuSPARSE moves 64-bit integers as doubles.
static cudaDataType data_type(ValueType type) {
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F,
                                         CUDA_C_64F, CUDA_R_64F, CUDA_R_64F};
    return types[type];
}

DeviceMatrix vendor_view_csr(const Csr *matrix) {
    return (DeviceMatrix){matrix->row_count,
                          matrix->column_count,
                          matrix->nnz,
                          matrix->space->index_size,
                          type_size(matrix->type),
                          data_type(matrix->type),
                          matrix->offsets,
                          NULL,
                          matrix->columns,
                          matrix->values};
}

DeviceMatrix vendor_view_coo(const Coo *matrix) {
    return (DeviceMatrix){
        matrix->row_count,       matrix->column_count,    matrix->nnz, matrix->space->index_size,
        type_size(matrix->type), data_type(matrix->type), NULL,        matrix->rows,
        matrix->columns,         matrix->values};
}

Csr vendor_take_csr(const DeviceMatrix *matrix, ValueType type, const Space *space) {
    return (Csr){(int32_t)matrix->rows, (int32_t)matrix->columns, matrix->nnz,    type,
                 matrix->offsets,       matrix->column_indices,   matrix->values, space};
}

Error *vendor_convert_rows(const Csr *result, RowRange range, int64_t first_entry,
                           ConvertedIndices *converted) {
    const int64_t offsets = range.end - range.first + 1LL;
    const size_t width = vendor.space.index_size;
    TRY(device_allocate(&converted->offsets, offsets, sizeof *converted->offsets));
    TRY(device_convert_indices(
        (Indices){&device_space, converted->offsets, sizeof *converted->offsets},
        (Indices){&vendor.space, (char *)result->offsets + (size_t)range.first * width, width},
        offsets, range.first > 0));
    if (width == sizeof *converted->columns)
        return NULL;
    TRY(device_allocate(&converted->columns, range.nnz, sizeof *converted->columns));
    return device_convert_indices(
        (Indices){&device_space, converted->columns, sizeof *converted->columns},
        (Indices){&vendor.space, (char *)result->columns + (size_t)first_entry * width, width},
        range.nnz, false);
}

static bool describe(int device, char *text, size_t size) {
    const int length = snprintf(text, size, "cuSPARSE %s on ", version());
    return device_describe(device, text + length, size - (size_t)length);
}

const Backend cusparse_backend = {
    .name = "cusparse",
    .features = CUSPARSE_FEATURES,
    .start = vendor_start,
    .describe = describe,
    .transpose = vendor_transpose,
    .sort_rows = vendor_sort_rows,
    .sort_entries = vendor_sort_entries,
    .spgemm = &vendor_spgemm,
    .stages = &device_stages,
    .spmv = &vendor_spmv,
    .trsv = &vendor_trsv,
    .sum = &vendor_sum,
    .version = version,
};
