#include "support.h"

#include "ops/spgemm/check.h"

static const Epilogue PLAIN = {{{1, 0}, {1, 0}}};

// Holds the back end to the reference and, if it promises them, to the cpu's bits.
static void assert_right(Engine engine, const Product *product, int64_t memory) {
    Settings settings = quiet_settings();
    settings.memory = memory;
    const Trial trial = {.settings = &settings, .engine = engine, .algorithm = ANY_ALGORITHM};
    Verdict verdict = {0};
    assert_ok(product_check_backend(&trial, (CheckedProduct){product, product, product}, &verdict));
    assert_no_faults(&verdict);
}

static Csr random_operand(Random *random, int32_t rows, int32_t columns, Op op, ValueType type) {
    const bool swap = op != OP_NONE;
    return random_canonical(
        random, random_recipe(random, swap ? columns : rows, swap ? rows : columns), type);
}

static void spgemm_is_right_for_any_shape_type_and_option(void **state) {
    const Engine engine = engine_of(state);
    for (uint64_t seed = 0; seed < 120; seed++) {
        Random random = {seed};
        const ValueType type = seed % WORKING_TYPES;
        const int32_t m = (int32_t)draw_skewed(&random, 90), k = (int32_t)draw_skewed(&random, 200);
        const int32_t n = (int32_t)draw_skewed(&random, 900);
        const Op op_a = (Op)draw_below(&random, 3), op_b = (Op)draw_below(&random, 3);
        SCOPED(csr_free) Csr a = random_operand(&random, m, k, op_a, type);
        SCOPED(csr_free) Csr b = random_operand(&random, k, n, op_b, type);
        SCOPED(csr_free) Csr d = random_operand(&random, m, n, OP_NONE, type);
        const double imaginary = type_is_complex(type) ? 0.3 : 0;
        const ComplexDouble scalars[] = {{1, 0}, {0, 0}, {-2.7, imaginary}};
        Product product = {&a, &b, op_a, op_b};
        product.epilogue.scalars.alpha = scalars[draw_below(&random, 3)];
        product.epilogue.scalars.beta = scalars[draw_below(&random, 3)];
        product.epilogue.addend = draw_below(&random, 2) ? &d : NULL;
        product.epilogue.rules.drop_zeros = draw_below(&random, 2);
        assert_right(engine, &product,
                     draw_below(&random, 2) ? draw_skewed(&random, 1 << 20) : INT64_MAX);
    }
}

// A memory cap cuts C into many panels, and leaves no room to sort huge rows, so each case runs
// with one and without.
static void spgemm_is_right_for_every_kind_of_row(void **state) {
    const Engine engine = engine_of(state);
    static const struct {
        Recipe a, b;
    } cases[] = {
        {{300, 500, 0, 40}, {500, 3000, 0, 30}},                 // short, with many meetings
        {{60, 2000, 0, 600}, {2000, 100000, 0, 60}},             // medium
        {{1600, 200, 0, 14}, {200, 1400, 20, 150, 200}},         // clustered
        {{1600, 200, 0, 40, 30}, {200, 500, 20, 40, 40}},        // clustered on few columns
        {{1030, 900, 9, 12, 20}, {900, 90000, 40, 200, 900}},    // candidates with few meetings
        {{20, 300, 30, 300}, {300, 3000, 100, 400}},             // dense
        {{1100, 900, 20, 30, 40}, {900, 9000, 150, 250, 1800}},  // dense in the row's own span
        {{6, 200, 150, 300}, {200, 30000, 900, 1200}},           // dense, in several windows
        {{6, 600, 90, 120, 30}, {600, 270000, 900, 1200, 3000}}, // the same, in a wide B
        {{8, 3000, 100, 1500}, {3000, 19000, 0, 200}},           // long
        {{8, 3000, 600, 2900}, {3000, 900, 0, 14}},              // long, with few sums
        {{2100, 3000, 600, 620}, {3000, 900, 0, 2}},             // long, in great numbers
        {{4, 900, 300, 600}, {900, 700000, 0, 300}},             // long, in several windows
        {{3, 3000, 2000, 3000}, {3000, 1, 0, 1}},                // one column takes every product
        {{4, 40000, 25000, 90000}, {40000, 900, 0, 9}},          // huge
        {{2, 40000, 60000, 60000}, {40000, 30, 0, 3}},           // huge, with long sums
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        for (ValueType type = 0; (int)type < WORKING_TYPES; type++) {
            Random random = {(uint64_t)i};
            SCOPED(csr_free) Csr a = random_canonical(&random, cases[i].a, type);
            SCOPED(csr_free) Csr b = random_canonical(&random, cases[i].b, type);
            assert_right(engine, &(Product){&a, &b, .epilogue = PLAIN}, INT64_MAX);
            assert_right(engine, &(Product){&a, &b, .epilogue = PLAIN}, 1 << 16);
        }
    }
}

