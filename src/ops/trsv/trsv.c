// Solves op(T) x = alpha b, by substitution or by Jacobi sweeps.
#include "base/trace.h"
#include "load/block.h"
#include "ops/plan.h"
#include "ops/trsv/system.h"

typedef struct {
    Plan plan;
    TriangularSystem system;
} TrsvProblem;

static bool iterates(const Trial *trial) {
    return trial->request->method == METHOD_JACOBI;
}

static Error *admits(const Backend *backend, const Request *request) {
    if (request->method == METHOD_JACOBI && !backend_supports(backend, FEATURE_JACOBI))
        return error_advise(
            ADVICE_OWN_BACKENDS,
            error_new(ERROR_USAGE, "%s has no Jacobi solver",
                      backend_supports(backend, FEATURE_VENDOR) ? "cuSPARSE" : "a program"));
    return NULL;
}

static void count_work(Trial *trial, int passes) {
    const TriangularSystem *system = &((const TrsvProblem *)trial->state)->system;
    const Csr *triangle = &system->triangle;
    trial->flops = passes * flops_per_multiply_add(trial->type) * (double)triangle->nnz *
                   system->b.column_count;
    trial->bytes = passes * (nominal_bytes(triangle->row_count, triangle->nnz, trial->type) +
                             2 * (double)dense_bytes(&system->b));
}

static Error *load(Trial *trial) {
    TrsvProblem *problem = trial->state;
    TRY(system_load(trial->settings, trial->request, &problem->system));
    trial->type = problem->system.operands.type;
    if (request_varies_vector(trial->request))
        trial->made_vector = &problem->system.b;
    count_work(trial, 1);
    const TriangularSystem *system = &problem->system;
    trial->sizes = sizes_of(system->operands.by_role[ROLE_A].file, system->triangle.nnz,
                            dense_count(&system->b));
    Plan *plan = &problem->plan;
    *plan = (Plan){&system->triangle, &system->scaled_b,
                   system->guess.space ? &system->guess : NULL, system->b.row_count, system->upper};
    return iterates(trial) ? ALLOCATE(plan->sweeps.records, trial->request->most_sweeps + 1LL)
                           : NULL;
}

static void unload(Trial *trial) {
    TrsvProblem *problem = trial->state;
    system_free(&problem->system);
    free(problem->plan.sweeps.records);
}

static Sweeps *sweeps_of(const Trial *trial) {
    return &((TrsvProblem *)trial->state)->plan.sweeps;
}

static Error *place(Trial *trial) {
    const Backend *backend = trial->engine.backend;
    sweeps_of(trial)->rule = trial->request->stopping;
    sweeps_of(trial)->most = trial->request->most_sweeps;
    return plan_place(trial, iterates(trial) ? backend->jacobi : backend->trsv);
}

static Error *repeat(Trial *trial) {
    TRY(plan_run(trial));
    if (iterates(trial))
        count_work(trial, sweeps_of(trial)->count);
    return NULL;
}

static Error *check_converged(const Trial *trial) {
    const Sweeps *sweeps = sweeps_of(trial);
    const StoppingRule rule = trial->request->stopping;
    if (!iterates(trial) || rule.test == STOP_NEVER || !sweeps->count)
        return NULL;
    const SweepRecord last = sweeps->records[sweeps->count - 1];
    if (sweep_passes(rule, last))
        return NULL;
    return error_advise(ADVICE_MORE_SWEEPS,
                        error_new(ERROR_NO_ANSWER,
                                  "Jacobi did not converge in %d sweeps: the last residual is %g",
                                  sweeps->count, last.residual));
}

static Error *write_history(const Sweeps *sweeps, Writer *history) {
    SCOPED_MEMORY double *residuals = NULL;
    TRY(ALLOCATE(residuals, sweeps->count));
    for (int i = 0; i < sweeps->count; i++)
        residuals[i] = sweeps->records[i].residual;
    TRY(writer_write_column(history, residuals, TYPE_D, sweeps->count));
    return writer_commit(history);
}

