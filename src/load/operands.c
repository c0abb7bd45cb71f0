#include "load/operands.h"

#include "backend/cpu/cpu.h"
#include "backend/engine.h"
#include "matrix/convert.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_whole(ComplexDouble scalar) {
    return scalar.im == 0 && scalar.re == trunc(scalar.re);
}

static void choose_type(const Settings *settings, Scalars scalars, int count, Operands *operands) {
    bool complex = scalars.alpha.im != 0 || scalars.beta.im != 0;
    operands->integers &=
        settings->type == TYPE_UNCHOSEN && is_whole(scalars.alpha) && is_whole(scalars.beta);
    for (int i = 0; i < count; i++) {
        const Field field = operands->files[i].header.field;
        complex |= field == FIELD_COMPLEX;
        operands->integers &= field == FIELD_INTEGER || field == FIELD_PATTERN;
    }
    if (settings->type == TYPE_UNCHOSEN)
        operands->type = complex ? TYPE_Z : TYPE_D;
    else
        operands->type = settings->type;
}

// `sum_type` is the type in which duplicates are summed.
static Error *make_canonical(const Settings *settings, const LoadRequest *request, MatrixFile *file,
                             ValueType sum_type, LoadedFile *loaded) {
    Csr *matrix = &loaded->matrix;
    // A pattern is cheaper to sort without values.
    if (file->coo.type != TYPE_PATTERN || request->keeps_as_is)
        TRY(file_retype(file, sum_type));
    TRY(file_fold(settings, file));
    TRY(file_expand(file));
    if (request->keeps_as_is) {
        TRY(file_list_rows(file));
        TRY(coo_copy(&file->coo, &host_space, &loaded->as_is));
    }
    TRY(file_take_sorted(cpu_engine, file, matrix));
    TRY(values_retype(&matrix->values, &matrix->type, matrix->nnz, sum_type));
    if (request->keeps_terms)
        loaded->duplicates = csr_find_duplicates(matrix);
    if (loaded->duplicates.count && sum_type != TYPE_INTEGER)
        TRY(csr_copy(matrix, &host_space, &loaded->terms));
    return error_prefix(csr_sum_duplicates(matrix), "%s: ", file->name);
}

static Error *load_sparse(const Settings *settings, const LoadRequest *request,
                          const Operands *operands, MatrixFile *file, LoadedFile *loaded) {
    Csr *matrix = &loaded->matrix;
    Coo *as_is = &loaded->as_is;
    // Large integers that cancel each other must be summed before they are rounded.
    const bool sum_whole = operands->integers && file->coo.type == TYPE_INTEGER;
    TRY(make_canonical(settings, request, file, sum_whole ? TYPE_INTEGER : operands->type, loaded));
    if (request->keeps_as_is)
        TRY(values_retype(&as_is->values, &as_is->type, as_is->nnz, operands->type));
    return values_retype(&matrix->values, &matrix->type, matrix->nnz, operands->type);
}

static Error *load_unconverted(const Settings *settings, const LoadRequest *request,
                               MatrixFile *file, LoadedFile *loaded) {
    const ValueType own = file->coo.type;
    return make_canonical(settings, &(LoadRequest){.keeps_terms = request->keeps_terms}, file,
                          own == TYPE_PATTERN ? TYPE_INTEGER : own, loaded);
}

static Error *load_pattern(const Settings *settings, MatrixFile *file, Csr *pattern) {
    TRY(file_reduce_to_pattern(settings, file));
    TRY(file_take_sorted(cpu_engine, file, pattern));
    return csr_sum_duplicates(pattern);
}

// Whether every role of a file wants it in this form.
static bool is_wanted_as(Form form, const LoadRequest *request, const int *index_of, int index) {
    int roles = 0;
    for (int role = 0; role < ROLES; role++)
        roles += index_of[role] == index;
    for (const OperandSpec *spec = request->specs; spec && spec->given != GIVEN_NEVER; spec++)
        roles -= index_of[spec->role] == index && spec->form == form;
    return roles == 0;
}

// An array's zeros are no entries, so -0 becomes 0. One that is nearly all zeros may have
// dimensions that are to be renumbered, and is then taken as sparse.
static bool settle_dense(MatrixFile *file) {
    const MatrixHeader *header = &file->header;
    const Coo *coo = &file->coo;
    int64_t nonzeros = 0;
#pragma omp parallel for reduction(+ : nonzeros) if (coo->nnz > PARALLEL_MINIMUM)
    for (int64_t i = 0; i < coo->nnz; i++) {
        if (is_zero_z(value_get(coo->values, coo->type, i)))
            value_set(coo->values, coo->type, i, (ComplexDouble){0, 0});
        else
            nonzeros++;
    }
    return !dimension_is_vast(larger(header->row_count, header->column_count), nonzeros);
}

static Error *load_dense(MatrixFile *file, ValueType type, bool as_stored, Dense *dense) {
    TRY(file_retype(file, type));
    if (!as_stored)
        TRY(file_order_array(file, true));
    *dense =
        (Dense){file->coo.row_count, file->coo.column_count, type, file->coo.values, &host_space};
    file->coo.values = NULL;
    return NULL;
}

