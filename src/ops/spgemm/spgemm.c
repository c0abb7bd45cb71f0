#include "ops/spgemm/spgemm.h"

#include "ops/spgemm/check.h"
#include "ops/spgemm/cost.h"
#include "ops/spgemm/magnitudes.h"

#include <inttypes.h>
#include <stdio.h>

static const OperandSpec operand_list[] = {
    {ROLE_A, AS_SPARSE, GIVEN_ALWAYS},           {ROLE_B, AS_SPARSE, GIVEN_ALWAYS},
    {ROLE_ADDEND, AS_SPARSE, GIVEN_BY_OPTION},   {ROLE_MASK, AS_PATTERN, GIVEN_BY_OPTION},
    {ROLE_EXCLUDE, AS_PATTERN, GIVEN_BY_OPTION}, {0}};

static Error *problem_load(const Settings *settings, const Request *request,
                           SpgemmProblem *problem) {
    TRY(request_load(settings, request, operand_list, WHOLE_EXACT, &problem->operands));
    const Operand *list = problem->operands.by_role;
    const Operand a = list[ROLE_A], b = list[ROLE_B];
    if (operand_columns(a, request->op_a).extent != operand_rows(b, request->op_b).extent)
        return error_advise(ADVICE_TRANSPOSE_OPERAND,
                            error_new(ERROR_INPUT,
                                      "cannot multiply %s by %s: the inner dimensions differ",
                                      operand_describe(a, request->op_a).text,
                                      operand_describe(b, request->op_b).text));
    problem->product = (Product){a.matrix, b.matrix, request->op_a, request->op_b};
    problem->outline = (Outline){"a product",
                                 operand_rows(a, request->op_a),
                                 operand_columns(b, request->op_b),
                                 op_rows(a.matrix, request->op_a),
                                 op_columns(b.matrix, request->op_b),
                                 problem->operands.type};
    return epilogue_make(request, &problem->operands, problem->outline, &problem->diagonals,
                         &problem->product.epilogue);
}

Destination spgemm_destination(const Trial *trial, int64_t nnz) {
    const SpgemmProblem *problem = trial->state;
    return outline_destination(problem->outline, operands_field(&problem->operands), nnz);
}

void spgemm_report_time(const Trial *trial, const Panels *panels) {
    trial->settings->observer->phase_took("multiply", panels->seconds);
}

Error *spgemm_report_count(const Trial *trial, int64_t nnz, Sink *sink) {
    const SpgemmProblem *problem = trial->state;
    trial->settings->observer->note("result: %" PRId64 "x%" PRId64 ", %" PRId64 " entries",
                                    problem->outline.rows.extent, problem->outline.columns.extent,
                                    nnz);
    char count[32];
    return trial->request->count_only
               ? sink_write(sink, count, (size_t)sprintf(count, "%" PRId64 "\n", nnz))
               : NULL;
}

// Past 2^31 products, cuSPARSE is reported to have lost entries with no error.
static Error *confirm_count(const Product *product, const Panels *panels) {
    SCOPED(multiplication_end) Multiplication on_cpu = {0};
    TRY(multiplication_begin(
        cpu_engine, &(Product){product->a, product->b, product->op_a, product->op_b},
        (SpgemmOptions){ANY_ALGORITHM, panels->slabs.budget.spare_bytes}, &on_cpu));
    if (on_cpu.nnz == panels->slabs.nnz)
        return NULL;
    return error_advise(ADVICE_OWN_KERNELS,
                        error_new(ERROR_MACHINE,
                                  "cusparseSpGEMM reported success, but gave %" PRId64
                                  " of %" PRId64 " entries",
                                  panels->slabs.nnz, on_cpu.nnz));
}

Error *spgemm_begin(Trial *trial, const Product *product, int sharers, Panels *panels) {
    const Settings *settings = trial->settings;
    const double multiplications = trial->flops / flops_per_multiply_add(trial->type) / sharers;
    Cost cost;
    TRY(product_cost(product, multiplications, trial->request->count_only, &cost));
    TRY(engine_choose(settings, cost, &trial->engine));
    TRY(panels_open(trial->engine, product, trial->algorithm, settings->memory, panels));
    trial->engine = panels->slabs.engine;
    panels->is_timed = settings->observer->is_verbose();
    settings->observer->phase_ended(panels->slabs.multiplication.sieved ? "survey" : "count");
    if (panels->slabs.budget.in_slabs)
        settings->observer->note("A does not fit on the device beside B, and goes in slabs");
    if (!backend_supports(trial->engine.backend, FEATURE_MANY_PRODUCTS) &&
        multiplications > INT32_MAX)
        return confirm_count(product, panels);
    return NULL;
}

static Error *count(Trial *trial, Panels *panels, Sink *sink) {
    int64_t nnz = panels_known_count(panels);
    if (nnz == COUNT_UNKNOWN) {
        nnz = 0;
        TRY(panels_stream(panels, panels->slabs.row_count,
                          (PanelConsumer){.progress = trial->settings->observer->progress}, &nnz));
    }
    spgemm_report_time(trial, panels);
    return spgemm_report_count(trial, nnz, sink);
}

