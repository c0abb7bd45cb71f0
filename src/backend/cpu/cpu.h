// The pieces of the threaded C back end.
#pragma once

#include "backend/backend.h"

Error *cpu_transpose(const Csr *matrix, bool conjugate, Csr *transposed);
Error *cpu_sort_rows(const Csr *matrix, Csr *sorted);
Error *cpu_sort_entries(const Coo *matrix, Coo *sorted);
Error *cpu_sort_into_csr(const Coo *matrix, Csr *sorted);

extern const SpgemmFunctions cpu_spgemm;
extern const SievedFunctions cpu_sieved; // with a mask or without
extern const Stages cpu_stages;
extern const PlanFunctions cpu_spmv, cpu_trsv, cpu_jacobi;

// Keeps the operands, which is all the analysis that the cpu back end needs.
Error *cpu_prepare(PlanOperands operands, int algorithm, void **plan);

// For a block that has other than one column.
void cpu_multiply_block(const PlanOperands *operands);
void cpu_solve_block(const PlanOperands *operands);

// Groups entries by row, stably, into `grouped`, which it allocates. Where entries->columns is
// NULL, an entry's column is the row that holds it in `source`.
Error *cpu_group_by_row(const Coo *entries, const Csr *source, Csr *grouped);

// Moves the k largest of `count` ranks to the front, in no order, and returns the least of them.
uint64_t cpu_select_largest(uint64_t *numbers, int64_t count, int64_t k);

// What a product may take for shortcuts, if it is allowed so much.
int64_t cpu_spare_bytes(int64_t allowed);

// As many threads as have room for so many bytes for each of B's columns, in the operands' size
// plus what is to spare.
int cpu_threads_for_product(const Csr *a, const Csr *b, size_t column_bytes, int64_t spare_bytes);

// Rows to a task: enough tasks to even out the threads, few enough to cost nothing.
int cpu_rows_per_task(int64_t rows);

// Tasks of about equal numbers of entries. Each runs from its first row to that of the next.
int64_t cpu_tasks(const Csr *matrix);
int32_t cpu_task_start(const Csr *matrix, int64_t task);
