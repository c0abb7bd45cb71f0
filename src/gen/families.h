// The patterns of the test matrices.
#pragma once

#include "matrix/sparse.h"

typedef struct {
    int64_t rows;    // wanted; a grid has the nearest size that it can
    int64_t columns; // for uniform; 0 makes it square
    double per_row;  // entries, for the families that are random; 0 takes the family's own number
    uint64_t seed;
    int64_t spread; // of a band's columns in one row; 0 takes its own number
} FamilyRequest;

// NULL past the last.
const char *family_name(int index);
// The index, or -1.
int family_named(const char *name);

// Whether it takes `per_row`, whether `columns`, and whether `spread`.
bool family_is_random(int index);
bool family_may_be_oblong(int index);
bool family_has_spread(int index);

Error *family_check_size(int64_t rows, int64_t columns);

// A canonical pattern, which depends on the request alone.
Error *family_pattern(int index, FamilyRequest request, Csr *pattern);
