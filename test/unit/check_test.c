// The checker must catch what is wrong and pass what is right.
#include "support.h"

#include "load/block.h"
#include "ops/spgemm/check.h"

#include <float.h>

typedef struct {
    Csr a, b;
    Product product;
    Panels panels;
    Csr *c;
} Case;

static void case_free(Case *tried) {
    panels_close(&tried->panels);
    csr_free(&tried->a);
    csr_free(&tried->b);
}

static void multiply(Case *tried, Op op_b) {
    tried->product = (Product){&tried->a, &tried->b, OP_NONE, op_b, {{{1, 0}}}};
    assert_ok(panels_open(cpu_engine, &tried->product, ANY_ALGORITHM, INT64_MAX, &tried->panels));
    assert_ok(panels_next(&tried->panels, INT32_MAX));
    tried->c = &tried->panels.panel;
}

static void scale_values(Csr *matrix, double factor) {
    for (int64_t i = 0; i < matrix->nnz; i++)
        value_set(
            matrix->values, matrix->type, i,
            multiply_z(value_get(matrix->values, matrix->type, i), (ComplexDouble){factor, 0}));
}

static void random_case(Case *tried, ValueType type, double scale) {
    Random random = {11};
    tried->a = random_canonical(&random, (Recipe){50, 50, 2, 8}, type);
    tried->b = random_canonical(&random, (Recipe){50, 50, 2, 8}, type);
    scale_values(&tried->a, scale);
    scale_values(&tried->b, scale);
    multiply(tried, OP_TRANSPOSE);
}

static Verdict judge(const Case *tried, PatternRule pattern) {
    Verdict verdict = {0};
    assert_ok(product_check_result(&tried->product, (ProductClaim){.pattern = pattern}, tried->c,
                                   &verdict));
    return verdict;
}

static void assert_found(const Case *tried, PatternRule pattern, FindingKind kind, int64_t entry) {
    const Verdict verdict = judge(tried, pattern);
    assert_int_equal(verdict.faults, 1);
    assert_int_equal(verdict.worst[0].kind, kind);
    assert_int_equal(verdict.worst[0].row, csr_row_of(tried->c, entry));
}

static void a_value_off_by_a_few_bounds_is_caught(void **state) {
    (void)state;
    for (ValueType type = 0; (int)type < WORKING_TYPES; type++) {
        SCOPED(case_free) Case tried = {0};
        // 1 + 1 + 1 has a bound of 9 u, or about 21 u in a complex type.
        tried.b = entries_filled(3, 1, type, 1);
        assert_ok(cpu_backend.transpose(&tried.b, false, &tried.a));
        multiply(&tried, OP_NONE);
        const double unit = (type_is_single(type) ? FLT_EPSILON : DBL_EPSILON) / 2;
        value_set(tried.c->values, type, 0, (ComplexDouble){3 + 8 * unit, 0});
        assert_int_equal(judge(&tried, PATTERN_EXACT).faults, 0);
        value_set(tried.c->values, type, 0, (ComplexDouble){3 + 64 * unit, 0});
        assert_found(&tried, PATTERN_EXACT, FINDING_VALUE, 0);
        const double expected_share = 64 / (type_is_complex(type) ? 15 * sqrt(2) : 9);
        assert_true(fabs(judge(&tried, PATTERN_EXACT).worst[0].share - expected_share) < 0.01);
    }
}

static void a_nan_is_caught(void **state) {
    (void)state;
    SCOPED(case_free) Case tried = {0};
    random_case(&tried, TYPE_D, 1);
    ((double *)tried.c->values)[40] = NAN;
    assert_found(&tried, PATTERN_ANY, FINDING_VALUE, 40);
}

static void a_lost_entry_an_extra_one_and_disorder_are_caught(void **state) {
    (void)state;
    SCOPED(case_free) Case tried = {0};
    random_case(&tried, TYPE_D, 1);
    Csr *c = tried.c;
    const int64_t last = c->nnz - 1;
    c->offsets[c->row_count] = --c->nnz;
    assert_found(&tried, PATTERN_ANY, FINDING_MISSING, last - 1);
    c->offsets[c->row_count] = ++c->nnz;

    c->columns[last] = c->columns[last - 1];
    assert_found(&tried, PATTERN_EXACT, FINDING_ORDER, last);

    panels_close(&tried.panels);
    tried.panels = (Panels){0};
    multiply(&tried, OP_TRANSPOSE);
    const int64_t row_length = csr_row_length(tried.c, tried.a.row_count - 1);
    tried.a.offsets[tried.a.row_count] = tried.a.offsets[tried.a.row_count - 1];
    const Verdict verdict = judge(&tried, PATTERN_ANY);
    assert_int_equal(verdict.faults, row_length);
    assert_int_equal(verdict.worst[0].kind, FINDING_EXTRA);
}

