// An operation as commands see it: something to run, to time and to check.
#pragma once

#include "backend/engine.h"
#include "formats/writer.h"
#include "load/operands.h"
#include "ops/request.h"
#include "verify/test_case.h"
#include "verify/verdict.h"

typedef struct Operation Operation;

// Of the first operand, and of the result once that is known; until then it is COUNT_UNKNOWN.
typedef struct {
    int64_t rows, columns, nnz, result_nnz;
} Sizes;

static inline Sizes sizes_of(const MatrixFile *file, int64_t nnz, int64_t result_nnz) {
    return (Sizes){file->header.row_count, file->header.column_count, nnz, result_nnz};
}

// One problem, tried on one back end after another.
typedef struct {
    const Operation *operation;
    const Settings *settings;
    const Request *request;
    void *state; // the operation's own, zeroed at first
    Engine engine;
    int algorithm;
    bool is_repeated; // as in PlanOperands
    // Set by `load`. The work is that of one call; `place` and `repeat` may refine it.
    ValueType type;
    Sizes sizes;
    double flops, bytes;
    const Dense *made_vector; // what a check takes for the vector that it was not given, or NULL
    bool integers;            // as in Operands
} Trial;

// Whether a vendor's library takes the matrix as COO: never, if that storage is chosen, or also
// whenever it is to get the entries in the file's order, which CSR cannot hold across rows.
typedef enum { COO_NEVER, COO_IF_CHOSEN, COO_IF_AS_IS } CooInput;

struct Operation {
    const char *name;
    const OperandSpec *operands;
    CooInput coo_input;
    bool takes_csc;
    const char *const *(*algorithms)(const Backend *backend); // may be NULL, or return it
    // Whether the trial's algorithm is for such operands as the trial has. May be NULL.
    bool (*suits)(const Trial *trial);

    // An error if the back end has nothing for this request. May be NULL.
    Error *(*admits)(const Backend *backend, const Request *request);

    // A guess from the files' headers, so that `auto` can start CUDA while they are read. May be
    // NULL.
    Cost (*foresee)(const Request *request);

    size_t state_size;
    Error *(*load)(Trial *trial);
    void (*unload)(Trial *trial);
    // The command: chooses the engine, computes the result and writes it. It may use up the state.
    Error *(*deliver)(Trial *trial, Writer *writer);

    // Puts the operands in the engine's space, and takes them and all else out of it.
    Error *(*place)(Trial *trial);
    void (*displace)(Trial *trial);
    // Work that later calls can reuse. May be NULL.
    Error *(*prepare)(Trial *trial);
    // One call on placed operands, with the result left in the engine's space.
    Error *(*repeat)(Trial *trial);
    int calls_per_timing; // queued back to back
    // Computes the answer as the command does, and judges it.
    Error *(*check)(Trial *trial, Verdict *verdict);
    // Judges the request's result file instead. It loads what it needs.
    Error *(*judge)(Trial *trial, Verdict *verdict);
    InputOrder input_order;
};

extern const Operation spgemm_operation, spmv_operation, add_operation, sort_operation,
    transpose_operation, trsv_operation;

// From files to a file.
Error *operation_run(const Operation *operation, const Settings *settings, const Request *request);

// The algorithm that the settings name for this back end, or ANY_ALGORITHM.
Error *operation_algorithm(const Operation *operation, const Settings *settings,
                           const Backend *backend, int *algorithm);

// The names of its algorithms, ended by NULL; or NULL.
const char *const *operation_algorithms(const Operation *operation, const Backend *backend);

Error *operation_judge(const Operation *operation, const Settings *settings, const Request *request,
                       Verdict *verdict);

// Loads the problem. trial_close follows, on failure too.
Error *trial_open(const Operation *operation, const Settings *settings, const Request *request,
                  Trial *trial);
void trial_close(Trial *trial);

// Starts the back end for the trial. An error means that it is not to be had here.
Error *trial_start(Trial *trial, const Backend *backend);

// Whether its algorithm is worth trying: it was named, or it suits the operands.
static inline bool trial_is_apt(const Trial *trial) {
    return trial->settings->algorithm || trial->algorithm == ANY_ALGORITHM ||
           !trial->operation->suits || trial->operation->suits(trial);
}

// Whether the entries go to the trial's back end in the files' order.
static inline bool trial_hands_as_is(const Trial *trial) {
    return trial->request->as_is && backend_supports(trial->engine.backend, FEATURE_VENDOR);
}

static inline void trial_note_duplicates(const Trial *trial, const Operands *operands,
                                         Verdict *verdict) {
    verdict_note_duplicates(verdict, operands->by_role[ROLE_RESULT].duplicates,
                            trial->request->tolerance);
}

// A missing vector is ones, unless a check is free to choose it.
static inline bool request_varies_vector(const Request *request) {
    return request->is_checked && !request->files[ROLE_B] && !request->files[ROLE_RESULT];
}

// The bytes of a matrix as CSR with 32-bit indices, the usual yardstick for bandwidth.
static inline double nominal_bytes(int64_t rows, int64_t entries, ValueType type) {
    return 4.0 * (double)(rows + 1) + (double)entries * (4.0 + (double)type_size(type));
}

static inline double flops_per_multiply_add(ValueType type) {
    return type_is_complex(type) ? 8 : 2;
}
