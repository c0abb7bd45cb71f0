// y = alpha op(A) x + beta y0, for a vector or a block, and perhaps over and over with y as x.
#include "base/trace.h"
#include "load/block.h"
#include "ops/plan.h"
#include "ops/spgemm/check.h"
#include "ops/spgemm/magnitudes.h"

enum { LARGEST_VARYING_WHOLE = 1000 };

static const OperandSpec operand_list[] = {{ROLE_A, AS_SPARSE, GIVEN_ALWAYS},
                                           {ROLE_B, AS_DENSE, GIVEN_OPTIONALLY},
                                           {ROLE_ADDEND, AS_DENSE, GIVEN_BY_OPTION},
                                           {ROLE_RESULT, AS_DENSE, GIVEN_BY_OPTION},
                                           {0}};

typedef struct {
    Plan plan;
    Operands operands;
    Dense x, addend;
    Dense iterate; // with several steps, the x of the present one, as far as the host needs it
    ResultForm form;
} SpmvProblem;

// The same sums as a product of sparse matrices, which is how they are bounded and checked.
typedef struct {
    Product product;
    Csr x, addend;
} SparseForm;

static Error *sparse_form_of(const Trial *trial, const Dense *x, SparseForm *form) {
    const SpmvProblem *problem = trial->state;
    const Operand *by_role = problem->operands.by_role;
    form->product =
        (Product){by_role[ROLE_A].terms,
                  &form->x,
                  trial->request->op_a,
                  OP_NONE,
                  {trial->request->scalars, problem->addend.space ? &form->addend : NULL}};
    TRY(block_terms(x, x == &problem->x ? by_role[ROLE_B] : (Operand){0}, &form->x));
    return problem->addend.space
               ? block_terms(&problem->addend, by_role[ROLE_ADDEND], &form->addend)
               : NULL;
}

static void sparse_form_free(SparseForm *form) {
    csr_free(&form->x);
    csr_free(&form->addend);
}

// The quick bound reads only the values of x and the addend, so it needs no sparse form of them.
static double headroom(const Trial *trial, const Dense *x) {
    const SpmvProblem *problem = trial->state;
    const Csr values = {.nnz = dense_count(x), .values = x->values};
    const Csr addend = {.nnz = dense_count(&problem->addend), .values = problem->addend.values};
    return magnitudes_headroom(&(Product){problem->operands.by_role[ROLE_A].matrix,
                                          &values,
                                          trial->request->op_a,
                                          OP_NONE,
                                          {trial->request->scalars, &addend}});
}

// Whole values stay as small as an exact result needs them to be.
static void vary_x(Trial *trial) {
    const SpmvProblem *problem = trial->state;
    const double room =
        trial->integers ? fmax(headroom(trial, &problem->x) / ENOUGH_HEADROOM, 1) : 0;
    vector_vary(&problem->x, (int64_t)fmin(room, LARGEST_VARYING_WHOLE));
    trial->made_vector = &problem->x;
}

static Error *check_exact(const Trial *trial, const Dense *x) {
    if (!trial->integers || headroom(trial, x) >= ENOUGH_HEADROOM)
        return NULL;
    SCOPED(sparse_form_free) SparseForm form = {0};
    TRY(sparse_form_of(trial, x, &form));
    return magnitudes_check_exact(&form.product, trial->settings->memory);
}

static Error *load(Trial *trial) {
    SpmvProblem *problem = trial->state;
    const Request *request = trial->request;
    TRY(request_load(trial->settings, request, operand_list, WHOLE_EXACT, &problem->operands));
    const Operand *by_role = problem->operands.by_role;
    const Operand a = by_role[ROLE_A], x = by_role[ROLE_B], addend = by_role[ROLE_ADDEND];
    const Op op = request->op_a;
    const ValueType type = trial->type = problem->operands.type;
    const int32_t length = op_columns(a.matrix, op);
    const int32_t rows = op_rows(a.matrix, op);
    const Dimension inner = operand_columns(a, op);
    const ResultForm form = problem->form =
        plan_result_form(operand_rows(a, op), x, inner, operands_field(&problem->operands));
    if (request->steps > 1 && form.rows.extent != inner.extent)
        return error_new(ERROR_INPUT,
                         "%s is not square, so its product cannot be repeated in steps",
                         operand_describe(a, op).text);
    TRY(x.file ? block_of_operand(x, a, op, inner, "column", &problem->x)
               : vector_filled(length, type, 1, &problem->x));
    if (addend.file)
        TRY(block_of_width(addend, a, op, form.rows, form.columns, &problem->addend));
    const double width = problem->x.column_count;
    problem->plan = (Plan){a.matrix, &problem->x, .out_rows = rows, .as_is = a.as_is};
    trial->flops = flops_per_multiply_add(type) * (double)a.matrix->nnz * width;
    trial->bytes = nominal_bytes(rows, a.matrix->nnz, type) +
                   ((double)length + rows) * width * (double)type_size(type);
    trial->sizes = sizes_of(a.file, a.matrix->nnz, (int64_t)rows * problem->x.column_count);
    trial->integers = problem->operands.integers;
    if (request_varies_vector(request))
        vary_x(trial);
    return check_exact(trial, &problem->x);
}

