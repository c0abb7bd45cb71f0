// C = alpha op(A) + beta op(B), which is an epilogue with no product before it.
#include "backend/download.h"
#include "base/trace.h"
#include "matrix/convert.h"
#include "ops/spgemm/check.h"
#include "ops/spgemm/magnitudes.h"
#include "verify/identical.h"

static const OperandSpec operand_list[] = {{ROLE_A, AS_SPARSE, GIVEN_ALWAYS},
                                           {ROLE_B, AS_SPARSE, GIVEN_ALWAYS},
                                           {ROLE_MASK, AS_PATTERN, GIVEN_BY_OPTION},
                                           {ROLE_EXCLUDE, AS_PATTERN, GIVEN_BY_OPTION},
                                           {0}};

typedef struct {
    Operands operands;
    Outline outline;
    Dense diagonals;
    Product sum; // whose factors are its two terms
    PlacedProduct placed;
} SumProblem;

// The same sums as alpha op(A) I + beta D, which is how they are bounded and checked.
typedef struct {
    Product product;
    Csr identity, addend;
} ProductForm;

static Error *product_form_of(const SumProblem *problem, ProductForm *form) {
    const Operand *by_role = problem->operands.by_role;
    form->product = (Product){by_role[ROLE_A].terms, &form->identity, problem->sum.op_a, OP_NONE,
                              problem->sum.epilogue};
    form->product.epilogue.addend = &form->addend;
    TRY(csr_identity(problem->outline.column_count, problem->outline.type, &form->identity));
    return engine_apply_op(cpu_engine, by_role[ROLE_B].terms, problem->sum.op_b, &form->addend);
}

static void product_form_free(ProductForm *form) {
    csr_free(&form->identity);
    csr_free(&form->addend);
}

static Error *check_exact(const Trial *trial) {
    const SumProblem *problem = trial->state;
    const Scalars scalars = trial->request->scalars;
    if (fabs(scalars.alpha.re) * magnitudes_largest(problem->sum.a) +
            fabs(scalars.beta.re) * magnitudes_largest(problem->sum.b) <
        EXACT_BELOW)
        return NULL;
    SCOPED(product_form_free) ProductForm form = {0};
    TRY(product_form_of(problem, &form));
    return magnitudes_check_exact(&form.product, trial->settings->memory);
}

static Error *load(Trial *trial) {
    SumProblem *problem = trial->state;
    const Request *request = trial->request;
    TRY(request_load(trial->settings, request, operand_list, WHOLE_EXACT, &problem->operands));
    const Operand a = problem->operands.by_role[ROLE_A], b = problem->operands.by_role[ROLE_B];
    const Op op_a = request->op_a, op_b = request->op_b;
    const Outline outline = problem->outline = (Outline){"a sum",
                                                         operand_rows(a, op_a),
                                                         operand_columns(a, op_a),
                                                         op_rows(a.matrix, op_a),
                                                         op_columns(a.matrix, op_a),
                                                         problem->operands.type};
    if (operand_rows(b, op_b).extent != outline.rows.extent ||
        operand_columns(b, op_b).extent != outline.columns.extent)
        return error_advise(ADVICE_TRANSPOSE_OPERAND,
                            error_new(ERROR_INPUT, "cannot add %s and %s: the shapes differ",
                                      operand_describe(a, op_a).text,
                                      operand_describe(b, op_b).text));
    problem->sum = (Product){a.matrix, b.matrix, op_a, op_b};
    TRY(epilogue_make(request, &problem->operands, outline, &problem->diagonals,
                      &problem->sum.epilogue));
    trial->type = outline.type;
    trial->sizes = sizes_of(a.file, a.matrix->nnz, COUNT_UNKNOWN);
    trial->integers = problem->operands.integers;
    trial->flops = flops_per_multiply_add(trial->type) * (double)b.matrix->nnz;
    trial->bytes =
        nominal_bytes(2LL * outline.row_count, a.matrix->nnz + b.matrix->nnz, trial->type);
    return trial->integers ? check_exact(trial) : NULL;
}

static void unload(Trial *trial) {
    SumProblem *problem = trial->state;
    operands_free(&problem->operands);
    dense_free(&problem->diagonals);
}

static const char *const *algorithms(const Backend *backend) {
    return backend->sum ? backend->sum->algorithms : NULL;
}

static Error *place(Trial *trial) {
    SumProblem *problem = trial->state;
    SCOPED(factors_free) Factors as_is = {0};
    Product handed = problem->sum;
    TRY(product_hand_as_is(trial, &problem->operands, &as_is, &handed));
    return product_place(&handed, trial->engine.space, true, &problem->placed);
}

static void displace(Trial *trial) {
    placed_product_free(&((SumProblem *)trial->state)->placed);
}

static Error *add_by_stages(Engine engine, const Factors *terms, Epilogue epilogue, Csr *sum) {
    SCOPED(dense_free) Dense scaled = {0};
    TRY(csr_place(&terms->a, engine.space, sum));
    if (terms->a.borrowed && sum->nnz && epilogue_scales(epilogue.scalars)) {
        scaled.space = engine.space; // scaling works in place, and must leave A as it is
        TRY(engine.space->allocate(&scaled.values, sum->nnz, type_size(sum->type)));
        TRY(engine.space->copy(scaled.values, sum->values,
                               (size_t)sum->nnz * type_size(sum->type)));
        sum->values = scaled.values;
    }
    epilogue.addend = &terms->b;
    return epilogue_apply(&epilogue, engine.backend->stages, 0, sum);
}

