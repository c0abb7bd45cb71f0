// Triangular solves. Substitution runs on one thread, since each row waits for others; Jacobi
// sweeps run on all.
#include "backend/cpu/cpu.h"

#include "base/memory.h"
#include "matrix/triangle.h"

#define TYPED_FILE "backend/cpu/trsv_rows.inc"
#include "matrix/each_type.h"

static Error *solve(void *plan) {
    static __typeof__(substitute_d) *const by_type[] = BY_TYPE(substitute);
    const PlanOperands *operands = plan;
    (operands->in->column_count == 1 ? by_type[operands->a->type] : cpu_solve_block)(operands);
    return NULL;
}

static SweepRecord sweep(const PlanOperands *operands, const void *from, void *to) {
    static __typeof__(sweep_rows_d) *const by_type[] = BY_TYPE(sweep_rows);
    const Csr *triangle = operands->a;
    SweepRecord record = {0, 0};
#pragma omp declare reduction(merge:SweepRecord : omp_out = sweep_merge(omp_out, omp_in))
#pragma omp parallel for reduction(merge : record) if (triangle->nnz > PARALLEL_MINIMUM)
    for (int64_t task = 0; task < cpu_tasks(triangle); task++)
        record = sweep_merge(record, by_type[triangle->type](operands, from, to,
                                                             cpu_task_start(triangle, task),
                                                             cpu_task_start(triangle, task + 1)));
    return record;
}

static Error *iterate(void *plan) {
    const PlanOperands *operands = plan;
    Sweeps *sweeps = operands->sweeps;
    const size_t bytes = dense_bytes(operands->out);
    SCOPED_MEMORY void *spare = NULL;
    TRY(memory_allocate(&spare, 1, bytes));
    void *const iterates[] = {operands->out->values, spare};
    if (sweeps->guess)
        memcpy(iterates[0], sweeps->guess->values, bytes);
    else
        memset(iterates[0], 0, bytes);
    int last = 0;
    for (sweeps->count = 0; sweeps->count < sweeps->most; last++) {
        sweeps->records[sweeps->count++] =
            sweep(operands, iterates[last % 2], iterates[(last + 1) % 2]);
        if (sweep_passes(sweeps->rule, sweeps->records[last]))
            break;
    }
    if (last % 2)
        memcpy(iterates[0], spare, bytes);
    return NULL;
}

const PlanFunctions cpu_trsv = {NULL, cpu_prepare, solve, free, takes_any_block};
const PlanFunctions cpu_jacobi = {NULL, cpu_prepare, iterate, free};