static Error *write_panels(Trial *trial, Panels *panels, Writer *writer) {
    TRY(panels_look_ahead(panels));
    const Destination to = spgemm_destination(trial, panels_known_count(panels));
    int64_t nnz = 0;
    if (to.header.stored != COUNT_UNKNOWN)
        TRY(spgemm_report_count(trial, to.header.stored, NULL));
    TRY(writer_begin(writer, &to.header, to.numbering));
    SCOPED(sink_return_core) const int threads = sink_borrow_core();
    TRY(panels_stream(
        panels, panels->slabs.row_count,
        (PanelConsumer){writer_add_rows, writer, 0, trial->settings->observer->progress}, &nnz));
    spgemm_report_time(trial, panels);
    return to.header.stored == COUNT_UNKNOWN ? spgemm_report_count(trial, nnz, NULL) : NULL;
}

static Error *deliver(Trial *trial, Writer *writer) {
    SCOPED(panels_close) Panels panels = {0};
    TRY(spgemm_begin(trial, &((const SpgemmProblem *)trial->state)->product, 1, &panels));
    return trial->request->count_only ? count(trial, &panels, writer->to.sink)
                                      : write_panels(trial, &panels, writer);
}

static const char *const *algorithms(const Backend *backend) {
    return backend->spgemm ? backend->spgemm->algorithms : NULL;
}

static Error *load(Trial *trial) {
    SpgemmProblem *problem = trial->state;
    int64_t multiplications = 0;
    TRY(problem_load(trial->settings, trial->request, problem));
    TRY(product_count_intermediates(&problem->product, &multiplications));
    trial->type = problem->operands.type;
    trial->flops = flops_per_multiply_add(trial->type) * (double)multiplications;
    const Product *product = &problem->product;
    trial->sizes = sizes_of(problem->operands.by_role[ROLE_A].file, product->a->nnz, COUNT_UNKNOWN);
    trial->bytes =
        nominal_bytes(product->a->row_count, product->a->nnz + product->b->nnz, trial->type);
    if (problem->operands.integers &&
        (!trial->request->count_only || product->epilogue.rules.drop_zeros ||
         product->epilogue.rules.has_min))
        TRY(magnitudes_check_exact(&problem->product, trial->settings->memory));
    return NULL;
}

static void unload(Trial *trial) {
    SpgemmProblem *problem = trial->state;
    operands_free(&problem->operands);
    dense_free(&problem->diagonals);
}

static Error *place(Trial *trial) {
    SpgemmProblem *problem = trial->state;
    const Product *product = &problem->product;
    TRY(budget_make(trial->engine, product, trial->settings->memory, &problem->budget));
    return product_place(product, trial->engine.space, !problem->budget.in_slabs, &problem->placed);
}

static void displace(Trial *trial) {
    placed_product_free(&((SpgemmProblem *)trial->state)->placed);
}

// The command's own path, up to where the panels would leave the back end.
static Error *repeat(Trial *trial) {
    const SpgemmProblem *problem = trial->state;
    const Product *product = &problem->product;
    SCOPED(panels_close) Panels panels = {0};
    TRY(panels_open_within(trial->engine, product, &problem->placed.product, problem->budget,
                           trial->algorithm, &panels));
    const int32_t rows = panels.slabs.row_count;
    int64_t nnz = 0;
    // A vendor's product is whole by now. Making panels of it is our work, and not to its account.
    if (backend_supports(trial->engine.backend, FEATURE_VENDOR) &&
        !epilogue_has_work(&product->epilogue))
        nnz = panels.slabs.nnz;
    else
        TRY(panels_stream(&panels, rows, (PanelConsumer){0}, &nnz));
    trial->sizes.result_nnz = nnz;
    trial->bytes = nominal_bytes(rows, product->a->nnz, trial->type) +
                   nominal_bytes(op_rows(product->b, product->op_b), product->b->nnz, trial->type) +
                   nominal_bytes(rows, nnz, trial->type);
    return NULL;
}

static Product terms_of(const SpgemmProblem *problem) {
    const Operand *list = problem->operands.by_role;
    Product terms = problem->product;
    terms.a = list[ROLE_A].terms;
    terms.b = list[ROLE_B].terms;
    terms.epilogue.addend = list[ROLE_ADDEND].terms;
    return terms;
}

static Error *check(Trial *trial, Verdict *verdict) {
    const SpgemmProblem *problem = trial->state;
    SCOPED(factors_free) Factors as_is = {0};
    Product handed = problem->product;
    TRY(product_hand_as_is(trial, &problem->operands, &as_is, &handed));
    const Product terms = terms_of(problem);
    TRY(product_check_backend(
        trial, (CheckedProduct){&problem->product, &terms, &handed, problem->operands.integers},
        verdict));
    verdict_relabel(verdict, problem->outline.rows.labels, problem->outline.columns.labels);
    return NULL;
}

static Error *judge(Trial *trial, Verdict *verdict) {
    const SpgemmProblem *problem = trial->state;
    TRY(load(trial));
    const Product terms = terms_of(problem);
    return product_judge_file(trial, &problem->operands, problem->outline, &terms, verdict);
}

const Operation spgemm_operation = {
    .name = "spgemm",
    .operands = operand_list,
    .algorithms = algorithms,
    .foresee = product_cost_foreseen,
    .state_size = sizeof(SpgemmProblem),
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
