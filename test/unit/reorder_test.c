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

static void assert_transposes_as_cpu(Engine engine, const Csr *matrix) {
    SCOPED(csr_free) Csr expected = {0};
    SCOPED(csr_free) Csr placed = {0};
    SCOPED(csr_free) Csr transposed = {0};
    assert_ok(cpu_backend.transpose(matrix, false, &expected));
    assert_ok(csr_place(matrix, engine.space, &placed));
    assert_ok(engine.backend->transpose(&placed, false, &transposed));
    assert_ok(csr_move(&transposed, &host_space));
    assert_same_matrix(&transposed, &expected);
}

// Moves the columns towards the first, so that some buckets overfill a block and others are empty.
static void crowd_columns(Csr *matrix) {
    for (int64_t i = 0; i < matrix->nnz; i++)
        matrix->columns[i] = (int32_t)(pow((double)matrix->columns[i] / matrix->column_count, 6) *
                                       matrix->column_count / 2);
}

static void insert_empty_rows(Csr *matrix, int32_t before, int32_t count) {
    SCOPED_MEMORY int64_t *old = matrix->offsets;
    matrix->row_count += count;
    assert_ok(ALLOCATE(matrix->offsets, matrix->row_count + 1LL));
    for (int64_t row = 0; row <= matrix->row_count; row++)
        matrix->offsets[row] = old[larger(smaller(row, before), row - count)];
}

static void transposes_are_right_for_any_filling_of_buckets(void **state) {
    const Engine engine = engine_of(state);
    static const struct {
        Recipe recipe;
        int32_t empty_rows;
    } cases[] = {
        {{4096, 70000, 8, 8}},          // whole tiles
        {{2500, 70000, 0, 40}},         // scattered
        {{3, 70000, 9000, 20000, 300}}, // rows of several tiles, with duplicates
        {{2500, 70000, 0, 40}, 600000}, // more rows in a tile than a word can tell apart
        {{20000, 70000, 1, 3, 60}},     // a band
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        for (ValueType type = 0; (int)type < ALL_TYPES; type++) {
            Random random = {(uint64_t)i};
            SCOPED(csr_free) Csr matrix = random_rows(&random, cases[i].recipe, type);
            insert_empty_rows(&matrix, matrix.row_count / 3, cases[i].empty_rows);
            assert_transposes_as_cpu(engine, &matrix);
            crowd_columns(&matrix);
            assert_transposes_as_cpu(engine, &matrix);
        }
    }
}

static void a_transpose_is_right_in_the_largest_blocks(void **state) {
    const Engine engine = engine_of(state);
    static const Recipe recipes[] = {
        {900000, 4400000, 1, 2, 9000},   // for its many columns
        {350000, 300000, 100, 100, 500}, // buckets overfill, so it is sampled; its runs are long
        {350000, 300000, 100, 100},      // and these are not
    };
    for (int i = 0; i < LENGTH(recipes); i++) {
        Random random = {(uint64_t)i};
        SCOPED(csr_free) Csr matrix = random_rows(&random, recipes[i], i ? TYPE_S : TYPE_Z);
        assert_transposes_as_cpu(engine, &matrix);
    }
}

SUITE(reorder, ON_BACKEND(transposes_are_right_for_any_filling_of_buckets, gpu),
      ON_BACKEND(a_transpose_is_right_in_the_largest_blocks, gpu),
      ON_EACH_BACKEND(sorts_and_transposes_are_stable_for_any_shape_and_type),
      ON_EACH_BACKEND(sorts_and_transposes_take_rows_of_every_length),
      ON_EACH_BACKEND(transposes_are_right_when_the_pattern_is_symmetric_or_nearly));
