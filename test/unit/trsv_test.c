#include "support.h"

#include "gen/derive.h"
#include "gen/families.h"
#include "load/block.h"
#include "matrix/convert.h"
#include "ops/trsv/system.h"

enum { MOST_SWEEPS = 200 };

typedef struct {
    Request request;
    TriangularSystem system;
    Dense x;
    SweepRecord records[MOST_SWEEPS];
    int sweeps;
    bool is_repeated;
} Solved;

static void solved_free(Solved *solved) {
    system_free(&solved->system);
    dense_free(&solved->x);
}

static void set_up(Solved *solved, const Csr *matrix, bool upper, int32_t width) {
    TriangularSystem *system = &solved->system;
    solved->request.scalars.alpha.re = 1;
    *system = (TriangularSystem){&solved->request, .size = {matrix->row_count}, .upper = upper,
                                 .finite = true};
    assert_ok(gen_dominant_triangle(matrix, &system->triangle));
    if (upper) {
        SCOPED(csr_free) Csr lower = system->triangle;
        assert_ok(cpu_backend.transpose(&lower, false, &system->triangle));
    }
    system->operands.by_role[ROLE_A].terms = &system->triangle;
    system->b = block_filled(matrix->row_count * width, 1, matrix->type, 0);
    vector_vary(&system->b, 0);
    system->b.row_count = matrix->row_count;
    system->b.column_count = width;
}

static void solve(Engine engine, Solved *solved, Method method) {
    const TriangularSystem *system = &solved->system;
    const PlanFunctions *solver =
        method == METHOD_JACOBI ? engine.backend->jacobi : engine.backend->trsv;
    SCOPED(csr_free) Csr triangle = {0};
    SCOPED(dense_free) Dense b = {0};
    SCOPED(dense_free) Dense x = {system->b.row_count, system->b.column_count, system->b.type};
    assert_ok(csr_place(&system->triangle, engine.space, &triangle));
    assert_ok(dense_place(&system->b, engine.space, &b));
    assert_ok(dense_allocate(&x, engine.space));
    Sweeps sweeps = {NULL, {STOP_AT_BOUND}, MOST_SWEEPS, solved->records};
    void *plan = NULL;
    assert_ok(solver->prepare((PlanOperands){&triangle, NULL, &b, &x, system->upper, &sweeps,
                                             .is_repeated = solved->is_repeated},
                              ANY_ALGORITHM, &plan));
    assert_ok(solver->run(plan));
    solver->end(plan);
    solved->sweeps = sweeps.count;
    dense_free(&solved->x);
    assert_ok(dense_copy(&x, &host_space, &solved->x));
}

static void assert_solves_by(Engine engine, const Csr *matrix, bool upper, Method method,
                             int32_t width) {
    SCOPED(solved_free) Solved solved = {0};
    Verdict verdict = {0};
    set_up(&solved, matrix, upper, width);
    solve(engine, &solved, method);
    assert_ok(system_check_residual(&solved.system, &solved.x, (Tolerance){0}, &verdict));
    assert_no_faults(&verdict);
    assert_true(solved.sweeps < MOST_SWEEPS);
    if (backend_supports(engine.backend, FEATURE_VENDOR) || method != METHOD_DIRECT || width != 1)
        return;
    SCOPED(dense_free) Dense once = {0};
    assert_ok(dense_copy(&solved.x, &host_space, &once));
    solved.is_repeated = true;
    solve(engine, &solved, method);
    assert_memory_equal(solved.x.values, once.values, dense_bytes(&once));
}

static void assert_solves(Engine engine, const Csr *matrix, bool upper) {
    assert_solves_by(engine, matrix, upper, METHOD_DIRECT, 1);
    assert_solves_by(engine, matrix, upper, METHOD_DIRECT, 2 + (int32_t)(matrix->nnz % 35));
    if (engine.backend->jacobi)
        assert_solves_by(engine, matrix, upper, METHOD_JACOBI, 1);
}

