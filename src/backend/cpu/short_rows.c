#include "backend/cpu/short_rows.h"

#include "base/memory.h"
#include "base/random.h"

// Counting takes quadratic time, which the last of these bounds.
enum { BATCH_ROWS = 128, BATCH_ENTRIES = 256, BATCH_PRODUCTS = 512 };
// Timed on random and banded rows: with more products to a row, the nested loops are as fast.
enum { MOST_MEAN_PRODUCTS = 14, SAMPLED_ROWS = 256 };
enum { LANES = 8 };

typedef int32_t Lanes
    __attribute__((vector_size(LANES * sizeof(int32_t)), aligned(sizeof(int32_t))));

// An entry of A. Its product number p has entry shift + p of B.
typedef struct {
    int64_t shift;
    int32_t first_product, row; // both counted within the batch
} BatchEntry;

struct RowBatch {
    const Csr *a, *b;
    int products;
    BatchEntry entries[BATCH_ENTRIES];
    // Zero but at a row's first entry, and at an entry's first product. A running maximum gives the
    // rest.
    uint8_t rows_of_entries[BATCH_ENTRIES + 1], entries_of_products[BATCH_PRODUCTS + 1];
    // For each sum, in the order in which they arise: its column, its place in the result and its
    // value.
    int32_t found[BATCH_PRODUCTS + LANES], places[BATCH_PRODUCTS + LANES];
    Value sums[BATCH_PRODUCTS];
    // Sums are numbered on from batch to batch, so that the numbers of earlier rows need no
    // clearing.
    uint32_t first_number;
    uint32_t numbers[]; // of each column's latest sum
};

bool short_rows_suit(const Csr *a, const Csr *b) {
    const int64_t samples = smaller(SAMPLED_ROWS, a->row_count),
                  most = MOST_MEAN_PRODUCTS * samples;
    int64_t work = 0;
    for (int sample = 0; sample < samples; sample++) {
        const RowView row = csr_row(a, random_below(0, sample, a->row_count));
        for (int64_t i = 0; i < row.length && work <= most; i++)
            work += larger(csr_row_length(b, row.columns[i]), 1);
    }
    return work > samples && work <= most; // loops that run once are predicted well
}

Error *row_batch_allocate(RowBatch **batch, const Csr *a, const Csr *b) {
    TRY(memory_allocate_zeroed(batch, 1,
                               sizeof **batch + (size_t)b->column_count * ROW_BATCH_COLUMN_BYTES));
    (*batch)->a = a;
    (*batch)->b = b;
    (*batch)->first_number = 1;
    return NULL;
}

// Lists the entries and products of as many rows as fit, and returns their end. It prefetches B's
// rows, with values of that size.
INLINE int32_t open_batch(RowBatch *batch, int32_t first, int32_t end, size_t value_size) {
    _Static_assert(BATCH_ROWS <= 256 && BATCH_ENTRIES <= 256, "they are numbered in bytes");
    const Csr b = *batch->b;
    const int64_t *offsets = batch->a->offsets + first, first_entry = offsets[0];
    const int32_t *inner = batch->a->columns + first_entry;
    memset(batch->rows_of_entries, 0, sizeof batch->rows_of_entries);
    memset(batch->entries_of_products, 0, sizeof batch->entries_of_products);
    const int most_rows = (int)smaller(end - first, BATCH_ROWS);
    int rows = 0;
    for (; rows < most_rows && offsets[rows + 1] - first_entry <= BATCH_ENTRIES; rows++)
        batch->rows_of_entries[offsets[rows] - first_entry] = (uint8_t)rows;

    int64_t products = 0;
    for (int entry = 0, row = 0, entries = (int)(offsets[rows] - first_entry); entry < entries;
         entry++) {
        const int64_t start = b.offsets[inner[entry]];
        row = (int)larger(row, batch->rows_of_entries[entry]);
        __builtin_prefetch(b.columns + start);
        __builtin_prefetch((const char *)b.values + (size_t)start * value_size);
        batch->entries[entry] = (BatchEntry){start - products, (int32_t)products, row};
        batch->entries_of_products[products] = (uint8_t)entry;
        products += b.offsets[inner[entry] + 1] - start;
        if (products > BATCH_PRODUCTS) {
            rows = row;
            products = batch->entries[offsets[row] - first_entry].first_product;
            break;
        }
    }
    batch->products = (int)products;
    return first + rows;
}

int32_t short_rows_count(RowBatch *batch, int32_t first, int32_t end, int32_t *restrict last_rows,
                         int64_t *restrict counts) {
    end = open_batch(batch, first, end, 0);
    memset(counts + first, 0, (size_t)(end - first) * sizeof *counts);
    const int32_t *b_columns = batch->b->columns;
    for (int product = 0, products = batch->products, entry = 0; product < products; product++) {
        entry = (int)larger(entry, batch->entries_of_products[product]);
        const int32_t row = first + batch->entries[entry].row;
        int32_t *last_row = &last_rows[b_columns[batch->entries[entry].shift + product]];
        counts[row] += *last_row != row + 1;
        *last_row = row + 1;
    }
    return end;
}

// It writes whole vectors, and so past the row's places. The next row then writes its own.
INLINE void count_lower_columns(const int32_t *found, int count, int first_place, int32_t *places) {
    const Lanes numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    int own = 0;
    do {
        const Lanes columns = *(const Lanes *)&found[own];
        Lanes lower = (Lanes){0} + first_place;
        int other = 0;
        do {
            // Columns past the row's end become the largest there is.
            const Lanes others =
                *(const Lanes *)&found[other] | ((numbers >= count - other) & INT32_MAX);
#pragma GCC unroll 8
            for (int lane = 0; lane < LANES; lane++)
                lower -= columns > others[lane];
        } while ((other += LANES) < count);
        *(Lanes *)&places[own] = lower;
    } while ((own += LANES) < count);
}

// `offsets` start at the batch's first row.
ALSO_FOR("avx2")
static void place_sums(RowBatch *batch, const int64_t *offsets, int rows) {
    for (int row = 0; row < rows; row++) {
        const int start = (int)(offsets[row] - offsets[0]);
        count_lower_columns(batch->found + start, (int)(offsets[row + 1] - offsets[row]), start,
                            batch->places + start);
    }
}

typedef int32_t BatchComputer(RowBatch *batch, int32_t first, int32_t end, const int64_t *offsets,
                              int32_t *columns, void *values);

#define TYPED_FILE "backend/cpu/short_rows.inc"
#include "matrix/each_type.h"

int32_t short_rows_compute(RowBatch *batch, int32_t first, int32_t end, const int64_t *offsets,
                           int32_t *columns, void *values) {
    static BatchComputer *const by_type[] = BY_TYPE(compute_batch);
    if (batch->first_number > UINT32_MAX - BATCH_PRODUCTS) {
        memset(batch->numbers, 0, (size_t)batch->b->column_count * sizeof *batch->numbers);
        batch->first_number = 1;
    }
    end = by_type[batch->a->type](batch, first, end, offsets + first, columns, values);
    batch->first_number += (uint32_t)(offsets[end] - offsets[first]);
    return end;
}