// Each row has the columns of the one before, moved on by up to `stride`, but for a few breaks.
static Csr repeating_rows(Random *random, Recipe recipe, int stride, ValueType type) {
    SCOPED(csr_free) Csr drawn = random_canonical(random, recipe, type);
    Csr matrix = csr_like(&drawn);
    matrix.column_count += stride * drawn.row_count;
    matrix.nnz = drawn.row_count * recipe.longest;
    assert_ok(csr_allocate(&matrix, &host_space));
    matrix.nnz = matrix.offsets[0] = 0;
    for (int32_t row = 0, model = 0, shift = 0; row < matrix.row_count; row++) {
        model = draw_below(random, 60) ? model : row;
        shift += draw_below(random, 20) ? stride : 0;
        const RowView view = csr_row(&drawn, model);
        for (int64_t i = 0; i < view.length; i++, matrix.nnz++) {
            matrix.columns[matrix.nnz] = view.columns[i] + shift;
            value_copy(matrix.values, matrix.nnz, drawn.values, draw_below(random, drawn.nnz),
                       type_size(type));
        }
        matrix.offsets[row + 1] = matrix.nnz;
    }
    return matrix;
}

static void spread_columns(Csr *matrix, int32_t factor) {
    matrix->column_count *= factor;
    for (int64_t i = 0; i < matrix->nnz; i++)
        matrix->columns[i] *= factor;
}

// B's rows together have nearly all of some columns that lie far apart.
static void spgemm_is_right_for_every_size_of_hash_table(void **state) {
    const Engine engine = engine_of(state);
    for (int i = 0; i < 4 * WORKING_TYPES; i++) {
        Random random = {(uint64_t)i};
        const ValueType type = i % WORKING_TYPES;
        const int32_t columns = 128 * (1 + i / WORKING_TYPES);
        SCOPED(csr_free) Csr a = random_canonical(&random, (Recipe){1030, 40, 100, 100}, type);
        SCOPED(csr_free) Csr b = random_canonical(&random, (Recipe){40, columns, 20, 30}, type);
        spread_columns(&b, 97);
        assert_right(engine, &(Product){&a, &b, .epilogue = PLAIN}, INT64_MAX);
    }
}

static void spgemm_is_right_where_rows_repeat(void **state) {
    enum { ROWS = 600 };
    const Engine engine = engine_of(state);
    for (uint64_t seed = 0; seed < 25; seed++) {
        Random random = {seed};
        const ValueType type = seed % WORKING_TYPES;
        const int32_t length = seed ? 5 : 400; // the first has too many products to map
        const Recipe recipe = {seed ? ROWS : 200, 8 * length, seed ? 0 : length, length};
        SCOPED(csr_free) Csr a = repeating_rows(&random, recipe, (int)(seed % 3), type);
        SCOPED(csr_free)
        Csr b = repeating_rows(&random, (Recipe){a.column_count, recipe.columns, 0, length},
                               (int)draw_below(&random, 3), type);
        assert_right(engine, &(Product){&a, &b, .epilogue = PLAIN}, INT64_MAX);
    }
}

