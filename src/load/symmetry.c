// Symmetric, skew-symmetric and hermitian storage.
#include "load/matrix_file.h"

#include "matrix/convert.h"

#include <inttypes.h>

enum { SLICE = PARALLEL_MINIMUM };

Error *file_mirror_value(const MatrixFile *stored, void *value) {
    if (stored->header.symmetry == HERMITIAN)
        value_conjugate(value, stored->coo.type);
    if (stored->header.symmetry == SKEW_SYMMETRIC && !value_negate(value, stored->coo.type))
        return error_new(ERROR_NO_ANSWER, "%s: the negative of -2^63 is not a 64-bit integer",
                         stored->name);
    return NULL;
}

static Error *flip_upper_entries(MatrixFile *stored, bool *was_upper) {
    Coo *entries = &stored->coo;
    for (int64_t i = 0; i < entries->nnz; i++) {
        const int32_t row = entries->rows[i], column = entries->columns[i];
        was_upper[i] = row < column;
        if (was_upper[i]) {
            entries->rows[i] = column;
            entries->columns[i] = row;
            TRY(file_mirror_value(stored, value_at(entries->values, entries->type, i)));
        }
    }
    return NULL;
}

static Error *triangles_differ(const MatrixFile *stored, int64_t at) {
    const int64_t i = file_label(stored, 0, stored->coo.rows[at]) + 1;
    const int64_t j = file_label(stored, 1, stored->coo.columns[at]) + 1;
    return error_new(ERROR_INPUT,
                     "%s: the banner says %s, but entries (%" PRId64 ", %" PRId64 ") and (%" PRId64
                     ", %" PRId64 ") do not match; if both are meant, make it say general",
                     stored->name, symmetry_name(stored->header.symmetry), i, j, j, i);
}

// `group` lists the entries at one place. If both triangles gave some, they must be the same
// values in the same order, and those from the upper one are dropped.
static Error *settle_place(const MatrixFile *stored, const int64_t *group, int64_t length,
                           const bool *was_upper, bool *keep) {
    const Coo *entries = &stored->coo;
    int64_t uppers = 0;
    for (int64_t i = 0; i < length; i++)
        uppers += was_upper[group[i]];
    if (uppers == 0 || uppers == length)
        return NULL;
    if (2 * uppers != length)
        return triangles_differ(stored, group[0]);
    for (int64_t upper = 0, lower = 0; upper < length; upper++) {
        if (!was_upper[group[upper]])
            continue;
        while (was_upper[group[lower]])
            lower++;
        if (!values_agree(value_at(entries->values, entries->type, group[upper]),
                          value_at(entries->values, entries->type, group[lower++]), entries->type))
            return triangles_differ(stored, group[0]);
        keep[group[upper]] = false;
    }
    return NULL;
}

static Error *find_mirrored_pairs(const MatrixFile *stored, const bool *was_upper, bool *keep) {
    const int64_t count = stored->coo.nnz;
    SCOPED_MEMORY int64_t *positions = NULL;
    TRY(positions_allocate(&positions, count));
    memset(keep, true, (size_t)count);
    Coo numbered = stored->coo;
    numbered.type = TYPE_INTEGER;
    numbered.values = positions;
    SCOPED(coo_free) Coo sorted = {0};
    TRY(cpu_backend.sort_entries(&numbered, &sorted));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted.rows[end] == sorted.rows[first] &&
               sorted.columns[end] == sorted.columns[first])
            end++;
        TRY(settle_place(stored, (int64_t *)sorted.values + first, end - first, was_upper, keep));
    }
    return NULL;
}

static Error *drop_mirrored_pairs(const Settings *settings, MatrixFile *stored,
                                  const bool *was_upper) {
    Coo *entries = &stored->coo;
    const int64_t count = entries->nnz;
    SCOPED_MEMORY bool *keep = NULL;
    TRY(ALLOCATE(keep, count));
    TRY(find_mirrored_pairs(stored, was_upper, keep));
    coo_keep(entries, keep);
    if (entries->nnz == count)
        return NULL;
    stored->header.quirks |= QUIRK_BOTH_TRIANGLES;
    settings->observer->warn("%s: %s", stored->name, quirk_description(QUIRK_BOTH_TRIANGLES));
    TRY(ALLOCATE(stored->origins, entries->nnz));
    for (int64_t i = 0, kept = 0; i < count; i++)
        if (keep[i])
            stored->origins[kept++] = i;
    return NULL;
}

Error *file_fold(const Settings *settings, MatrixFile *stored) {
    const Coo *entries = &stored->coo;
    if (stored->header.symmetry == GENERAL)
        return NULL;
    int has_upper = 0, has_lower = 0;
#pragma omp parallel for reduction(| : has_upper, has_lower) if (entries->nnz > PARALLEL_MINIMUM)
    for (int64_t i = 0; i < entries->nnz; i++) {
        has_upper |= entries->rows[i] < entries->columns[i];
        has_lower |= entries->rows[i] > entries->columns[i];
    }
    if (!has_upper)
        return NULL;
    SCOPED_MEMORY bool *was_upper = NULL;
    TRY(ALLOCATE(was_upper, entries->nnz));
    TRY(flip_upper_entries(stored, was_upper));
    return has_lower ? drop_mirrored_pairs(settings, stored, was_upper) : NULL;
}

// Puts the mirrors of a slice's entries from `place` on.
static Error *mirror_slice(const MatrixFile *stored, int64_t first, int64_t end, int64_t place) {
    const Coo entries = stored->coo;
    for (int64_t i = first; i < end; i++) {
        if (entries.rows[i] == entries.columns[i])
            continue;
        entries.rows[place] = entries.columns[i];
        entries.columns[place] = entries.rows[i];
        value_copy(entries.values, place, entries.values, i, type_size(entries.type));
        if (stored->header.symmetry != SYMMETRIC)
            TRY(file_mirror_value(stored, value_at(entries.values, entries.type, place)));
        place++;
    }
    return NULL;
}

Error *file_expand(MatrixFile *stored) {
    Coo *entries = &stored->coo;
    if (stored->header.symmetry == GENERAL)
        return NULL;
    const int64_t count = entries->nnz, slices = divide_up(count, SLICE);
    SCOPED_MEMORY int64_t *places = NULL;
    TRY(ALLOCATE_ZEROED(places, slices + 1));
#pragma omp parallel for if (slices > 1)
    for (int64_t slice = 0; slice < slices; slice++) {
        int64_t mirrors = 0;
        for (int64_t i = slice * SLICE, end = smaller(i + SLICE, count); i < end; i++)
            mirrors += entries->rows[i] != entries->columns[i];
        places[slice] = mirrors;
    }
    const int64_t total = count + offsets_from_counts(places, slices);
    TRY(RESIZE(entries->rows, total));
    TRY(RESIZE(entries->columns, total));
    TRY(memory_resize(&entries->values, total, type_size(entries->type)));
    Error *error = NULL;
#pragma omp parallel for if (slices > 1)
    for (int64_t slice = 0; slice < slices; slice++)
        error_note(&error, mirror_slice(stored, slice * SLICE, smaller((slice + 1) * SLICE, count),
                                        count + places[slice]));
    entries->nnz = total;
    stored->header.symmetry = GENERAL;
    return error;
}
