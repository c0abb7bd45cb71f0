// Changes of layout and type, on the host.
#pragma once

#include "matrix/sparse.h"

typedef enum { ORDER_NONE, ORDER_GROUPED_BY_ROW, ORDER_SORTED } Order;

Order coo_order(const Coo *matrix);

// The entries that belong before their predecessor by row and column; none if all are by column.
int64_t coo_count_unsorted(const Coo *matrix);

// Takes over the arrays of entries that are grouped by rising row, and frees `from`.
Error *csr_from_grouped(Coo *from, Csr *to);
// Takes over the arrays and frees `from`.
Error *coo_from_csr(Csr *from, Coo *to);

// Borrows the arrays of `from`, and *rows, which this allocates and the caller frees.
Error *coo_view_of_csr(const Csr *from, int32_t **rows, Coo *to);

Error *csr_identity(int32_t size, ValueType type, Csr *identity);

// Puts the values of a canonical matrix in their places among those of a dense one.
void csr_scatter(const Csr *from, void *values);
// The entries that are not zero. If all are, it takes over the values, unless they are borrowed.
Error *csr_from_dense(Dense *from, Csr *to);

// Swaps rows and columns; no entry moves.
void coo_swap_axes(Coo *matrix);

// Replaces *values by the same values in another type.
Error *values_retype(void **values, ValueType *type, int64_t count, ValueType wanted);

// Takes the values of a matrix by column, and gives them by row: as a copy, or in their place. With
// the dimensions swapped, it goes the other way.
Error *values_transposed(const void *values, ValueType type, int64_t rows, int64_t columns,
                         void **copy);
Error *values_transpose(void **values, ValueType type, int64_t rows, int64_t columns);

// Keeps, in order, the entries whose flag is set.
void coo_keep(Coo *matrix, const bool *keep);

// Whether no row's columns fall.
bool csr_is_sorted(const Csr *matrix);
bool csr_has_duplicates(const Csr *sorted);
Flaw csr_find_duplicates(const Csr *sorted);
// Merges neighbours in one place, adding in their order. Integers that overflow are an error.
Error *csr_sum_duplicates(Csr *sorted);
Error *duplicates_overflow(void);

// Turns the counts at [0, length) into offsets at [0, length], and returns the total.
int64_t offsets_from_counts(int64_t *counts, int64_t length);

// Allocates the row of each entry.
Error *offsets_to_indices(const int64_t *offsets, int32_t rows, int32_t **indices);

// Copies the offsets of so many rows, less the first of them.
void offsets_rebase(int64_t *to, const int64_t *from, int64_t rows);

// Whether they rise from 0 to `entries`.
bool offsets_are_sound(const int64_t *offsets, int64_t rows, int64_t entries);

// Allocates 0, 1, 2, ... as 64-bit integers. `pointer` is the address of any object pointer.
Error *positions_allocate(void *pointer, int64_t count);