// Both have runs of twins, of any length. A cap that leaves room for B's groups cuts sets of them.
static void spgemm_is_right_for_every_size_of_twins(void **state) {
    const Engine engine = engine_of(state);
    for (uint64_t seed = 0; seed < 2ULL * WORKING_TYPES; seed++) {
        Random random = {seed};
        const ValueType type = seed % WORKING_TYPES;
        SCOPED(csr_free) Csr a = repeating_rows(&random, (Recipe){1300, 400, 20, 70, 45}, 0, type);
        SCOPED(csr_free)
        Csr b = repeating_rows(
            &random,
            (Recipe){400, seed < WORKING_TYPES ? 200 : 900, 10, seed < WORKING_TYPES ? 40 : 600}, 0,
            type);
        assert_right(engine, &(Product){&a, &b, .epilogue = PLAIN}, seed % 3 ? INT64_MAX : 1 << 20);
    }
}

// Many rows of A read a B with few rows, whose columns lie close together. Some rows are empty.
static void spgemm_is_right_where_columns_are_packed(void **state) {
    enum { ROWS = 900, INNER = 40 };
    const Engine engine = engine_of(state);
    for (uint64_t seed = 0; seed < 24; seed++) {
        Random random = {seed};
        const ValueType type = seed % WORKING_TYPES;
        const Recipe left = {ROWS, INNER, 0, 20};
        SCOPED(csr_free)
        Csr a = seed % 3 ? random_canonical(&random, left, type)
                         : repeating_rows(&random, left, 0, type);
        const Recipe right = {INNER, 1 + (int32_t)draw_below(&random, 400), 0, 90};
        SCOPED(csr_free) Csr b = random_canonical(&random, right, type);
        assert_right(engine, &(Product){&a, &b, .epilogue = PLAIN}, seed % 5 ? INT64_MAX : 1 << 16);
    }
}

// A few rows of each are long, so that some rows of the result end a batch or overflow one.
static void spgemm_is_right_where_most_rows_are_short(void **state) {
    enum { ROWS = 6000, LONG_ROWS = 3 };
    const Engine engine = engine_of(state);
    for (uint64_t seed = 0; seed < 16; seed++) {
        Random random = {seed};
        const ValueType type = seed % WORKING_TYPES;
        const Value one = value_of(type, (ComplexDouble){1, 0});
        Csr factors[2];
        for (int i = 0; i < LENGTH(factors); i++) {
            const Recipe usual = {ROWS, ROWS, 0, 4, seed % 3 ? 0 : 12};
            SCOPED(csr_free) Csr most = random_canonical(&random, usual, type);
            SCOPED(csr_free)
            Csr few = random_canonical(&random, (Recipe){LONG_ROWS, ROWS, 100, 900}, type);
            int64_t offsets[ROWS + 1];
            for (int row = 0; row <= ROWS; row++)
                offsets[row] = few.offsets[row * LONG_ROWS / ROWS];
            Csr spread = few;
            spread.row_count = ROWS;
            spread.offsets = offsets;
            assert_ok(cpu_backend.stages->add(&most, &spread, &one, &factors[i]));
        }
        assert_right(engine, &(Product){&factors[0], &factors[1], .epilogue = PLAIN},
                     seed % 5 ? INT64_MAX : 1 << 16);
        csr_free(&factors[0]);
        csr_free(&factors[1]);
    }
}

