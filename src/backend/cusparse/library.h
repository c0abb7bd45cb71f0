// cuSPARSE, loaded on first use so that the program starts where it is not installed.
#pragma once

#include "backend/device.h"
#include "base/trace.h"

#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>

#include "backend/cusparse/calls/optional.inc"

// clang-format off
#define CUSPARSE_FUNCTIONS(X) \
    X(Create) X(GetErrorString) X(GetVersion) \
    X(CreateCsr) X(CreateCsc) X(CreateCoo) X(CsrSetPointers) X(SpMatGetSize) X(DestroySpMat) \
    X(CreateDnVec) X(DestroyDnVec) X(CreateDnMat) X(DestroyDnMat) X(CreateSpVec) X(DestroySpVec) \
    X(CreateMatDescr) X(DestroyMatDescr) X(Gather) \
    X(Xcsrsort_bufferSizeExt) X(Xcsrsort) X(Xcoosort_bufferSizeExt) X(XcoosortByRow) \
    X(Csr2cscEx2_bufferSize) X(Csr2cscEx2) \
    X(SpGEMM_createDescr) X(SpGEMM_destroyDescr) X(SpGEMM_workEstimation) X(SpGEMM_compute) \
    X(SpGEMM_copy) \
    X(Xcsrgeam2Nnz) X(Scsrgeam2_bufferSizeExt) X(Dcsrgeam2_bufferSizeExt) \
    X(Ccsrgeam2_bufferSizeExt) X(Zcsrgeam2_bufferSizeExt) \
    X(Scsrgeam2) X(Dcsrgeam2) X(Ccsrgeam2) X(Zcsrgeam2) \
    X(SpMV_bufferSize) X(SpMV) X(SpMM_bufferSize) X(SpMM) X(SpMatSetAttribute) \
    X(SpSV_createDescr) X(SpSV_destroyDescr) X(SpSV_bufferSize) X(SpSV_analysis) X(SpSV_solve) \
    X(SpSM_createDescr) X(SpSM_destroyDescr) X(SpSM_bufferSize) X(SpSM_analysis) X(SpSM_solve)
// clang-format on

// A function that the library lacks is NULL.
typedef struct {
#define DECLARE(name) __typeof__(cusparse##name) *cusparse##name;
    CUSPARSE_FUNCTIONS(DECLARE)
#undef DECLARE
#define DECLARE(name, ...) cusparseStatus_t (*(name))(__VA_ARGS__);
    OPTIONAL_FUNCTIONS(DECLARE)
#undef DECLARE
    cusparseHandle_t handle;
    int version; // such as 12603 for 12.6.3
    Space space; // the device's, with cuSPARSE's index width
} Vendor;

// Set by vendor_start.
extern Vendor vendor;

Error *vendor_start(const BackendSettings *settings, const Space **space);

// NULL for success.
Error *vendor_error(cusparseStatus_t status, const char *name);

// What calls/ is written in terms of.
#define SPARSE_FUNCTION(function) vendor.function
#define SPARSE(function, ...)                                                                      \
    TRY(vendor.function                                                                            \
            ? (trace_call(#function), vendor_error(vendor.function(__VA_ARGS__), #function))       \
            : unsupported(#function))
#define OPTIONAL_FUNCTION SPARSE_FUNCTION
#define SPARSE_OPTIONAL SPARSE
__attribute__((returns_nonnull)) Error *unsupported(const char *what);
#define sparse_handle vendor.handle
#define sparse_version vendor.version
#define device_allocate device_space.allocate
// Takes the address of a pointer, which may be NULL, and clears it.
void device_release(void *pointer);

#include "backend/cusparse/calls/common.inc"

// Between our matrices and those of the calls. The arrays are shared, and a result's go to the Csr
// or Coo to be freed.
DeviceMatrix vendor_view_csr(const Csr *matrix);
DeviceMatrix vendor_view_coo(const Coo *matrix);
Csr vendor_take_csr(const DeviceMatrix *matrix, ValueType type, const Space *space);

// Gives some rows of a result the usual widths. `first_entry` is where they start. The arrays that
// this takes are left in `converted`, for the caller to release.
typedef struct {
    int64_t *offsets;
    int32_t *columns; // NULL where the result's own will do
} ConvertedIndices;

Error *vendor_convert_rows(const Csr *result, RowRange range, int64_t first_entry,
                           ConvertedIndices *converted);

Error *vendor_transpose(const Csr *matrix, bool conjugate, Csr *transposed);
Error *vendor_sort_rows(const Csr *matrix, Csr *sorted);
Error *vendor_sort_entries(const Coo *matrix, Coo *sorted);

extern const SpgemmFunctions vendor_spgemm;
extern const SumFunctions vendor_sum;
extern const PlanFunctions vendor_spmv, vendor_trsv;
