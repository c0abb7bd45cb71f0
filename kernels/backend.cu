#include "gpu.cuh"

// It is built for the same cards as every other kernel, and is never launched.
static __global__ void code_probe() {}

static Error *start(const BackendSettings *settings, const Space **space) {
    *space = &device_space;
    TRY(device_start(settings->device));
    return device_check_code(code_probe);
}

const Backend gpu_backend = {
    "gpu",           GPU_FEATURES,     start,       device_describe, gpu_transpose,
    gpu_sort_rows,   gpu_sort_entries, &gpu_spgemm, &gpu_masked,     &gpu_sieved,
    &device_stages,  &gpu_spmv,        &gpu_trsv,   &gpu_jacobi,     nullptr,
    device_estimate,
};
