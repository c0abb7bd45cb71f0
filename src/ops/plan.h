// The life cycle of an operation with a sparse matrix, a dense block going in and one coming out:
// its operands are placed on a back end, analysed once, run any number of times, and taken off
// again.
#pragma once

#include "ops/operation.h"

// What a back end that takes one column at a time is given.
typedef struct {
    Dense in, guess, out;
    Sweeps sweeps;
} ColumnByColumn;

// The state of such an operation starts with this.
typedef struct {
    // On the host, and set by the operation when it loads.
    const Csr *matrix;       // before op()
    const Dense *in, *guess; // the second may be NULL
    int32_t out_rows;
    bool upper; // after op()
    Sweeps sweeps;
    const Coo *as_is; // the matrix in its file's order; may be NULL

    // In the engine's space.
    const PlanFunctions *functions;
    Csr placed, applied; // before and after op()
    Coo coo;             // in place of those
    Dense placed_in, placed_guess, out;
    void *handle;
    bool by_columns;
    ColumnByColumn columns;
} Plan;

// A vendor's library gets the matrix in the storage that was chosen.
Error *plan_place(Trial *trial, const PlanFunctions *functions);

// See Operation.suits. The functions may be NULL.
bool plan_suits(const Trial *trial, const PlanFunctions *functions);

// These serve as an Operation's functions.
void plan_displace(Trial *trial);
Error *plan_prepare(Trial *trial);
Error *plan_run(Trial *trial);

// Takes the result to the host, and the rest off the back end.
Error *plan_finish(Trial *trial, Dense *result);

// The whole cycle, by the operation's own functions. The result is on the host.
Error *plan_compute(Trial *trial, Dense *result);

// The result's dimensions and field in its file.
typedef struct {
    Dimension rows, columns;
    Field field;
    bool is_vector;
    ComplexDouble filler; // for the places that renumbering left out
} ResultForm;

// For a result of these rows, from an input that is the operand's block of other rows.
ResultForm plan_result_form(Dimension rows, Operand in, Dimension in_rows, Field field);

Error *plan_write_result(Writer *writer, const Dense *result, ResultForm form);