static void unload(Trial *trial) {
    SpmvProblem *problem = trial->state;
    operands_free(&problem->operands);
    dense_free(&problem->x);
    dense_free(&problem->addend);
    dense_free(&problem->iterate);
}

static Error *place(Trial *trial) {
    return plan_place(trial, trial->engine.backend->spmv);
}

static Error *judge_result(const Trial *trial, const Dense *x, const Dense *y, Verdict *verdict) {
    const ProductClaim rules = {
        .pattern = PATTERN_DENSE, .exact = trial->integers, .tolerance = trial->request->tolerance};
    SCOPED(sparse_form_free) SparseForm form = {0};
    SCOPED(csr_free) Csr claimed = {0};
    trace_call("the reference");
    TRY(sparse_form_of(trial, x, &form));
    TRY(block_terms(y, (Operand){0}, &claimed));
    return product_check_result(&form.product, rules, &claimed, verdict);
}

// A step's result is judged from the x that it really had, and must leave the next step exact.
static Error *watch_step(const Trial *trial, int step, Verdict *verdict) {
    const SpmvProblem *problem = trial->state;
    SCOPED(dense_free) Dense y = {0};
    TRY(dense_place(&problem->plan.out, &host_space, &y));
    if (verdict)
        TRY(judge_result(trial, step ? &problem->iterate : &problem->x, &y, verdict));
    if (step + 1 >= trial->request->steps)
        return NULL;
    memory_copy(problem->iterate.values, y.values, dense_bytes(&y));
    return check_exact(trial, &problem->iterate);
}

// Every operand stays on the back end from step to step. The verdict may be NULL.
static Error *compute(Trial *trial, Dense *y, Verdict *verdict) {
    SpmvProblem *problem = trial->state;
    Plan *plan = &problem->plan;
    const Space *space = trial->engine.space;
    const int steps = (int)larger(trial->request->steps, 1);
    SCOPED(dense_free) Dense addend = {0};
    if (steps > 1) {
        dense_free(&problem->iterate);
        TRY(dense_copy(&problem->x, &host_space, &problem->iterate));
        plan->in = &problem->iterate;
    }
    if (problem->addend.space)
        TRY(dense_place(&problem->addend, space, &addend));
    TRY(place(trial));
    TRY(plan_prepare(trial));
    for (int step = 0; step < steps; step++) {
        if (step)
            TRY(space->copy(plan->placed_in.values, plan->out.values, dense_bytes(&plan->out)));
        TRY(plan_run(trial));
        TRY(epilogue_apply_dense(trial->request->scalars, trial->engine.backend->stages,
                                 addend.space ? &addend : NULL, &plan->out));
        if (verdict || (trial->integers && step + 1 < steps))
            TRY(watch_step(trial, step, verdict));
        if (steps > 1)
            trial->settings->observer->progress("multiplying", step + 1, steps);
    }
    return plan_finish(trial, y);
}

static Error *check(Trial *trial, Verdict *verdict) {
    const ResultForm *form = &((const SpmvProblem *)trial->state)->form;
    SCOPED(dense_free) Dense y = {0};
    TRY(compute(trial, &y, verdict));
    verdict_relabel(verdict, form->rows.labels, form->columns.labels);
    return NULL;
}

static Error *judge(Trial *trial, Verdict *verdict) {
    const SpmvProblem *problem = trial->state;
    const ResultForm *form = &problem->form;
    SCOPED(dense_free) Dense y = {0};
    TRY(load(trial));
    TRY(block_of_result(&problem->operands, trial->request->op_a, form->rows, form->columns, &y));
    TRY(judge_result(trial, &problem->x, &y, verdict));
    trial_note_duplicates(trial, &problem->operands, verdict);
    verdict_relabel(verdict, form->rows.labels, form->columns.labels);
    return NULL;
}

// The back ends' last bits differ, and `auto` never changes the bytes, so it stays on the CPU.
static Error *deliver(Trial *trial, Writer *writer) {
    SpmvProblem *problem = trial->state;
    const ResultForm form = problem->form;
    SCOPED(dense_free) Dense y = {0};
    TRY(block_check_room(form.rows.extent, form.columns.extent, trial->type));
    TRY(engine_choose(trial->settings, (Cost){0}, &trial->engine));
    TRY(compute(trial, &y, NULL));
    operands_free_dense(&problem->operands); // to make room for y in the file's order
    trial->settings->observer->phase_ended("compute");
    return plan_write_result(writer, &y, form);
}

static const char *const *algorithms(const Backend *backend) {
    return backend->spmv ? backend->spmv->algorithms : NULL;
}

static bool suits(const Trial *trial) {
    return plan_suits(trial, trial->engine.backend->spmv);
}

const Operation spmv_operation = {
    .name = "spmv",
    .operands = operand_list,
    .coo_input = COO_IF_AS_IS,
    .takes_csc = true,
    .algorithms = algorithms,
    .suits = suits,
    .state_size = sizeof(SpmvProblem),
    .load = load,
    .unload = unload,
    .deliver = deliver,
    .place = place,
    .displace = plan_displace,
    .prepare = plan_prepare,
    .repeat = plan_run,
    .calls_per_timing = 20,
    .check = check,
    .judge = judge,
    .input_order = INPUT_CANONICAL,
};
