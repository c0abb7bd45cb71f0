#include "backend/cpu/cpu.h"
#include "base/memory.h"

#include <omp.h>

enum { TASKS_PER_THREAD = 32, MAX_ROWS_PER_TASK = 2048, TASK_ENTRIES = 1 << 14 };

int cpu_rows_per_task(int64_t rows) {
    return (int)smaller(rows / TASKS_PER_THREAD / omp_get_max_threads() + 1, MAX_ROWS_PER_TASK);
}

int64_t cpu_tasks(const Csr *matrix) {
    return matrix->nnz / TASK_ENTRIES + 1;
}

int32_t cpu_task_start(const Csr *matrix, int64_t task) {
    return (int32_t)first_at_least(matrix->offsets, matrix->row_count, task * TASK_ENTRIES);
}

Error *cpu_prepare(PlanOperands operands, UNUSED int algorithm, void **plan) {
    return memory_duplicate(plan, &operands, sizeof operands);
}

static Error *start(UNUSED const BackendSettings *settings, const Space **space) {
    *space = &host_space;
    return NULL;
}

const Backend cpu_backend = {
    .name = "cpu",
    .features = CPU_FEATURES,
    .start = start,
    .transpose = cpu_transpose,
    .sort_rows = cpu_sort_rows,
    .sort_entries = cpu_sort_entries,
    .spgemm = &cpu_spgemm,
    .masked = &cpu_sieved,
    .sieved = &cpu_sieved,
    .stages = &cpu_stages,
    .spmv = &cpu_spmv,
    .trsv = &cpu_trsv,
    .jacobi = &cpu_jacobi,
    .sort_into_csr = cpu_sort_into_csr,
};