static Error *add_by_library(const Trial *trial, const Factors *terms, Epilogue epilogue,
                             Csr *sum) {
    const Backend *backend = trial->engine.backend;
    const Value alpha = value_of(trial->type, epilogue.scalars.alpha);
    const Value beta = value_of(trial->type, epilogue.scalars.beta);
    TRY(backend->sum->add(&terms->a, &terms->b, &alpha, &beta, trial->algorithm, sum));
    if (!epilogue_selects(&epilogue))
        return NULL;
    epilogue.scalars.alpha = (ComplexDouble){1, 0};
    TRY(backend->sum->make_panel(sum));
    return epilogue_apply(&epilogue, backend->stages, 0, sum);
}

// The operands and the result are in the engine's space.
static Error *compute(const Trial *trial, Engine engine, const Product *placed, Csr *sum) {
    SCOPED(factors_free) Factors terms = {0};
    TRY(engine_apply_op(engine, placed->a, placed->op_a, &terms.a));
    TRY(engine_apply_op(engine, placed->b, placed->op_b, &terms.b));
    trace_call("add");
    return engine.backend->sum ? add_by_library(trial, &terms, placed->epilogue, sum)
                               : add_by_stages(engine, &terms, placed->epilogue, sum);
}

static Error *repeat(Trial *trial) {
    const SumProblem *problem = trial->state;
    SCOPED(csr_free) Csr sum = {0};
    TRY(compute(trial, trial->engine, &problem->placed.product, &sum));
    trial->sizes.result_nnz = sum.nnz;
    trial->bytes = nominal_bytes(3LL * sum.row_count,
                                 problem->sum.a->nnz + problem->sum.b->nnz + sum.nnz, trial->type);
    return NULL;
}

// Copying the operands takes longer than adding them, so `auto` stays on the CPU.
static Error *deliver(Trial *trial, Writer *writer) {
    const SumProblem *problem = trial->state;
    SCOPED(csr_free) Csr sum = {0};
    TRY(engine_choose(trial->settings, (Cost){0}, &trial->engine));
    TRY(place(trial));
    TRY(compute(trial, trial->engine, &problem->placed.product, &sum));
    if (sum.space != space_native(sum.space))
        TRY(trial->engine.backend->sum->make_panel(&sum));
    trial->settings->observer->phase_ended("add");
    const Destination to =
        outline_destination(problem->outline, operands_field(&problem->operands), sum.nnz);
    TRY(writer_begin(writer, &to.header, to.numbering));
    SCOPED(download_free) Download download = {writer_add_rows, writer};
    TRY(download_add(&download, &sum, 0));
    return download_flush(&download);
}

static Error *judge_sum(const Trial *trial, ProductClaim rules, const Csr *sum, Verdict *verdict) {
    SCOPED(product_form_free) ProductForm form = {0};
    trace_call("the reference");
    rules.exact = trial->integers;
    TRY(product_form_of(trial->state, &form));
    return product_check_result(&form.product, rules, sum, verdict);
}

static Error *check(Trial *trial, Verdict *verdict) {
    const SumProblem *problem = trial->state;
    SCOPED(csr_free) Csr sum = {0};
    SCOPED(csr_free) Csr on_cpu = {0};
    TRY(place(trial));
    TRY(compute(trial, trial->engine, &problem->placed.product, &sum));
    TRY(csr_move(&sum, &host_space));
    if (!offsets_are_sound(sum.offsets, sum.row_count, sum.nnz))
        return error_new(ERROR_DIFFERENCE, "the rows of the result are not in order");
    TRY(judge_sum(trial, product_rules_for(trial), &sum, verdict));
    if (backend_supports(trial->engine.backend, FEATURE_CPU_BITS) && !verdict->faults) {
        TRY(compute(trial, cpu_engine, &problem->sum, &on_cpu));
        check_identical(&sum, &on_cpu, 0, FINDING_OTHER_BITS, verdict);
    }
    verdict_relabel(verdict, problem->outline.rows.labels, problem->outline.columns.labels);
    return NULL;
}

static Error *judge(Trial *trial, Verdict *verdict) {
    const SumProblem *problem = trial->state;
    SCOPED(product_form_free) ProductForm form = {0};
    TRY(load(trial));
    TRY(product_form_of(problem, &form));
    return product_judge_file(trial, &problem->operands, problem->outline, &form.product, verdict);
}

const Operation add_operation = {
    .name = "add",
    .operands = operand_list,
    .algorithms = algorithms,
    .state_size = sizeof(SumProblem),
    .load = load,
    .unload = unload,
    .deliver = deliver,
    .place = place,
    .displace = displace,
    .repeat = repeat,
    .calls_per_timing = 1,
    .check = check,
    .judge = judge,
    .input_order = INPUT_CANONICAL,
};
