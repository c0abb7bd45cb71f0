// y = A x, with the rows shared out so that threads get equal numbers of entries.
#include "backend/cpu/cpu.h"

#include "base/memory.h"

enum { PARTS = 4, LONG_ROW = 16 };

#define TYPED_FILE "backend/cpu/spmv_rows.inc"
#include "matrix/each_type.h"

static Error *apply(void *plan) {
    static __typeof__(multiply_rows_d) *const by_type[] = BY_TYPE(multiply_rows);
    const PlanOperands *operands = plan;
    const Csr *a = operands->a;
    if (operands->in->column_count != 1) {
        cpu_multiply_block(operands);
        return NULL;
    }
#pragma omp parallel for if (a->nnz > PARALLEL_MINIMUM)
    for (int64_t task = 0; task < cpu_tasks(a); task++)
        by_type[a->type](operands, cpu_task_start(a, task), cpu_task_start(a, task + 1));
    return NULL;
}

const PlanFunctions cpu_spmv = {NULL, cpu_prepare, apply, free, takes_any_block};