// The back ends' last bits differ, and `auto` never changes the bytes, so it stays on the CPU.
static Error *deliver(Trial *trial, Writer *writer) {
    const TrsvProblem *problem = trial->state;
    const TriangularSystem *system = &problem->system;
    const Request *request = trial->request;
    SCOPED(writer_close) Writer history = {0};
    SCOPED(dense_free) Dense x = {0};
    if (request->history)
        TRY(writer_open_beside(request->history, writer, &history));
    TRY(block_check_room(system->size.extent, system->columns.extent, trial->type));
    TRY(engine_choose(trial->settings, (Cost){0}, &trial->engine));
    TRY(plan_compute(trial, &x));
    if (iterates(trial))
        trial->settings->observer->note("sweeps: %d", sweeps_of(trial)->count);
    trial->settings->observer->phase_ended("solve");
    if (request->history)
        TRY(write_history(sweeps_of(trial), &history));
    TRY(check_converged(trial));
    TRY(system_check_finite(system, &x));
    ResultForm form = plan_result_form(system->size, system->operands.by_role[ROLE_B], system->size,
                                       field_of_type(trial->type));
    // Only a unit diagonal lets renumbering leave rows out, and in them x is alpha b.
    if (!request->files[ROLE_B])
        form.filler = request->scalars.alpha;
    return plan_write_result(writer, &x, form);
}

static Error *compute_on_cpu(const Trial *trial, const Request *request, Dense *x) {
    Trial on_cpu = *trial;
    on_cpu.engine = cpu_engine;
    on_cpu.request = request;
    return plan_compute(&on_cpu, x);
}

// A fixed number of sweeps promises no solution, only a residual as small as the cpu's sweeps
// leave.
static Error *allowed_residual(const Trial *trial, double *allowed) {
    const Request *request = trial->request;
    *allowed = request->stopping.test == STOP_AT_TOLERANCE ? request->stopping.tolerance : 0;
    if (request->stopping.test != STOP_NEVER || !sweeps_of(trial)->records ||
        !((const Plan *)trial->state)->in->column_count)
        return NULL;
    Request one_more = *request;
    SCOPED(dense_free) Dense x = {0};
    one_more.most_sweeps++;
    TRY(compute_on_cpu(trial, &one_more, &x));
    *allowed = 1.01 * sweeps_of(trial)->records[request->most_sweeps].residual;
    if (isfinite(*allowed))
        return NULL;
    return error_new(ERROR_NO_ANSWER, "undecided: the residual after these sweeps is not finite, "
                                      "so there is no bound to check against");
}

static Error *judge_solution(const Trial *trial, const Dense *x, Verdict *verdict) {
    const TriangularSystem *system = &((const TrsvProblem *)trial->state)->system;
    Tolerance tolerance = trial->request->tolerance;
    double allowed = 0;
    TRY(allowed_residual(trial, &allowed));
    tolerance.absolute += allowed;
    if (values_first_not_finite(x->values, x->type, dense_count(x)) < dense_count(x)) {
        // That is this answer's fault only if a finite one exists.
        SCOPED(dense_free) Dense on_cpu = {0};
        TRY(compute_on_cpu(trial, trial->request, &on_cpu));
        TRY(system_check_finite(system, &on_cpu));
    }
    trace_call("the reference");
    return system_check_residual(system, x, tolerance, verdict);
}

static Error *check(Trial *trial, Verdict *verdict) {
    SCOPED(dense_free) Dense x = {0};
    TRY(plan_compute(trial, &x));
    TRY(check_converged(trial));
    return judge_solution(trial, &x, verdict);
}

static Error *judge(Trial *trial, Verdict *verdict) {
    const TriangularSystem *system = &((const TrsvProblem *)trial->state)->system;
    SCOPED(dense_free) Dense x = {0};
    TRY(load(trial));
    TRY(block_of_result(&system->operands, OP_NONE, system->size, system->columns, &x));
    if (type_is_complex(x.type) && !type_is_complex(trial->type))
        return error_advise(
            ADVICE_COMPLEX_SYSTEM,
            error_new(ERROR_INPUT, "the result is complex, but the system is real"));
    SCOPED(dense_free) Dense rounded = {x.row_count, x.column_count, trial->type};
    TRY(dense_allocate(&rounded, &host_space));
    values_convert(rounded.values, rounded.type, x.values, x.type, dense_count(&x));
    trial_note_duplicates(trial, &system->operands, verdict);
    return judge_solution(trial, &rounded, verdict);
}

static const char *const *algorithms(const Backend *backend) {
    return backend->trsv ? backend->trsv->algorithms : NULL;
}

static bool suits(const Trial *trial) {
    return plan_suits(trial, trial->engine.backend->trsv);
}

const Operation trsv_operation = {
    .name = "trsv",
    .operands = system_operands,
    .coo_input = COO_IF_CHOSEN,
    .takes_csc = true,
    .algorithms = algorithms,
    .suits = suits,
    .admits = admits,
    .state_size = sizeof(TrsvProblem),
    .load = load,
    .unload = unload,
    .deliver = deliver,
    .place = place,
    .displace = plan_displace,
    .prepare = plan_prepare,
    .repeat = repeat,
    .calls_per_timing = 1,
    .check = check,
    .judge = judge,
    .input_order = INPUT_CANONICAL,
};
