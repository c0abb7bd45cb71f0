// A padded product in one real type.

#define STRIP ((int)(STRIP_BYTES / sizeof(Scalar)))

INLINE Scalar *TYPED(padded_at)(const PaddedProduct *padded, int64_t row, int64_t column) {
    return (Scalar *)padded->strips + (column / STRIP * padded->b->row_count + row) * STRIP +
           column % STRIP;
}

// Returns false if B stores a zero, which would pass for padding.
static bool TYPED(fill_strips)(const PaddedProduct *padded) {
    const Csr b = *padded->b;
    const Scalar *values = b.values;
    int has_zero = 0;
#pragma omp parallel for reduction(| : has_zero) if (b.nnz > PARALLEL_MINIMUM)
    for (int32_t row = 0; row < b.row_count; row++) {
        for (int64_t i = b.offsets[row]; i < b.offsets[row + 1]; i++) {
            *TYPED(padded_at)(padded, row, b.columns[i]) = values[i];
            has_zero |= values[i] == 0;
        }
    }
    return !has_zero;
}

INLINE void TYPED(add_to_tile)(Scalar (*factors)[BLOCK_TERMS], const Scalar *strip, int64_t terms,
                               bool is_first, Scalar *sums, int64_t width) {
    Scalar tile[TILE_ROWS][STRIP];
#pragma GCC unroll 6
    for (int i = 0; i < TILE_ROWS; i++)
        for (int j = 0; j < STRIP; j++)
            tile[i][j] = is_first ? 0 : sums[i * width + j];
    for (int64_t k = 0; k < terms; k++, strip += STRIP) {
#pragma GCC unroll 6
        for (int i = 0; i < TILE_ROWS; i++) {
#pragma omp simd
            for (int j = 0; j < STRIP; j++)
                tile[i][j] = TYPED(multiply_add)(factors[i][k], strip[j], tile[i][j]);
        }
    }
#pragma GCC unroll 6
    for (int i = 0; i < TILE_ROWS; i++)
        for (int j = 0; j < STRIP; j++)
            sums[i * width + j] = tile[i][j];
}

ALSO_FOR("fma")
static void TYPED(multiply_tiles)(const PaddedProduct *padded, int32_t first, int rows,
                                  ColumnRange columns, void *sums) {
    const Csr a = *padded->a;
    const int64_t width = padded_width(padded->b);
    int64_t next[PADDED_ROWS];
    memcpy(next, a.offsets + first, (size_t)rows * sizeof *next);
    for (int64_t start = 0; start < a.column_count; start += BLOCK_TERMS) {
        const int64_t terms = smaller(a.column_count - start, BLOCK_TERMS);
        Scalar factors[PADDED_ROWS][BLOCK_TERMS];
        for (int i = 0; i < PADDED_ROWS; i++)
            memset(factors[i], 0, (size_t)terms * sizeof(Scalar));
        for (int i = 0; i < rows; i++)
            for (; next[i] < a.offsets[first + i + 1] && a.columns[next[i]] < start + terms;
                 next[i]++)
                factors[i][a.columns[next[i]] - start] = ((const Scalar *)a.values)[next[i]];
        for (int64_t column = columns.first - columns.first % STRIP; column < columns.end;
             column += STRIP) {
            const Scalar *strip = TYPED(padded_at)(padded, start, column);
            for (int i = 0; i < rows; i += TILE_ROWS) {
                Scalar *tile = (Scalar *)sums + i * width + column;
                TYPED(add_to_tile)(factors + i, strip, terms, start == 0, tile, width);
            }
        }
    }
}

ALSO_FOR("fma")
static void TYPED(settle_row)(const PaddedProduct *padded, RowView of_a, ColumnRange columns,
                              void *values, uint8_t *restrict has_terms) {
    Scalar *restrict sums = values;
    for (int32_t column = columns.first; column < columns.end; column++)
        has_terms[column] = (sums[column] < 0) | (sums[column] > 0);
    for (const uint8_t *doubt = has_terms + columns.first, *end = has_terms + columns.end;
         (doubt = memchr(doubt, false, (size_t)(end - doubt))); doubt++) {
        const int64_t column = doubt - has_terms;
        const Scalar *of_b = TYPED(padded_at)(padded, 0, column);
        Scalar sum = 0;
        for (int64_t i = 0; i < of_a.length; i++) {
            const Scalar term = of_b[(int64_t)of_a.columns[i] * STRIP];
            if (term != 0) {
                sum = TYPED(multiply_add)(((const Scalar *)of_a.values)[i], term, sum);
                has_terms[column] = true;
            }
        }
        sums[column] = sum;
    }
}

#undef STRIP