static void solves_are_right_for_any_shape_and_type(void **state) {
    const Engine engine = engine_of(state);
    for (uint64_t seed = 0; seed < 48; seed++) {
        Random random = {seed};
        const int32_t rows = (int32_t)draw_skewed(&random, 300);
        SCOPED(csr_free)
        Csr matrix =
            random_canonical(&random, random_recipe(&random, rows, rows), seed % WORKING_TYPES);
        assert_solves(engine, &matrix, draw_below(&random, 2));
    }
}

static void solves_are_right_for_every_kind_of_triangle(void **state) {
    const Engine engine = engine_of(state);
    static const Recipe recipes[] = {
        {3000, 3000, 0, 0},     // diagonal
        {900, 900, 40, 40, 2},  // bidiagonal
        {200, 200, 3000, 3000}, // dense
        {1500, 1500, 0, 8, 60}, // short chains
        {700, 700, 0, 2000},    // long rows among short ones, some of which span tiles
    };
    for (int i = 0; i < LENGTH(recipes); i++) {
        for (ValueType type = 0; (int)type < WORKING_TYPES; type++) {
            Random random = {(uint64_t)i};
            SCOPED(csr_free) Csr matrix = random_canonical(&random, recipes[i], type);
            assert_solves(engine, &matrix, type == TYPE_S || type == TYPE_Z);
        }
    }
    static const char *const grids[] = {"stencil7", "fem", "rmat"};
    for (int i = 0; i < 2 * LENGTH(grids); i++) {
        SCOPED(csr_free) Csr matrix = {0};
        assert_ok(family_pattern(family_named(grids[i / 2]), (FamilyRequest){1500}, &matrix));
        assert_ok(gen_random_values(&matrix, TYPE_D, 1));
        assert_solves(engine, &matrix, i % 2);
    }
}

// All ones is the NaN with which the gpu solver marks what it has not solved.
static void a_solve_ends_whatever_nan_it_meets(void **state) {
    const Engine engine = engine_of(state);
    for (ValueType type = 0; (int)type < WORKING_TYPES; type++) {
        Random random = {type};
        SCOPED(csr_free)
        Csr matrix = random_canonical(&random, (Recipe){300, 300, 60, 60, 3}, type);
        SCOPED(solved_free) Solved solved = {0};
        set_up(&solved, &matrix, false, 1);
        memset(value_at(solved.system.b.values, type, 200), 0xFF, type_size(type));
        solve(engine, &solved, METHOD_DIRECT);
        assert_int_equal(values_first_not_finite(solved.x.values, type, 300), 200);
        assert_true(isnan(value_get(solved.x.values, type, 299).re));
    }
}

static void jacobi_takes_the_same_sweeps_at_any_scale_of_b(void **state) {
    const Engine engine = engine_of(state);
    Random random = {9};
    SCOPED(csr_free) Csr matrix = random_canonical(&random, (Recipe){2000, 2000, 3, 9, 30}, TYPE_D);
    SCOPED(solved_free) Solved solved = {0};
    set_up(&solved, &matrix, false, 1);
    solve(engine, &solved, METHOD_JACOBI);
    const int sweeps = solved.sweeps;
    const double second_residual = solved.records[1].residual;
    assert_in_range(sweeps, 5, 60);
    for (int i = 0; i < 2000; i++)
        ((double *)solved.system.b.values)[i] *= 0x1p-600;
    solve(engine, &solved, METHOD_JACOBI);
    assert_int_equal(solved.sweeps, sweeps);
    assert_true(solved.records[1].residual == second_residual * 0x1p-600);
}

SUITE(trsv, ON_EACH_BACKEND(solves_are_right_for_any_shape_and_type),
      ON_EACH_BACKEND(solves_are_right_for_every_kind_of_triangle),
      ON_BACKEND(a_solve_ends_whatever_nan_it_meets, cpu),
      ON_BACKEND(a_solve_ends_whatever_nan_it_meets, gpu),
      ON_BACKEND(jacobi_takes_the_same_sweeps_at_any_scale_of_b, cpu),
      ON_BACKEND(jacobi_takes_the_same_sweeps_at_any_scale_of_b, gpu));
