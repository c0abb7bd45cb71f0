#include "support.h"

#include "backend/cpu/cpu.h"

static void assert_has_the_cpu_bits(Engine engine, const Csr *a, const Csr *b, double beta) {
    const Value factor = value_of(a->type, (ComplexDouble){beta, 0});
    SCOPED(csr_free) Csr placed_a = {0};
    SCOPED(csr_free) Csr placed_b = {0};
    SCOPED(csr_free) Csr sum = {0};
    SCOPED(csr_free) Csr expected = {0};
    assert_ok(csr_place(a, engine.space, &placed_a));
    assert_ok(csr_place(b, engine.space, &placed_b));
    assert_ok(engine.backend->stages->add(&placed_a, &placed_b, &factor, &sum));
    assert_ok(csr_move(&sum, &host_space));
    assert_ok(cpu_stages.add(a, b, &factor, &expected));
    assert_same_matrix(&sum, &expected);
}

static void sums_have_the_cpu_bits_for_any_shape_and_type(void **state) {
    const Engine engine = engine_of(state);
    for (uint64_t seed = 0; seed < 120; seed++) {
        Random random = {seed};
        const int32_t rows = (int32_t)draw_skewed(&random, 3000),
                      columns = (int32_t)draw_skewed(&random, 3000);
        const ValueType type = seed % WORKING_TYPES;
        SCOPED(csr_free)
        Csr a = random_canonical(&random, random_recipe(&random, rows, columns), type);
        SCOPED(csr_free)
        Csr b = random_canonical(&random, random_recipe(&random, rows, columns), type);
        assert_has_the_cpu_bits(engine, &a, &b, seed % 5 ? -0.3 : 0);
    }
}

static void sums_have_the_cpu_bits_for_every_kind_of_tile(void **state) {
    const Engine engine = engine_of(state);
    static const Recipe recipes[] = {
        {20000, 9, 0, 0},       // only rows' ends
        {9000, 5, 0, 6},        // short rows, with many shared places
        {5, 40000, 0, 60000},   // rows over many tiles
        {300, 900000, 0, 1000}, // hardly a shared place
    };
    for (int i = 0; i < LENGTH(recipes) * WORKING_TYPES; i++) {
        Random random = {(uint64_t)i};
        SCOPED(csr_free)
        Csr a = random_canonical(&random, recipes[i / WORKING_TYPES], i % WORKING_TYPES);
        SCOPED(csr_free)
        Csr b = random_canonical(&random, recipes[i / WORKING_TYPES], i % WORKING_TYPES);
        assert_has_the_cpu_bits(engine, &a, &b, 1.7);
        assert_has_the_cpu_bits(engine, &a, &a, 1.7);
    }
}

static void dense_stages_scale_add_and_copy_columns(void **state) {
    const Engine engine = engine_of(state);
    const Stages *stages = engine.backend->stages;
    for (ValueType type = 0; (int)type < WORKING_TYPES; type++) {
        const Value two = value_of(type, (ComplexDouble){2, 0});
        SCOPED(dense_free) Dense block = block_filled(300, 3, type, 1);
        SCOPED(dense_free) Dense column = block_filled(300, 1, type, 5);
        assert_ok(dense_move(&block, engine.space));
        assert_ok(dense_move(&column, engine.space));
        assert_ok(stages->scale(column.values, type, dense_count(&column), &two));
        assert_ok(stages->copy_column(&block, 1, &column, 0));
        assert_ok(stages->add_dense(&block, &block, &two));
        assert_ok(dense_move(&block, &host_space));
        for (int64_t i = 0; i < dense_count(&block); i++)
            assert_true(value_get(block.values, type, i).re == (i % 3 == 1 ? 30 : 3));
    }
}

SUITE(add, ON_BACKEND(sums_have_the_cpu_bits_for_any_shape_and_type, gpu),
      ON_BACKEND(sums_have_the_cpu_bits_for_every_kind_of_tile, gpu),
      ON_BACKEND(dense_stages_scale_add_and_copy_columns, cpu),
      ON_BACKEND(dense_stages_scale_add_and_copy_columns, gpu));
