// Products and solves with a block of several columns. A row's sums for a tile of columns stay in
// registers while its terms pass, so each term reads one piece of a row of the block.
#include "backend/cpu/cpu.h"

#include "backend/cpu/prefetch.h"
#include "matrix/triangle.h"

#include <omp.h>

enum { TILE_BYTES = 256 }; // half of AVX's registers

#define TYPED_FILE "backend/cpu/blocks_rows.inc"
#include "matrix/each_type.h"

void cpu_multiply_block(const PlanOperands *operands) {
    static __typeof__(multiply_block_d) *const by_type[] = BY_TYPE(multiply_block);
    const Csr *a = operands->a;
#pragma omp parallel for schedule(dynamic) if (a->nnz * operands->in->column_count >               \
                                               PARALLEL_MINIMUM)
    for (int64_t task = 0; task < cpu_tasks(a); task++)
        by_type[a->type](operands, cpu_task_start(a, task), cpu_task_start(a, task + 1));
}

// Rows wait for one another, but columns do not, so each thread takes a strip of them.
void cpu_solve_block(const PlanOperands *operands) {
    static __typeof__(solve_columns_d) *const by_type[] = BY_TYPE(solve_columns);
    const int64_t width = operands->in->column_count;
    const int64_t line = CACHE_LINE_BYTES / (int64_t)type_size(operands->a->type);
    const int64_t strip = larger(divide_up(width, line * omp_get_max_threads()), 1) * line;
#pragma omp parallel for if (width > strip && operands->a->nnz * width > PARALLEL_MINIMUM)
    for (int64_t first = 0; first < width; first += strip)
        by_type[operands->a->type](operands, first, smaller(first + strip, width));
}
