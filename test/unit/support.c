#include "support.h"

#include "base/random.h"
#include "gen/derive.h"
#include "load/block.h"
#include "matrix/convert.h"
#include "verify/identical.h"

#include <inttypes.h>

void expect_no_error(Error *error, const char *file, int line) {
    if (error) {
        print_error("%s\n", error->message);
        _fail(file, line);
        abort(); // not reached, which cmocka does not declare
    }
}

void assert_error(Error *error, ErrorKind kind, const char *words) {
    const char *message = error ? error->message : "no error";
    if (!error || error->kind != kind || !strstr(message, words))
        fail_msg("expected exit %d and '%s', got '%s'", kind, words, message);
    error_free(error);
}

void assert_no_faults(const Verdict *verdict) {
    const Finding *worst = &verdict->worst[0];
    if (verdict->faults)
        fail_msg("%" PRId64 " faults; the worst is of kind %d at (%" PRId64 ", %" PRId64
                 "): %.17g for %.17g",
                 verdict->faults, worst->kind, worst->row, worst->column,
                 value_get(&worst->got, worst->got_type, 0).re,
                 value_get(&worst->expected, worst->expected_type, 0).re);
}

static void say_nothing(const char *text, ...) {
    (void)text;
}

static void ignore_phase(const char *name) {
    (void)name;
}

static void ignore_progress(const char *task, int64_t done, int64_t total) {
    (void)task;
    assert_true(done <= total);
}

Settings quiet_settings(void) {
    static const Observer quiet = {say_nothing, say_nothing, ignore_phase, NULL, ignore_progress};
    return (Settings){.backend_settings = {.index_bits = 32},
                      .type = TYPE_UNCHOSEN,
                      .memory = INT64_MAX,
                      .observer = &quiet};
}

Engine engine_of(void **state) {
    const Settings settings = quiet_settings();
    Engine engine;
    Error *absence = engine_start(&settings, *state, &engine);
    if (absence && !getenv("SPGPU_REQUIRE_GPU")) {
        error_free(absence);
        skip();
    }
    assert_ok(absence);
    return engine;
}

int64_t draw_below(Random *random, int64_t limit) {
    return random_below(random->seed, random->draws++, limit);
}

int64_t draw_skewed(Random *random, int64_t most) {
    return (int64_t)pow((double)most + 2, random_unit(random->seed, random->draws++)) - 1;
}

Csr random_rows(Random *random, Recipe recipe, ValueType type) {
    Csr matrix = {recipe.rows, recipe.columns, .space = &host_space};
    assert_ok(ALLOCATE_ZEROED(matrix.offsets, recipe.rows + 1LL));
    for (int32_t row = 0; recipe.columns && row < recipe.rows; row++)
        matrix.offsets[row] =
            recipe.shortest + draw_skewed(random, recipe.longest - recipe.shortest);
    matrix.nnz = offsets_from_counts(matrix.offsets, recipe.rows);
    assert_ok(ALLOCATE(matrix.columns, matrix.nnz));
    const int64_t spread = recipe.spread ? smaller(recipe.spread, recipe.columns) : recipe.columns;
    for (int32_t row = 0; row < recipe.rows; row++) {
        const int64_t first = (recipe.columns - spread) * row / larger(recipe.rows - 1, 1);
        for (int64_t i = matrix.offsets[row]; i < matrix.offsets[row + 1]; i++)
            matrix.columns[i] = (int32_t)(first + draw_below(random, spread));
    }
    assert_ok(gen_random_values(&matrix, type, (uint64_t)draw_below(random, INT64_MAX)));
    return matrix;
}

Csr random_canonical(Random *random, Recipe recipe, ValueType type) {
    SCOPED(csr_free) Csr rows = random_rows(random, recipe, type);
    Csr sorted = {0};
    assert_ok(cpu_backend.sort_rows(&rows, &sorted));
    assert_ok(csr_sum_duplicates(&sorted));
    return sorted;
}

Recipe random_recipe(Random *random, int32_t rows, int32_t columns) {
    const int64_t longest = draw_skewed(random, 2LL * columns);
    return (Recipe){rows, columns, draw_below(random, 2) * draw_skewed(random, longest), longest,
                    (int32_t)(draw_below(random, 2) * draw_skewed(random, columns))};
}

void assert_same_matrix(const Csr *got, const Csr *expected) {
    assert_int_equal(got->row_count, expected->row_count);
    assert_int_equal(got->column_count, expected->column_count);
    assert_int_equal(got->nnz, expected->nnz);
    assert_true(offsets_are_sound(got->offsets, got->row_count, got->nnz));
    Verdict verdict = {0};
    check_identical(got, expected, 0, FINDING_VALUE, &verdict);
    assert_no_faults(&verdict);
}

Dense block_filled(int32_t rows, int32_t columns, ValueType type, double value) {
    Dense block = {0};
    assert_ok(vector_filled(rows * columns, type, value, &block));
    block.row_count = rows;
    block.column_count = columns;
    return block;
}

Csr entries_of(const Dense *block) {
    Csr entries = {0};
    assert_ok(block_terms(block, (Operand){0}, &entries));
    return entries;
}

Csr entries_filled(int32_t rows, int32_t columns, ValueType type, double value) {
    SCOPED(dense_free) Dense block = block_filled(rows, columns, type, value);
    return entries_of(&block);
}
