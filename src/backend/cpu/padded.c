#include "backend/cpu/padded.h"

#include "backend/cpu/cpu.h"

// A tile's sums take 12 of AVX's 16 registers. So many rows of a strip stay in a core's L1.
enum { STRIP_BYTES = 64, TILE_ROWS = 6, BLOCK_TERMS = 256 };

// Fewer rows do not repay padding B, nor fewer terms the passes over a whole row of sums.
enum { LEAST_ROWS = 16, LEAST_TERMS = 4, LEAST_COLUMNS = 8 };

// B's is higher, since all of it is padded at once and must not take much more memory for that.
static const double LEAST_DENSITY_OF_A = 0.125, LEAST_DENSITY_OF_B = 0.5;

static int64_t padded_width(const Csr *b) {
    const int64_t strip = STRIP_BYTES / (int64_t)type_size(b->type);
    return divide_up(b->column_count, strip) * strip;
}

#define REAL_TYPES_ONLY
#define TYPED_FILE "backend/cpu/padded_rows.inc"
#include "matrix/each_type.h"

static bool fills(const Csr *matrix, double density) {
    return (double)matrix->nnz >= density * matrix->row_count * matrix->column_count;
}

bool padding_pays(const Csr *a, const Csr *b) {
    return !type_is_complex(a->type) && !type_is_complex(b->type) && a->row_count >= LEAST_ROWS &&
           b->row_count >= LEAST_TERMS && b->column_count >= LEAST_COLUMNS &&
           fills(a, LEAST_DENSITY_OF_A) && fills(b, LEAST_DENSITY_OF_B);
}

Error *padded_build(const Csr *a, const Csr *b, int64_t spare_bytes, PaddedProduct *padded) {
    const size_t size = type_size(b->type);
    const int64_t count = padded_width(b) * b->row_count;
    *padded = (PaddedProduct){a, b};
    if (!padding_pays(a, b) || count * (int64_t)size > cpu_spare_bytes(spare_bytes))
        return NULL;
    TRY(memory_allocate_zeroed(&padded->strips, count, size));
    if (!(b->type == TYPE_S ? fill_strips_s : fill_strips_d)(padded))
        memory_release(&padded->strips);
    return NULL;
}

size_t padded_column_bytes(const PaddedProduct *padded) {
    return padded->strips ? PADDED_ROWS * type_size(padded->b->type) + 1 : 0;
}

Error *padded_rows_allocate(const PaddedProduct *padded, PaddedRows *rows) {
    if (!padded->strips)
        return NULL;
    TRY(ALLOCATE(rows->has_terms, padded->b->column_count));
    return memory_allocate(&rows->sums, PADDED_ROWS * padded_width(padded->b),
                           type_size(padded->b->type));
}

void padded_rows_free(PaddedRows *rows) {
    free(rows->sums);
    free(rows->has_terms);
}

void padded_multiply(const PaddedProduct *padded, int32_t first, int32_t end, ColumnRange columns,
                     PaddedRows *rows) {
    rows->first_row = first;
    (padded->b->type == TYPE_S ? multiply_tiles_s : multiply_tiles_d)(padded, first, end - first,
                                                                      columns, rows->sums);
}

const void *padded_settle(const PaddedProduct *padded, const PaddedRows *rows, int32_t row,
                          ColumnRange columns) {
    const ValueType type = padded->b->type;
    void *sums = value_at(rows->sums, type, (row - rows->first_row) * padded_width(padded->b));
    (type == TYPE_S ? settle_row_s : settle_row_d)(padded, csr_row(padded->a, row), columns, sums,
                                                   rows->has_terms);
    return sums;
}