// A team of lanes sorts keys that are a column above the number of a product, of which a lane takes
// 8. For small teams they pass 32 bits only where the reference and the cpu back end would take
// gigabytes. But spreading B's columns just spreads C's, so a narrow product gives the answer.
static void assert_right_for_team(Engine engine, ValueType type, int lanes, int key_bits) {
    enum { ROWS = 100, INNER = 500, COLUMNS = 200 };
    const int32_t spread = (int32_t)((1LL << key_bits) / (8LL * lanes) / COLUMNS);
    Random random = {(uint64_t)lanes};
    // No row needs a larger team, and most need this one.
    SCOPED(csr_free) Csr a = random_canonical(&random, (Recipe){ROWS, INNER, lanes, lanes}, type);
    SCOPED(csr_free) Csr b = random_canonical(&random, (Recipe){INNER, COLUMNS, 4, 8}, type);
    const Product product = {&a, &b, .epilogue = PLAIN};
    SCOPED(panels_close) Panels narrow = {0};
    SCOPED(panels_close) Panels wide = {0};
    assert_ok(panels_open(cpu_engine, &product, ANY_ALGORITHM, INT64_MAX, &narrow));
    assert_ok(panels_next(&narrow, INT32_MAX));
    spread_columns(&narrow.panel, spread);
    spread_columns(&b, spread);
    assert_ok(panels_open(engine, &product, ANY_ALGORITHM, INT64_MAX, &wide));
    assert_ok(panels_next(&wide, INT32_MAX));
    assert_int_equal(wide.panel.row_count, ROWS);
    assert_ok(csr_move(&wide.panel, &host_space));
    assert_same_matrix(&wide.panel, &narrow.panel);
}

static void spgemm_is_right_for_every_team_and_key_width(void **state) {
    const Engine engine = engine_of(state);
    for (ValueType type = 0; (int)type < WORKING_TYPES; type++)
        for (int lanes = 2; lanes <= 32; lanes *= 2)
            for (int key_bits = 32; key_bits <= 33; key_bits++)
                assert_right_for_team(engine, type, lanes, key_bits);
}

static void spgemm_is_right_for_a_row_of_millions(void **state) {
    const Engine engine = engine_of(state);
    Random random = {1};
    SCOPED(csr_free) Csr a = random_canonical(&random, (Recipe){1, 3000, 9000, 9000}, TYPE_D);
    SCOPED(csr_free) Csr b = random_canonical(&random, (Recipe){3000, 600000, 800, 800}, TYPE_D);
    const Product product = {&a, &b, .epilogue = PLAIN};
    int64_t products = 0;
    assert_ok(product_count_intermediates(&product, &products));
    assert_true(products > 2000000);
    assert_right(engine, &product, INT64_MAX);
}

static void spgemm_keeps_the_bits_of_special_values(void **state) {
    const Engine engine = engine_of(state);
    static const double specials[] = {0.0, -0.0, INFINITY, NAN, 1e-42, -5e-324, 1e-160, 1e30};
    for (ValueType type = 0; (int)type < WORKING_TYPES; type++) {
        Random random = {type};
        SCOPED(csr_free) Csr a = random_canonical(&random, (Recipe){120, 120, 0, 30}, type);
        for (int64_t i = 0; i < a.nnz; i += 3)
            value_set(a.values, type, i,
                      (ComplexDouble){specials[draw_below(&random, LENGTH(specials))], -0.0});
        assert_right(engine, &(Product){&a, &a, .epilogue = PLAIN}, INT64_MAX);
    }
}

// The order that the manual promises, spelled out on a dense row.
static void spgemm_sums_by_rising_inner_index_with_fma(void **state) {
    enum { SIZE = 60 };
    const Engine engine = engine_of(state);
    Random random = {7};
    SCOPED(csr_free) Csr a = random_canonical(&random, (Recipe){SIZE, SIZE, 0, 90}, TYPE_D);
    SCOPED(panels_close) Panels panels = {0};
    assert_ok(panels_open(engine, &(Product){&a, &a, .epilogue = PLAIN}, ANY_ALGORITHM, INT64_MAX,
                          &panels));
    assert_ok(panels_next(&panels, INT32_MAX));
    assert_ok(csr_move(&panels.panel, &host_space));
    const double *values = a.values;
    for (int32_t row = 0; row < SIZE; row++) {
        double sums[SIZE] = {0};
        for (int64_t i = a.offsets[row]; i < a.offsets[row + 1]; i++)
            for (int64_t j = a.offsets[a.columns[i]]; j < a.offsets[a.columns[i] + 1]; j++)
                sums[a.columns[j]] = fma(values[i], values[j], sums[a.columns[j]]);
        const RowView got = csr_row(&panels.panel, row);
        for (int64_t i = 0; i < got.length; i++)
            assert_memory_equal((double *)got.values + i, &sums[got.columns[i]], sizeof(double));
    }
}

