#include "ops/spgemm/check.h"

#include "base/trace.h"
#include "verify/identical.h"

typedef struct {
    Factors factors; // after op()
    ProductChecker *checker;
} Reference;

static Error *reference_open(const Product *product, ProductClaim claim, Reference *reference) {
    TRY(engine_apply_op(cpu_engine, product->a, product->op_a, &reference->factors.a));
    TRY(engine_apply_op(cpu_engine, product->b, product->op_b, &reference->factors.b));
    claim.a = &reference->factors.a;
    claim.b = &reference->factors.b;
    claim.addend = product->epilogue.addend;
    claim.selection = epilogue_selection(&product->epilogue);
    claim.alpha = product->epilogue.scalars.alpha;
    claim.beta = product->epilogue.scalars.beta;
    return product_checker_open(&claim, &reference->checker);
}

static void reference_close(Reference *reference) {
    product_checker_close(&reference->checker);
    factors_free(&reference->factors);
}

typedef struct {
    Reference reference;
    Panels on_cpu; // for a back end that promises its bits
    bool compares_bits;
    Verdict *verdict;
} PanelCheck;

static void panel_check_free(PanelCheck *check) {
    panels_close(&check->on_cpu);
    reference_close(&check->reference);
}

static Error *check_panel(void *context, const Csr *panel, int32_t first_row) {
    PanelCheck *check = context;
    trace_call("the reference");
    product_check_rows(check->reference.checker, first_row, panel, check->verdict);
    if (!check->compares_bits || check->verdict->faults)
        return NULL;
    TRY(panels_rows(&check->on_cpu, first_row, first_row + panel->row_count));
    check_identical(panel, &check->on_cpu.panel, first_row, FINDING_OTHER_BITS, check->verdict);
    return NULL;
}

ProductClaim product_rules_for(const Trial *trial) {
    if (!backend_supports(trial->engine.backend, FEATURE_EXTERNAL))
        return (ProductClaim){.pattern = PATTERN_EXACT};
    return (ProductClaim){.pattern = PATTERN_ANY, .tolerance = trial->request->tolerance};
}

Error *product_check_backend(const Trial *trial, CheckedProduct checked, Verdict *verdict) {
    const int64_t memory = trial->settings->memory;
    ProductClaim rules = product_rules_for(trial);
    rules.exact = checked.exact;
    SCOPED(panel_check_free)
    PanelCheck check = {.compares_bits = backend_supports(trial->engine.backend, FEATURE_CPU_BITS),
                        .verdict = verdict};
    SCOPED(panels_close) Panels panels = {0};
    TRY(reference_open(checked.terms, rules, &check.reference));
    TRY(panels_open(trial->engine, checked.handed, trial->algorithm, memory, &panels));
    if (check.compares_bits)
        TRY(panels_open(cpu_engine, checked.canonical, ANY_ALGORITHM, memory, &check.on_cpu));
    return panels_stream(
        &panels, panels.slabs.row_count,
        (PanelConsumer){check_panel, &check, 0, trial->settings->observer->progress},
        &(int64_t){0});
}

Error *product_check_result(const Product *product, ProductClaim rules, const Csr *result,
                            Verdict *verdict) {
    SCOPED(reference_close) Reference reference = {0};
    TRY(reference_open(product, rules, &reference));
    product_check_rows(reference.checker, 0, result, verdict);
    return NULL;
}

Error *product_judge_file(const Trial *trial, const Operands *operands, Outline outline,
                          const Product *terms, Verdict *verdict) {
    const Operand result = operands->by_role[ROLE_RESULT];
    TRY(outline_check_result(outline, result));
    const ProductClaim rules = {.pattern = PATTERN_ANY,
                                .exact = operands->integers,
                                .tolerance = trial->request->tolerance};
    TRY(product_check_result(terms, rules, result.matrix, verdict));
    trial_note_duplicates(trial, operands, verdict);
    verdict->unsorted = operands->unsorted_in_result;
    verdict_relabel(verdict, outline.rows.labels, outline.columns.labels);
    return NULL;
}

Error *product_hand_as_is(const Trial *trial, const Operands *operands, Factors *as_is,
                          Product *product) {
    if (!trial_hands_as_is(trial))
        return NULL;
    product->a = &as_is->a;
    product->b = &as_is->b;
    TRY(operand_group_as_is(operands->by_role[ROLE_A], &as_is->a));
    return operand_group_as_is(operands->by_role[ROLE_B], &as_is->b);
}