static Error *count_unsorted_result(Operands *operands, int index) {
    if (index < 0 || operands->files[index].header.is_array)
        return NULL;
    TRY(file_list_rows(&operands->files[index]));
    operands->unsorted_in_result = coo_count_unsorted(&operands->files[index].coo);
    return NULL;
}

static Operand operand_of(const MatrixFile *file, const LoadedFile *loaded) {
    if (loaded->dense.space)
        return (Operand){file, &loaded->dense};
    return (Operand){file,
                     NULL,
                     &loaded->matrix,
                     loaded->terms.space ? &loaded->terms : &loaded->matrix,
                     &loaded->as_is,
                     loaded->duplicates};
}

Error *operands_load(const Settings *settings, const LoadRequest *request, Operands *operands) {
    *operands = (Operands){.integers = request->whole == WHOLE_EXACT};
    if (settings->type != TYPE_UNCHOSEN && !(type_holds(settings->type, request->scalars.alpha) &&
                                             type_holds(settings->type, request->scalars.beta)))
        return error_new(ERROR_USAGE,
                         "alpha or beta does not fit type %s: it is complex, or too large",
                         type_letter(settings->type));
    MatrixFile *files = operands->files;
    int count = 0, inputs = 0, index_of[ROLES];
    bool is_dense[ROLES] = {false};
    TRY(file_read_distinct(settings, request->paths, ROLES, request->dialect, files, &count,
                           index_of));
    for (int i = 0; i < count; i++) {
        is_dense[i] = files[i].header.is_array && files[i].header.symmetry == GENERAL &&
                      (is_wanted_as(AS_STORED, request, index_of, i) ||
                       (is_wanted_as(AS_DENSE, request, index_of, i) && settle_dense(&files[i])));
        if (!is_dense[i] && files[i].header.is_array)
            TRY(request->keeps_as_is ? file_enumerate(&files[i]) : file_compress_array(&files[i]));
    }
    settings->observer->phase_ended("read");

    for (int role = 0; role < TYPED_ROLES; role++)
        inputs = (int)larger(inputs, index_of[role] + 1);
    choose_type(settings, request->scalars, inputs, operands);
    TRY(file_renumber(files, count, RENUMBER_VAST));
    TRY(count_unsorted_result(operands, index_of[ROLE_RESULT]));
    const bool converts = request->whole != WHOLE_UNCONVERTED || settings->type != TYPE_UNCHOSEN;
    for (int i = 0; i < count; i++) {
        LoadedFile *loaded = &operands->loaded[i];
        if (is_dense[i])
            TRY(load_dense(&files[i], converts && i < inputs ? operands->type : files[i].coo.type,
                           is_wanted_as(AS_STORED, request, index_of, i), &loaded->dense));
        else if (is_wanted_as(AS_PATTERN, request, index_of, i))
            TRY(load_pattern(settings, &files[i], &loaded->matrix));
        else
            TRY(converts && i < inputs ? load_sparse(settings, request, operands, &files[i], loaded)
                                       : load_unconverted(settings, request, &files[i], loaded));
    }
    for (int role = 0; role < ROLES; role++)
        if (index_of[role] >= 0)
            operands->by_role[role] =
                operand_of(&files[index_of[role]], &operands->loaded[index_of[role]]);
    settings->observer->note("type: %s", type_letter(operands->type));
    settings->observer->phase_ended("arrange");
    return NULL;
}

void operands_free_dense(Operands *operands) {
    for (int i = 0; i < ROLES; i++)
        dense_free(&operands->loaded[i].dense);
}

void operands_free(Operands *operands) {
    operands_free_dense(operands);
    for (int i = 0; i < ROLES; i++) {
        LoadedFile *loaded = &operands->loaded[i];
        file_free(&operands->files[i]);
        csr_free(&loaded->matrix);
        csr_free(&loaded->terms);
        coo_free(&loaded->as_is);
    }
}

Field operands_field(const Operands *operands) {
    return operands->integers ? FIELD_INTEGER : field_of_type(operands->type);
}

Error *inexact_integers(void) {
    return error_advise(ADVICE_ROUNDED_RESULT,
                        error_new(ERROR_NO_ANSWER,
                                  "the integer result cannot be exact: the magnitudes of an "
                                  "entry's terms add up to 2^53 or more"));
}

static Dimension dimension(const MatrixFile *file, int axis) {
    return (Dimension){header_extent(&file->header, axis), file->labels[axis]};
}

Dimension operand_rows(Operand operand, Op op) {
    return dimension(operand.file, op != OP_NONE);
}

Dimension operand_columns(Operand operand, Op op) {
    return dimension(operand.file, op == OP_NONE);
}

bool operand_has_shape(Operand operand, Dimension rows, Dimension columns) {
    return operand.file->header.row_count == rows.extent &&
           operand.file->header.column_count == columns.extent;
}

Error *operand_group_as_is(Operand operand, Csr *grouped) {
    return cpu_group_by_row(operand.as_is, NULL, grouped);
}

Description operand_describe(Operand operand, Op op) {
    Description description;
    snprintf(description.text, sizeof description.text, "%.440s%s (%" PRId64 "x%" PRId64 ")",
             operand.file->name, op == OP_NONE ? "" : " transposed",
             operand_rows(operand, op).extent, operand_columns(operand, op).extent);
    return description;
}
