#include "ops/plan.h"

#include "backend/cpu/cpu.h"
#include "base/trace.h"
#include "load/block.h"
#include "matrix/convert.h"

static Error *allocate_column(const Dense *block, Dense *column) {
    *column = (Dense){block->row_count, 1, block->type};
    return block->space ? dense_allocate(column, block->space) : NULL;
}

static Error *place_columns(Plan *plan) {
    ColumnByColumn *columns = &plan->columns;
    TRY(allocate_column(&plan->placed_in, &columns->in));
    TRY(allocate_column(&plan->placed_guess, &columns->guess));
    TRY(allocate_column(&plan->out, &columns->out));
    columns->sweeps =
        (Sweeps){plan->guess ? &columns->guess : NULL, plan->sweeps.rule, plan->sweeps.most};
    return ALLOCATE(columns->sweeps.records, plan->sweeps.most + 1LL);
}

static Storage storage_of(const Trial *trial) {
    return backend_supports(trial->engine.backend, FEATURE_VENDOR) ? trial->settings->storage
                                                                   : STORAGE_CSR;
}

static Error *store_entries(const Trial *trial, Coo entries) {
    Plan *plan = trial->state;
    if (storage_of(trial) == STORAGE_COO)
        return coo_copy(&entries, trial->engine.space, &plan->coo);
    if (storage_of(trial) == STORAGE_CSC)
        coo_swap_axes(&entries);
    TRY(cpu_group_by_row(&entries, NULL, &plan->placed));
    return csr_move(&plan->placed, trial->engine.space);
}

// Whether op() is left to plan_prepare. Otherwise it is applied on the host, or by the vendor.
static bool applies_op(const Trial *trial) {
    return storage_of(trial) == STORAGE_CSR && !trial_hands_as_is(trial);
}

static Error *place_matrix(const Trial *trial) {
    Plan *plan = trial->state;
    const bool as_is = trial_hands_as_is(trial);
    if (applies_op(trial))
        return csr_place(plan->matrix, trial->engine.space, &plan->placed);
    if (as_is && plan->as_is)
        return store_entries(trial, *plan->as_is);
    SCOPED(csr_free) Csr applied = {0};
    SCOPED_MEMORY int32_t *rows = NULL;
    Coo view;
    TRY(engine_apply_op(cpu_engine, plan->matrix, as_is ? OP_NONE : trial->request->op_a,
                        &applied));
    TRY(coo_view_of_csr(&applied, &rows, &view));
    return store_entries(trial, view);
}

Error *plan_place(Trial *trial, const PlanFunctions *functions) {
    Plan *plan = trial->state;
    const Space *space = trial->engine.space;
    plan->functions = functions;
    TRY(place_matrix(trial));
    TRY(dense_place(plan->in, space, &plan->placed_in));
    if (plan->guess)
        TRY(dense_place(plan->guess, space, &plan->placed_guess));
    plan->sweeps.guess = plan->guess ? &plan->placed_guess : NULL;
    plan->out = (Dense){plan->out_rows, plan->in->column_count, plan->in->type};
    return dense_allocate(&plan->out, space);
}

bool plan_suits(const Trial *trial, const PlanFunctions *functions) {
    const Plan *plan = trial->state;
    return !functions || !functions->suits ||
           functions->suits(trial->algorithm, plan->in->column_count != 1, storage_of(trial));
}

static void drop_analysis(Plan *plan) {
    if (plan->handle)
        plan->functions->end(plan->handle);
    plan->handle = NULL;
    csr_free(&plan->applied);
}

void plan_displace(Trial *trial) {
    Plan *plan = trial->state;
    drop_analysis(plan);
    csr_free(&plan->placed);
    coo_free(&plan->coo);
    dense_free(&plan->placed_in);
    dense_free(&plan->placed_guess);
    dense_free(&plan->out);
    dense_free(&plan->columns.in);
    dense_free(&plan->columns.guess);
    dense_free(&plan->columns.out);
    memory_release(&plan->columns.sweeps.records);
}