static void panels_stay_within_the_memory_cap(void **state) {
    (void)state;
    enum { CAP = 40000 };
    Random random = {3};
    SCOPED(csr_free) Csr a = random_canonical(&random, (Recipe){900, 900, 0, 20}, TYPE_D);
    SCOPED(panels_close) Panels panels = {0};
    assert_ok(panels_open(cpu_engine, &(Product){&a, &a, .epilogue = PLAIN}, ANY_ALGORITHM, CAP,
                          &panels));
    int count = 0;
    for (; panels_remain(&panels); count++) {
        assert_ok(panels_next(&panels, INT32_MAX));
        assert_true(panels.panel.nnz * 12 + panels.panel.row_count * 8LL <= CAP);
    }
    assert_true(count > 3);
}

static int64_t scant_bytes;

static int64_t scant_available(void) {
    return scant_bytes;
}

// The back end as it is, on a device that is said to have little memory free.
static void a_goes_in_slabs_where_it_does_not_fit_beside_b(void **state) {
    Engine engine = engine_of(state);
    Space scant = *engine.space;
    Backend backend = *engine.backend;
    scant.available_bytes = scant_available;
    backend.features |= FEATURE_SLABS;
    engine = (Engine){&backend, &scant};
    Random random = {4};
    SCOPED(csr_free) Csr a = random_canonical(&random, (Recipe){300, 9000, 50, 400}, TYPE_Z);
    SCOPED(csr_free) Csr b = random_canonical(&random, (Recipe){300, 200, 0, 9}, TYPE_Z);
    const Product product = {&a, &b, OP_CONJUGATE_TRANSPOSE,
                             .epilogue = {{{2, 0}}, NULL, {.drop_zeros = true}}};
    scant_bytes = DEVICE_RESERVE_BYTES + 300000;
    SCOPED(slabs_close) Slabs slabs = {0};
    Budget budget;
    assert_ok(budget_make(engine, &product, INT64_MAX, &budget));
    assert_ok(slabs_open(engine, &product, budget, ANY_ALGORITHM, &slabs));
    assert_in_range(slabs_end_of(&slabs, 0), 1, slabs.row_count / 3);
    assert_right(engine, &product, INT64_MAX);
    scant_bytes = DEVICE_RESERVE_BYTES + 1000;
    assert_error(budget_make(engine, &product, INT64_MAX, &budget), ERROR_MACHINE, "MiB are free");
}

SUITE(spgemm, ON_BACKEND(a_goes_in_slabs_where_it_does_not_fit_beside_b, cpu),
      ON_BACKEND(a_goes_in_slabs_where_it_does_not_fit_beside_b, gpu),
      ON_EACH_BACKEND(spgemm_is_right_for_any_shape_type_and_option),
      ON_EACH_BACKEND(spgemm_is_right_for_every_kind_of_row),
      ON_BACKEND(spgemm_is_right_for_every_size_of_twins, gpu),
      ON_BACKEND(spgemm_is_right_for_every_size_of_hash_table, gpu),
      ON_BACKEND(spgemm_is_right_for_every_team_and_key_width, gpu),
      ON_EACH_BACKEND(spgemm_is_right_where_rows_repeat),
      ON_EACH_BACKEND(spgemm_is_right_where_columns_are_packed),
      ON_EACH_BACKEND(spgemm_is_right_where_most_rows_are_short),
      ON_EACH_BACKEND(spgemm_is_right_for_a_row_of_millions),
      ON_BACKEND(spgemm_keeps_the_bits_of_special_values, cpu),
      ON_BACKEND(spgemm_keeps_the_bits_of_special_values, gpu),
      ON_BACKEND(spgemm_sums_by_rising_inner_index_with_fma, cpu),
      ON_BACKEND(spgemm_sums_by_rising_inner_index_with_fma, gpu),
      cmocka_unit_test(panels_stay_within_the_memory_cap));
