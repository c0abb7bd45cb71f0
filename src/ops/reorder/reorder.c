#include "ops/reorder/reorder.h"

#include "base/trace.h"
#include "matrix/convert.h"
#include "verify/compare.h"
#include "verify/identical.h"
#include "verify/sorted.h"

static const double CORE_SECONDS_PER_ENTRY = 2e-8;

const OperandSpec reordering_operands[] = {{ROLE_A, AS_SPARSE, GIVEN_ALWAYS}, {0}};

Error *reordering_load(Trial *trial) {
    const Settings *settings = trial->settings;
    MatrixFile *stored = &((Reordering *)trial->state)->stored;
    TRY(file_read(settings, trial->request->files[ROLE_A], trial->request->dialect, stored));
    settings->observer->phase_ended("read");
    if (settings->type != TYPE_UNCHOSEN)
        TRY(file_retype(stored, settings->type));
    trial->type = stored->coo.type;
    trial->sizes = sizes_of(stored, stored->coo.nnz, stored->coo.nnz);
    trial->bytes = nominal_bytes(0, stored->coo.nnz, trial->type);
    if (stored->header.is_array)
        return NULL;
    TRY(file_renumber(stored, 1, RENUMBER_VAST));
    return file_fold(settings, stored);
}

void reordering_unload(Trial *trial) {
    Reordering *problem = trial->state;
    file_free(&problem->stored);
    csr_free(&problem->expected);
}

// A mirror's position is that of its original.
static Error *trace_mirrors(MatrixFile *stored) {
    const Coo *entries = &stored->coo;
    if (!stored->origins)
        TRY(positions_allocate(&stored->origins, entries->nnz));
    TRY(RESIZE(stored->origins, 2 * entries->nnz));
    for (int64_t i = 0, mirror = entries->nnz; i < entries->nnz; i++)
        if (entries->rows[i] != entries->columns[i])
            stored->origins[mirror++] = stored->origins[i];
    return NULL;
}

Error *reordering_suit_format(Trial *trial, const Format *format) {
    MatrixFile *stored = &((Reordering *)trial->state)->stored;
    if (format->is_text || stored->header.symmetry == GENERAL)
        return NULL;
    if (stored->header.is_array && trial->request->permutation)
        return error_new(
            ERROR_USAGE,
            "%s: a symmetric array has a permutation only if the output is Matrix Market",
            stored->name);
    TRY(file_enumerate(stored));
    stored->header.is_array = false;
    if (trial->request->permutation)
        TRY(trace_mirrors(stored));
    return file_expand(stored);
}

Error *reordering_choose_engine(Trial *trial) {
    const Coo *entries = &((Reordering *)trial->state)->stored.coo;
    const double count = entries->columns ? (double)entries->nnz : 0;
    const double entry_bytes = (double)(2 * sizeof(int32_t) + type_size(entries->type));
    return engine_choose(trial->settings,
                         (Cost){count * CORE_SECONDS_PER_ENTRY, 2 * count * entry_bytes},
                         &trial->engine);
}

Error *reordering_write(const Trial *trial, Writer *writer, const MatrixFile *stored,
                        const Csr *matrix, bool by_column) {
    MatrixHeader header = stored->header;
    header.field = field_of_type(matrix->type);
    header.stored = matrix->nnz;
    writer->to.progress = trial->settings->observer->progress;
    TRY(writer_begin(
        writer, &header,
        (Numbering){stored->labels[by_column], stored->labels[!by_column], by_column}));
    return writer_add_rows(writer, matrix, 0);
}

// The entries as the back end is to take them: a sort by column is a sort with the axes swapped.
static Coo oriented(const Trial *trial) {
    Coo entries = ((const Reordering *)trial->state)->stored.coo;
    entries.borrowed = true;
    if (trial->request->by_column)
        coo_swap_axes(&entries);
    return entries;
}

