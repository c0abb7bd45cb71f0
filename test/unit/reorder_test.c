#include "support.h"

#include "gen/derive.h"
#include "matrix/convert.h"
#include "verify/sorted.h"

enum { ALL_TYPES = TYPE_PATTERN + 1 };

static Csr expected_order(const Coo *entries) {
    Csr expected = {0};
    assert_ok(reference_sort(entries, &expected));
    return expected;
}

static void assert_sorts_rows(Engine engine, const Csr *matrix, const Coo *entries) {
    SCOPED(csr_free) Csr expected = expected_order(entries);
    SCOPED(csr_free) Csr placed = {0};
    SCOPED(csr_free) Csr sorted = {0};
    assert_ok(csr_place(matrix, engine.space, &placed));
    assert_ok(engine.backend->sort_rows(&placed, &sorted));
    assert_ok(csr_move(&sorted, &host_space));
    assert_same_matrix(&sorted, &expected);
}

static void assert_sorts_entries(Engine engine, const Csr *matrix) {
    SCOPED(coo_free) Coo shuffled = {0};
    assert_ok(gen_shuffle(matrix, SHUFFLE_ALL, 1, &shuffled));
    SCOPED(csr_free) Csr expected = expected_order(&shuffled);
    SCOPED(coo_free) Coo sorted = {0};
    SCOPED(csr_free) Csr got = {0};
    assert_ok(coo_move(&shuffled, engine.space));
    assert_ok(engine.backend->sort_entries(&shuffled, &sorted));
    assert_ok(coo_move(&sorted, &host_space));
    assert_int_equal(coo_order(&sorted), ORDER_SORTED);
    assert_ok(csr_from_grouped(&sorted, &got));
    assert_same_matrix(&got, &expected);
}

static void assert_transposes(Engine engine, const Csr *matrix, Coo entries, bool conjugate) {
    coo_swap_axes(&entries);
    SCOPED(csr_free) Csr expected = expected_order(&entries);
    SCOPED(csr_free) Csr placed = {0};
    SCOPED(csr_free) Csr transposed = {0};
    if (conjugate)
        values_conjugate(expected.values, expected.type, expected.nnz);
    assert_ok(csr_place(matrix, engine.space, &placed));
    assert_ok(engine.backend->transpose(&placed, conjugate, &transposed));
    assert_ok(csr_move(&transposed, &host_space));
    assert_same_matrix(&transposed, &expected);
}

static void assert_rearranges(Engine engine, const Csr *matrix, bool conjugate) {
    SCOPED_MEMORY int32_t *rows = NULL;
    Coo entries;
    assert_ok(coo_view_of_csr(matrix, &rows, &entries));
    assert_sorts_rows(engine, matrix, &entries);
    assert_sorts_entries(engine, matrix);
    assert_transposes(engine, matrix, entries, conjugate);
}

static void sorts_and_transposes_are_stable_for_any_shape_and_type(void **state) {
    const Engine engine = engine_of(state);
    for (uint64_t seed = 0; seed < 60; seed++) {
        Random random = {seed};
        const int32_t rows = (int32_t)draw_skewed(&random, 300);
        const int32_t columns = seed % 5 ? (int32_t)draw_skewed(&random, 300) : rows;
        SCOPED(csr_free)
        Csr matrix = random_rows(&random, random_recipe(&random, rows, columns), seed % ALL_TYPES);
        assert_rearranges(engine, &matrix, draw_below(&random, 2));
    }
}

static void sorts_and_transposes_take_rows_of_every_length(void **state) {
    const Engine engine = engine_of(state);
    static const Recipe recipes[] = {
        {60, 3000000, 0, 20000}, {30, 700, 100, 12000}, {70000, 70000, 0, 1}, {3, 1, 9000, 9000}};
    for (int i = 0; i < LENGTH(recipes); i++) {
        for (ValueType type = i; (int)type < ALL_TYPES; type += i + 1) {
            Random random = {(uint64_t)i};
            SCOPED(csr_free) Csr matrix = random_rows(&random, recipes[i], type);
            assert_rearranges(engine, &matrix, false);
        }
    }
}

// The pattern of M + M^T, with values that are not symmetric.
static Csr symmetric_pattern(Random *random, ValueType type) {
    SCOPED(csr_free) Csr half = random_rows(random, (Recipe){900, 900, 0, 200}, TYPE_PATTERN);
    SCOPED(file_free) MatrixFile stored = {.header = {.symmetry = SYMMETRIC}};
    Csr whole = {0};
    assert_ok(coo_from_csr(&half, &stored.coo));
    assert_ok(file_expand(&stored));
    assert_ok(engine_sort(cpu_engine, &stored.coo, &whole));
    assert_ok(csr_sum_duplicates(&whole));
    assert_ok(gen_random_values(&whole, type, 1));
    return whole;
}

static void transposes_are_right_when_the_pattern_is_symmetric_or_nearly(void **state) {
    const Engine engine = engine_of(state);
    for (ValueType type = 0; (int)type < ALL_TYPES; type++) {
        Random random = {type};
        SCOPED(csr_free) Csr matrix = symmetric_pattern(&random, type);
        assert_rearranges(engine, &matrix, true);
        matrix.columns[matrix.nnz - 1] = matrix.columns[matrix.nnz - 2];
        assert_rearranges(engine, &matrix, false);
    }
}

// A large band goes by buckets. They are given up for duplicates, and for a crowded column.
static void transposes_are_right_for_large_bands(void **state) {
    enum { ROWS = 300000, CROWDED = 6000 };
    const Engine engine = engine_of(state);
    for (int i = 0; i < ALL_TYPES + 2; i++) {
        Random random = {(uint64_t)i};
        const Recipe recipe = {ROWS, ROWS + i % 2 * 999, 7, 12, 60};
        SCOPED(csr_free)
        Csr matrix =
            (i == ALL_TYPES ? random_rows : random_canonical)(&random, recipe, i % ALL_TYPES);
        for (int row = ROWS - CROWDED; i > ALL_TYPES && row < ROWS; row++)
            matrix.columns[matrix.offsets[row]] = 0;
        SCOPED_MEMORY int32_t *rows = NULL;
        Coo entries;
        assert_ok(coo_view_of_csr(&matrix, &rows, &entries));
        assert_transposes(engine, &matrix, entries, false);
    }
}

SUITE(reorder, ON_BACKEND(transposes_are_right_for_large_bands, gpu),
      ON_EACH_BACKEND(sorts_and_transposes_are_stable_for_any_shape_and_type),
      ON_EACH_BACKEND(sorts_and_transposes_take_rows_of_every_length),
      ON_EACH_BACKEND(transposes_are_right_when_the_pattern_is_symmetric_or_nearly));
