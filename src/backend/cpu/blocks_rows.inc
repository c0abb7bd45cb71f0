// A block's rows in one working type.

// Gives `count` columns of a row of the result. A solve takes its terms from the farthest to the
// nearest, as it does for a vector.
INLINE void TYPED(make_tile)(const PlanOperands *operands, bool solves, int32_t row, int64_t first,
                             int count) {
    const Csr a = *operands->a;
    const int64_t width = operands->in->column_count, at = row * width + first;
    const Scalar *values = a.values, *in = operands->in->values;
    Scalar *out = operands->out->values;
    const Scalar *known = (solves ? out : in) + first;
    const int64_t step = solves && operands->upper ? -1 : 1;
    const int64_t start = solves ? triangle_diagonal(&a, !operands->upper, row) : a.offsets[row];
    const int64_t end = solves ? triangle_diagonal(&a, operands->upper, row) : a.offsets[row + 1];
    Scalar sums[TILE_BYTES / sizeof(Scalar)];
    for (int j = 0; j < count; j++)
        sums[j] = (Scalar){0};
    for (int64_t i = start; i != end; i += step) {
        if (!solves && i + PREFETCH_ENTRIES < a.nnz)
            for (size_t j = 0; j < count * sizeof(Scalar); j += CACHE_LINE_BYTES)
                __builtin_prefetch((const char *)(known + a.columns[i + PREFETCH_ENTRIES] * width) +
                                   j);
        const Scalar *terms = known + a.columns[i] * width;
#pragma omp simd
        for (int j = 0; j < count; j++)
            sums[j] = TYPED(multiply_add)(values[i], terms[j], sums[j]);
    }
#pragma omp simd
    for (int j = 0; j < count; j++)
        out[at + j] =
            solves ? TYPED(divide)(TYPED(subtract)(in[at + j], sums[j]), values[end]) : sums[j];
}

// Each width of tile gets a loop of its own.
INLINE void TYPED(make_tiles)(const PlanOperands *operands, bool solves, int32_t row, int64_t first,
                              int64_t end) {
#pragma GCC unroll 7
    for (int count = TILE_BYTES / sizeof(Scalar); count; count /= 2)
        for (; end - first >= count; first += count)
            TYPED(make_tile)(operands, solves, row, first, count);
}

ALSO_FOR("fma")
static void TYPED(multiply_block)(const PlanOperands *operands, int32_t first, int32_t end) {
    for (int32_t row = first; row < end; row++)
        TYPED(make_tiles)(operands, false, row, 0, operands->in->column_count);
}

ALSO_FOR("fma")
static void TYPED(solve_columns)(const PlanOperands *operands, int64_t first, int64_t end) {
    const int32_t rows = operands->a->row_count;
    for (int32_t done = 0; done < rows; done++)
        TYPED(make_tiles)(operands, true, operands->upper ? rows - 1 - done : done, first, end);
}