static void a_missed_conjugate_is_caught(void **state) {
    (void)state;
    SCOPED(case_free) Case tried = {0};
    random_case(&tried, TYPE_C, 1);
    tried.product.op_b = OP_CONJUGATE_TRANSPOSE;
    assert_int_equal(judge(&tried, PATTERN_EXACT).faults, tried.c->nnz);
}

static void zeros_in_place_of_tiny_values_are_caught(void **state) {
    (void)state;
    for (ValueType type = 0; (int)type < WORKING_TYPES; type++) {
        SCOPED(case_free) Case tried = {0};
        random_case(&tried, type, type_is_single(type) ? 1e-15 : 1e-150);
        scale_values(tried.c, 0);
        assert_int_equal(judge(&tried, PATTERN_ANY).faults, tried.c->nnz);
    }
}

static void right_answers_near_underflow_and_overflow_pass(void **state) {
    (void)state;
    for (ValueType type = 0; (int)type < WORKING_TYPES; type++) {
        const double scales[][3] = {{1e-155, 3e-162, 1e155}, {1e-20, 1e-22, 1e20}};
        for (int i = 0; i < 3; i++) {
            SCOPED(case_free) Case tried = {0};
            random_case(&tried, type, scales[type_is_single(type)][i]);
            const Verdict verdict = judge(&tried, PATTERN_EXACT);
            assert_no_faults(&verdict);
            assert_true(i == 2 || verdict.undecided == 0);
        }
    }
}

static void long_and_cancelling_sums_pass(void **state) {
    (void)state;
    enum { TERMS = 100000 };
    for (int cancels = 0; cancels < 2; cancels++) {
        SCOPED(case_free) Case tried = {0};
        Random random = {2};
        tried.b = entries_filled(TERMS, 1, TYPE_S, 0.1);
        assert_ok(cpu_backend.transpose(&tried.b, false, &tried.a));
        float *values = tried.a.values;
        for (int i = 0; cancels && i < TERMS / 2; i++)
            values[TERMS - 1 - i] = -(values[i] = (float)draw_skewed(&random, 1 << 30));
        multiply(&tried, OP_NONE);
        const Verdict verdict = judge(&tried, PATTERN_EXACT);
        assert_no_faults(&verdict);
        assert_true(verdict.worst[0].share > 0);
        assert_int_equal(verdict.undecided, 0);
        ((float *)tried.c->values)[0] += cancels ? 1e9F : 100;
        assert_found(&tried, PATTERN_EXACT, FINDING_VALUE, 0);
    }
}

static void a_finite_value_is_held_to_a_sum_that_overflows(void **state) {
    (void)state;
    for (ValueType type = 0; (int)type < WORKING_TYPES; type++) {
        SCOPED(case_free) Case tried = {0};
        random_case(&tried, type, type_is_single(type) ? 1e25 : 1e200);
        for (int64_t i = 0; i < tried.c->nnz; i++)
            value_set(tried.c->values, type, i, (ComplexDouble){-7, 0});
        assert_int_equal(judge(&tried, PATTERN_EXACT).faults, tried.c->nnz);
    }
}

static void infinities_must_stand_where_the_reference_has_them(void **state) {
    (void)state;
    SCOPED(case_free) Case tried = {0};
    tried.a = entries_filled(2, 1, TYPE_D, INFINITY);
    tried.b = entries_filled(1, 1, TYPE_D, -2);
    multiply(&tried, OP_NONE);
    assert_int_equal(judge(&tried, PATTERN_EXACT).faults, 0);
    ((double *)tried.c->values)[1] = INFINITY;
    assert_found(&tried, PATTERN_EXACT, FINDING_VALUE, 1);
}

SUITE(check, cmocka_unit_test(a_value_off_by_a_few_bounds_is_caught),
      cmocka_unit_test(a_nan_is_caught),
      cmocka_unit_test(a_lost_entry_an_extra_one_and_disorder_are_caught),
      cmocka_unit_test(a_missed_conjugate_is_caught),
      cmocka_unit_test(zeros_in_place_of_tiny_values_are_caught),
      cmocka_unit_test(right_answers_near_underflow_and_overflow_pass),
      cmocka_unit_test(a_finite_value_is_held_to_a_sum_that_overflows),
      cmocka_unit_test(long_and_cancelling_sums_pass),
      cmocka_unit_test(infinities_must_stand_where_the_reference_has_them));
