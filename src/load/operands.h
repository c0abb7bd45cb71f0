// Loads the operands of arithmetic onto the host, all in one working type: as canonical CSR or,
// where an operation wants that and the file is an array, straight as a dense matrix.
#pragma once

#include "load/matrix_file.h"
#include "load/roles.h"

typedef struct {
    ComplexDouble alpha, beta;
} Scalars;

typedef struct {
    const MatrixFile *file; // for the name, the true shape and the labels; its entries are gone
    // It has this, or else the rest.
    const Dense *dense;
    const Csr *matrix;
    const Csr *terms; // the same or, for a check, with its duplicates not yet summed
    const Coo *as_is; // expanded but in the file's order, if that is asked for
    Flaw duplicates;  // that were summed, if it is for a check
} Operand;

// The forms of one file.
typedef struct {
    Dense dense;
    Csr matrix, terms;
    Coo as_is;
    Flaw duplicates;
} LoadedFile;

typedef struct {
    Operand by_role[ROLES]; // zeroed where there is no file
    ValueType type;         // of all but masks and the result
    // No type was chosen and every input is whole, so the result is written as exact integers.
    bool integers;
    int64_t unsorted_in_result; // entries that are out of order in its file
    // One of each for each distinct file.
    MatrixFile files[ROLES];
    LoadedFile loaded[ROLES];
} Operands;

// What becomes of inputs that are all whole, when no type is chosen.
typedef enum {
    WHOLE_AS_REAL,
    WHOLE_EXACT,
    WHOLE_UNCONVERTED, // and so do other inputs: each keeps its file's type
} WholeInputs;

typedef struct {
    const OperandSpec *specs; // a role that it does not list is sparse
    const char *const *paths; // by role
    WholeInputs whole;
    Scalars scalars; // which have a say in the type
    Dialect dialect; // of A
    bool keeps_terms, keeps_as_is;
} LoadRequest;

Error *operands_load(const Settings *settings, const LoadRequest *request, Operands *operands);
void operands_free(Operands *operands);
// Frees the dense ones early.
void operands_free_dense(Operands *operands);

// The field of the result.
Field operands_field(const Operands *operands);

// Integers are computed in double, which holds all of them below this.
#define EXACT_BELOW 0x1p53

Error *inexact_integers(void);

// One dimension of an operand, as its file has it.
typedef struct {
    int64_t extent;
    const int64_t *labels; // NULL unless renumbered
} Dimension;

Dimension operand_rows(Operand operand, Op op);
Dimension operand_columns(Operand operand, Op op);

bool operand_has_shape(Operand operand, Dimension rows, Dimension columns);

// The entries by row, and within a row in the file's order.
Error *operand_group_as_is(Operand operand, Csr *grouped);

// For messages: "A.mtx (3x4)" or "A.mtx transposed (4x3)".
typedef struct {
    char text[512];
} Description;

Description operand_describe(Operand operand, Op op);