// op() is a true transpose, since scattering into the result would not be repeatable.
Error *plan_prepare(Trial *trial) {
    Plan *plan = trial->state;
    const Op op = trial->request->op_a, handed = trial_hands_as_is(trial) ? op : OP_NONE;
    drop_analysis(plan);
    if (!plan->coo.space)
        TRY(engine_apply_op(trial->engine, &plan->placed, applies_op(trial) ? op : OP_NONE,
                            &plan->applied));
    char call[TRACE_NAME_BYTES];
    snprintf(call, sizeof call, "%s's set-up", trial->operation->name);
    trace_call(call);
    const bool by_columns = plan->by_columns =
        plan->in->column_count != 1 &&
        !(plan->functions->takes_blocks && plan->functions->takes_blocks(trial->algorithm));
    if (by_columns && !plan->columns.in.space)
        TRY(place_columns(plan));
    const PlanOperands operands = {
        .a = &plan->applied,
        .a_coo = plan->coo.space ? &plan->coo : NULL,
        .in = by_columns ? &plan->columns.in : &plan->placed_in,
        .out = by_columns ? &plan->columns.out : &plan->out,
        .upper = plan->upper != (handed != OP_NONE),
        .sweeps = by_columns ? &plan->columns.sweeps : &plan->sweeps,
        .by_column = storage_of(trial) == STORAGE_CSC,
        .op = handed,
        .is_repeated = trial->is_repeated,
    };
    return plan->functions->prepare(operands, trial->algorithm, &plan->handle);
}

// Each column sweeps until it passes, and the block's record of a sweep is their worst.
static void merge_sweeps(const Sweeps *column, Sweeps *block) {
    for (int i = 0; i < column->count; i++) {
        SweepRecord record = column->records[i];
        if (sweep_passes(column->rule, record)) // or two that pass could merge into one that fails
            record.flags = 0;
        block->records[i] = i < block->count ? sweep_merge(block->records[i], record) : record;
    }
    block->count = (int)larger(block->count, column->count);
}

static Error *run_by_columns(const Trial *trial, Plan *plan) {
    const Stages *stages = trial->engine.backend->stages;
    const ColumnByColumn *columns = &plan->columns;
    plan->sweeps.count = 0;
    for (int32_t column = 0; column < plan->out.column_count; column++) {
        trace_call(trial->operation->name);
        TRY(stages->copy_column(&columns->in, 0, &plan->placed_in, column));
        if (plan->guess)
            TRY(stages->copy_column(&columns->guess, 0, &plan->placed_guess, column));
        TRY(plan->functions->run(plan->handle));
        TRY(stages->copy_column(&plan->out, column, &columns->out, 0));
        merge_sweeps(&columns->sweeps, &plan->sweeps);
    }
    return NULL;
}

Error *plan_run(Trial *trial) {
    Plan *plan = trial->state;
    trace_call(trial->operation->name);
    return plan->by_columns ? run_by_columns(trial, plan) : plan->functions->run(plan->handle);
}

Error *plan_finish(Trial *trial, Dense *result) {
    Plan *plan = trial->state;
    *result = plan->out;
    plan->out = (Dense){0};
    TRY(dense_move(result, &host_space));
    plan_displace(trial);
    return NULL;
}

Error *plan_compute(Trial *trial, Dense *result) {
    TRY(trial->operation->place(trial));
    TRY(plan_prepare(trial));
    TRY(trial->operation->repeat(trial));
    return plan_finish(trial, result);
}

ResultForm plan_result_form(Dimension rows, Operand in, Dimension in_rows, Field field) {
    const Dimension columns = block_columns(in, in_rows);
    return (ResultForm){rows, columns, field,
                        columns.extent == 1 && !(in.file && in.file->header.is_block)};
}

Error *plan_write_result(Writer *writer, const Dense *result, ResultForm form) {
    const ValueType type = result->type;
    MatrixHeader header = header_of_block(form.rows.extent, form.columns.extent, type);
    header.is_vector = form.is_vector;
    header.field = form.field;
    if (!form.rows.labels && !form.columns.labels)
        return writer_write_array(writer, &header, result->values, type);
    SCOPED_MEMORY void *spread = NULL;
    TRY(memory_allocate(&spread, header.stored, type_size(type)));
    for (int64_t i = 0; i < header.stored; i++)
        value_set(spread, type, i, form.filler);
    for (int64_t i = 0; i < dense_count(result); i++)
        value_copy(spread,
                   label_of(form.rows.labels, i / result->column_count) * header.column_count +
                       label_of(form.columns.labels, i % result->column_count),
                   result->values, i, type_size(type));
    return writer_write_array(writer, &header, spread, type);
}