static Error *find_expected(Trial *trial) {
    Reordering *problem = trial->state;
    MatrixFile *stored = &problem->stored;
    TRY(file_enumerate(stored));
    TRY(file_renumber(stored, 1, RENUMBER_VAST));
    if (problem->transposes) // or there would be nothing to move
        TRY(file_expand(stored));
    Coo entries = oriented(trial);
    if (problem->transposes)
        coo_swap_axes(&entries);
    trial->sizes = sizes_of(stored, entries.nnz, entries.nnz);
    TRY(reference_sort(&entries, &problem->expected));
    for (int64_t i = 0; trial->request->conjugate && i < entries.nnz; i++)
        value_conjugate(value_at(problem->expected.values, entries.type, i), entries.type);
    return NULL;
}

Error *reordering_place(Trial *trial) {
    Reordering *problem = trial->state;
    const Space *space = trial->engine.space;
    if (!problem->expected.space)
        TRY(find_expected(trial));
    const Coo entries = oriented(trial);
    const bool grouped = coo_order(&entries) != ORDER_NONE &&
                         trial->settings->storage != STORAGE_COO &&
                         trial->engine.backend->sort_rows;
    if (!grouped && !problem->transposes) {
        trial->bytes =
            2 * (nominal_bytes(0, entries.nnz, entries.type) + 4.0 * (double)entries.nnz);
        return coo_place(&entries, space, &problem->placed_coo);
    }
    trial->bytes = nominal_bytes(entries.row_count, entries.nnz, entries.type) +
                   nominal_bytes(problem->expected.row_count, entries.nnz, entries.type);
    SCOPED(coo_free) Coo copy = {0};
    TRY(coo_copy(&entries, &host_space, &copy));
    TRY(problem->transposes ? engine_sort(cpu_engine, &copy, &problem->placed_csr)
                            : csr_from_grouped(&copy, &problem->placed_csr));
    return csr_move(&problem->placed_csr, space);
}

void reordering_displace(Trial *trial) {
    Reordering *problem = trial->state;
    csr_free(&problem->placed_csr);
    coo_free(&problem->placed_coo);
}

// Sets one of the two results.
static Error *reorder(const Trial *trial, Csr *csr, Coo *coo) {
    const Reordering *problem = trial->state;
    const Backend *backend = trial->engine.backend;
    trace_call(trial->operation->name);
    if (problem->transposes)
        return backend->transpose(&problem->placed_csr, trial->request->conjugate, csr);
    return problem->placed_csr.space ? backend->sort_rows(&problem->placed_csr, csr)
                                     : backend->sort_entries(&problem->placed_coo, coo);
}

Error *reordering_repeat(Trial *trial) {
    SCOPED(csr_free) Csr csr = {0};
    SCOPED(coo_free) Coo coo = {0};
    return reorder(trial, &csr, &coo);
}

static bool rows_are_sound(const Coo *entries) {
    return coo_order(entries) != ORDER_NONE &&
           (!entries->nnz ||
            (entries->rows[0] >= 0 && entries->rows[entries->nnz - 1] < entries->row_count));
}

Error *reordering_check(Trial *trial, Verdict *verdict) {
    const Reordering *problem = trial->state;
    SCOPED(csr_free) Csr csr = {0};
    SCOPED(coo_free) Coo coo = {0};
    TRY(reordering_place(trial));
    TRY(reorder(trial, &csr, &coo));
    TRY(coo.space ? coo_move(&coo, &host_space) : csr_move(&csr, &host_space));
    reordering_displace(trial);
    if (coo.space && rows_are_sound(&coo))
        TRY(csr_from_grouped(&coo, &csr));
    if (!csr.space || !offsets_are_sound(csr.offsets, csr.row_count, csr.nnz))
        return error_new(ERROR_DIFFERENCE, "the rows of the result are not in order");
    if (!backend_supports(trial->engine.backend, FEATURE_EXTERNAL)) {
        verdict->checked = csr.nnz;
        check_identical(&csr, &problem->expected, 0, FINDING_VALUE, verdict);
    } else if (csr_is_sorted(&csr)) {
        compare_matrices(&csr, &problem->expected, trial->request->tolerance, verdict);
    } else {
        return error_new(ERROR_DIFFERENCE, "the columns in a row of the result are not in order");
    }
    const bool swapped = problem->transposes || trial->request->by_column;
    verdict_relabel(verdict, problem->stored.labels[swapped], problem->stored.labels[!swapped]);
    return NULL;
}
