#include "support.h"

#include "gen/derive.h"
#include "ops/spgemm/check.h"

static Csr run_once(const PlanFunctions *spmv, void *plan, const Dense *placed_y) {
    SCOPED(dense_free) Dense y = {0};
    assert_ok(spmv->run(plan));
    assert_ok(dense_copy(placed_y, &host_space, &y));
    return entries_of(&y);
}

// Y starts as NaN, and is computed twice to show that the bits repeat. X has every entry.
static void assert_right(Engine engine, const Csr *a, const Csr *x) {
    const PlanFunctions *spmv = engine.backend->spmv;
    const Dense host_x = {x->row_count, x->column_count, x->type, x->values, &host_space, true};
    SCOPED(csr_free) Csr placed_a = {0};
    SCOPED(dense_free) Dense placed_x = {0};
    SCOPED(dense_free) Dense placed_y = block_filled(a->row_count, x->column_count, a->type, NAN);
    assert_ok(csr_place(a, engine.space, &placed_a));
    assert_ok(dense_place(&host_x, engine.space, &placed_x));
    assert_ok(dense_move(&placed_y, engine.space));
    void *plan = NULL;
    assert_ok(
        spmv->prepare((PlanOperands){&placed_a, NULL, &placed_x, &placed_y}, ANY_ALGORITHM, &plan));
    SCOPED(csr_free) Csr y = run_once(spmv, plan, &placed_y);
    SCOPED(csr_free) Csr again = run_once(spmv, plan, &placed_y);
    spmv->end(plan);
    assert_same_matrix(&again, &y);
    Verdict verdict = {0};
    assert_ok(product_check_result(&(Product){a, x, .epilogue = {{{1, 0}}}},
                                   (ProductClaim){.pattern = PATTERN_ANY}, &y, &verdict));
    assert_no_faults(&verdict);
}

static void assert_right_on(Engine engine, Random *random, Recipe recipe, ValueType type,
                            double common_value, int32_t width) {
    SCOPED(csr_free) Csr a = random_canonical(random, recipe, type);
    SCOPED(csr_free) Csr x = {0};
    for (int64_t i = 0; common_value != 0 && i < a.nnz; i++)
        value_set(a.values, type, i, (ComplexDouble){common_value, 0});
    x = entries_filled(a.column_count, width, type, 0);
    assert_ok(gen_random_values(&x, type, random->seed));
    assert_right(engine, &a, &x);
}

static void spmv_is_right_for_any_shape_and_type(void **state) {
    const Engine engine = engine_of(state);
    for (uint64_t seed = 0; seed < 80; seed++) {
        Random random = {seed};
        const int32_t rows = (int32_t)draw_skewed(&random, 700);
        const Recipe recipe = random_recipe(&random, rows, (int32_t)draw_skewed(&random, 700));
        assert_right_on(engine, &random, recipe, seed % WORKING_TYPES, seed % 3 ? 0 : 1, 1);
    }
}

static void spmv_is_right_for_every_kind_of_tile(void **state) {
    const Engine engine = engine_of(state);
    static const Recipe recipes[] = {
        {5000, 5000, 0, 1},          // mostly empty rows
        {2000, 900000, 3, 90, 5000}, // 16-bit columns; no row spans tiles
        {1000, 900000, 0, 30},       // 32-bit columns
        {40, 90000, 0, 30000},       // rows over many tiles
        {12, 900000, 2025, 2045},    // rows that end about where tiles do
    };
    static const double common_values[] = {0, -2.5, INFINITY};
    for (int i = 0; i < LENGTH(recipes); i++) {
        for (int variant = 0; variant < 2 * WORKING_TYPES + 1; variant++) {
            Random random = {(uint64_t)i};
            assert_right_on(engine, &random, recipes[i], variant % WORKING_TYPES,
                            common_values[variant / WORKING_TYPES], 1);
        }
    }
}

static void blocks_are_right_for_any_shape_and_type(void **state) {
    const Engine engine = engine_of(state);
    for (uint64_t seed = 0; seed < 80; seed++) {
        Random random = {seed};
        const int32_t rows = (int32_t)draw_skewed(&random, 300);
        const Recipe recipe = random_recipe(&random, rows, (int32_t)draw_skewed(&random, 300));
        assert_right_on(engine, &random, recipe, seed % WORKING_TYPES, 0,
                        (int32_t)draw_skewed(&random, 150));
    }
}

static void blocks_are_right_for_every_kind_of_row(void **state) {
    const Engine engine = engine_of(state);
    static const Recipe recipes[] = {
        {2500, 100, 0, 2},   // mostly empty rows, in several windows
        {100, 300, 30, 50},  // rows that are all long
        {40, 3000, 0, 6000}, // rows in many pieces
    };
    static const int32_t widths[] = {3, 4, 37, 72};
    for (int i = 0; i < LENGTH(recipes); i++) {
        for (int variant = 0; variant < WORKING_TYPES * LENGTH(widths); variant++) {
            Random random = {(uint64_t)i};
            assert_right_on(engine, &random, recipes[i], variant % WORKING_TYPES, 0,
                            widths[variant / WORKING_TYPES]);
        }
    }
}

static void spmv_keeps_a_nan_in_x_to_its_own_rows(void **state) {
    const Engine engine = engine_of(state);
    Random random = {5};
    SCOPED(csr_free) Csr a = random_canonical(&random, (Recipe){3000, 400, 0, 12}, TYPE_D);
    for (int32_t width = 1; width <= (backend_supports(engine.backend, FEATURE_VENDOR) ? 1 : 2);
         width++) {
        SCOPED(csr_free) Csr x = entries_filled(a.column_count, width, TYPE_D, 1);
        ((double *)x.values)[0] = NAN;
        assert_right(engine, &a, &x);
    }
}

SUITE(spmv, ON_EACH_BACKEND(spmv_is_right_for_any_shape_and_type),
      ON_EACH_BACKEND(spmv_is_right_for_every_kind_of_tile),
      ON_BACKEND(blocks_are_right_for_any_shape_and_type, cpu),
      ON_BACKEND(blocks_are_right_for_any_shape_and_type, gpu),
      ON_BACKEND(blocks_are_right_for_every_kind_of_row, cpu),
      ON_BACKEND(blocks_are_right_for_every_kind_of_row, gpu),
      ON_EACH_BACKEND(spmv_keeps_a_nan_in_x_to_its_own_rows));
