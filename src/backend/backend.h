// What a back end offers. Commands know back ends by this table alone.
//
// Every matrix and vector passed in or out lives in the space that `start` gave, so operands can
// stay on a device between calls. Work may still be queued on return: a copy to the host or the
// space's `wait` ends it and reports its faults.
#pragma once

#include "matrix/jacobi.h"
#include "matrix/sparse.h"

typedef enum { STORAGE_CSR, STORAGE_COO, STORAGE_CSC } Storage;

enum { ANY_DEVICE = -1 }; // the first or, for the ranks on one node, each in turn

typedef struct {
    int device;
    int index_bits;      // cuSPARSE only: 32 or 64
    const char *library; // the file to load cuSPARSE from, or NULL for the toolkit's
} BackendSettings;

// Rows of a product, and the number of entries in them.
typedef struct {
    int32_t first, end;
    int64_t nnz;
} RowRange;

typedef struct {
    int algorithm; // an index into `algorithms`, or ANY_ALGORITHM
    // For shortcuts and threads: what the back end may take beyond its operands, a few bytes a
    // row, and a panel.
    int64_t spare_bytes;
} SpgemmOptions;

typedef struct {
    // The names of its algorithms, ended by NULL. NULL where there is no choice.
    const char *const *algorithms;
    // The symbolic phase: counts the entries of A B, for canonical A and B, which must outlive the
    // plan. Whenever this has set *plan, on failure too, `end` must follow.
    Error *(*symbolic)(const Csr *a, const Csr *b, SpgemmOptions options, void **plan,
                       int64_t *nnz);
    // Copies the product's row offsets to the host.
    Error *(*offsets)(void *plan, int64_t *offsets);
    // The numeric phase: computes rows that it has not computed before. The panel is in the back
    // end's memory, with the usual widths, and is borrowed from the plan until its next call.
    Error *(*numeric)(void *plan, RowRange range, Csr *panel);
    void (*end)(void *plan);
} SpgemmFunctions;

enum { ANY_ALGORITHM = -1 };

// What will become of a product's sums, as far as a kernel needs to know it to leave some out.
typedef struct {
    Selection selection;
    Pattern addend; // the sums in these places are yet to change, so their values prove nothing
    bool scales;
    Value alpha;
} Sieve;

// A product that never builds what a selection would throw away, and so has no symbolic phase. Its
// panels hold the very sums of SpgemmFunctions: every one that the epilogue will keep, and as few
// others as is cheap. With a mask, none is outside the mask.
typedef struct {
    // Leaves *plan NULL where the whole product is the quicker way; otherwise `end` must follow.
    Error *(*prepare)(const Csr *a, const Csr *b, const Sieve *sieve, int64_t spare_bytes,
                      void **plan);
    // Computes at least one row from `first` on, up to `end`. It stops sooner to hold about
    // `most_nnz` entries and to let progress show, unless that is INT64_MAX. The caller frees the
    // panel.
    Error *(*rows)(void *plan, int32_t first, int32_t end, int64_t most_nnz, Csr *panel);
    void (*end)(void *plan);
} SievedFunctions;

// What any operation can have done to a canonical panel or a dense block where it lies. Those that
// give another panel allocate it in the same space.
typedef struct {
    Error *(*scale)(void *values, ValueType type, int64_t count, const Value *alpha);
    // panel + beta addend, by one multiply_add, with the union of their patterns. With beta 0 the
    // addend's values are not read.
    Error *(*add)(const Csr *panel, const Csr *addend, const Value *beta, Csr *sum);
    // By everything but `top`, and by `top` alone.
    Error *(*filter)(const Csr *panel, const Selection *selection, Csr *kept);
    Error *(*keep_top)(const Csr *panel, const SelectionRules *rules, Csr *kept);
    // y + beta addend, in place.
    Error *(*add_dense)(const Dense *y, const Dense *addend, const Value *beta);
    Error *(*copy_column)(const Dense *to, int32_t to_column, const Dense *from,
                          int32_t from_column);
} Stages;

// Jacobi sweeps from the guess, or from zero if that is NULL, until one passes the rule's test or
// `most` have run. It leaves the iterate that passed, or else the last.
typedef struct {
    const Dense *guess;
    StoppingRule rule;
    int most;
    SweepRecord *records; // on the host; each sweep's is put there
    int count;            // that ran
} Sweeps;

// The operands of out = A in, or of A out = in. They must outlive the plan.
typedef struct {
    const Csr *a; // canonical; for a solve a triangle, with a nonzero diagonal entry in every row
    const Coo *a_coo; // in place of `a`, with FEATURE_VENDOR
    const Dense *in, *out;
    bool upper;     // for a solve
    Sweeps *sweeps; // for Jacobi
    // With FEATURE_VENDOR: `a` holds the columns of A and not its rows; and the library is to take
    // op(A) for A. `upper` is about A before that.
    bool by_column;
    Op op;
    bool is_repeated; // it will be run many times, which repays more analysis
} PlanOperands;

static inline bool takes_any_block(UNUSED int algorithm) {
    return true;
}

// An operation that analyses its matrix once, and can then be run any number of times.
typedef struct {
    const char *const *algorithms;
    // Whenever this has set *plan, `end` must follow.
    Error *(*prepare)(PlanOperands operands, int algorithm, void **plan);
    // Overwrites `out` without reading it.
    Error *(*run)(void *plan);
    void (*end)(void *plan);
    // Where this is NULL or says no, it is given one column after another.
    bool (*takes_blocks)(int algorithm);
    // Whether an algorithm is among those to try when none is named. It is asked whether or not the
    // back end has started. May be NULL.
    bool (*suits)(int algorithm, bool is_block, Storage storage);
} PlanFunctions;

// A library's own alpha A + beta B, which takes the place of the stages `scale` and `add`.
typedef struct {
    const char *const *algorithms;
    Error *(*add)(const Csr *a, const Csr *b, const Value *alpha, const Value *beta, int algorithm,
                  Csr *sum);
    // Gives the sum the usual widths, which the stages and the writer need.
    Error *(*make_panel)(Csr *sum);
} SumFunctions;

typedef enum {
    FEATURE_DEVICE = 1 << 0,   // it runs on a GPU, and so waits for CUDA's start
    FEATURE_CPU_BITS = 1 << 1, // it is not the cpu back end, yet its products have that one's bits
    FEATURE_SLABS = 1 << 2,    // it can be given a few rows of A at a time
    FEATURE_JACOBI = 1 << 3,
    // It is another maker's library under test. It takes a choice of index width and storage, and
    // entries out of order; it is what others are timed against; and a bug report repeats its
    // calls.
    FEATURE_VENDOR = 1 << 4,
    FEATURE_RANKS = 1 << 5,         // it can compute a rank's share of a product
    FEATURE_MANY_PRODUCTS = 1 << 6, // it is trusted past 2^31 intermediate products
    // It is someone's program, whose results may have fewer digits and leave out zeros.
    FEATURE_EXTERNAL = 1 << 7,

    CPU_FEATURES = FEATURE_JACOBI | FEATURE_RANKS | FEATURE_MANY_PRODUCTS,
    GPU_FEATURES = CPU_FEATURES | FEATURE_DEVICE | FEATURE_CPU_BITS | FEATURE_SLABS,
    CUSPARSE_FEATURES = FEATURE_DEVICE | FEATURE_VENDOR,
} Feature;

typedef struct {
    const char *name;
    unsigned features;
    // Makes the back end ready for the calling thread, or says why this machine lacks it.
    Error *(*start)(const BackendSettings *settings, const Space **space);

    // Once started: a device and the versions, as a line of text; false if there is no such
    // device. May be NULL.
    bool (*describe)(int device, char *text, size_t size);

    // These three are stable: entries in one place keep their order. They take any type, and
    // allocate their output. A transpose has sorted rows whatever the order within its input's.
    Error *(*transpose)(const Csr *matrix, bool conjugate, Csr *transposed);
    Error *(*sort_rows)(const Csr *matrix, Csr *sorted); // NULL only in a program
    Error *(*sort_entries)(const Coo *matrix, Coo *sorted);

    const SpgemmFunctions *spgemm;
    const SievedFunctions *masked, *sieved; // for a selection with a mask, and without; may be NULL
    const Stages *stages;
    const PlanFunctions *spmv, *trsv, *jacobi;

    // As sort_entries, for a back end that comes by CSR on its way. May be NULL.
    Error *(*sort_into_csr)(const Coo *matrix, Csr *sorted);

    // Once started: how long this device takes over work that keeps an H100 busy for so many
    // seconds, and has so many multiply-adds in double precision. May be NULL.
    double (*estimate)(double reference_seconds, double double_operations);

    // For one that is timed in another process: the seconds of its last call. Returns false if
    // those are the whole process's. May be NULL.
    bool (*last_seconds)(double *seconds);

    const SumFunctions *sum; // may be NULL

    // Once started: the version of the library under test. May be NULL.
    const char *(*version)(void);
} Backend;

static inline bool backend_supports(const Backend *backend, Feature feature) {
    return backend->features & feature;
}

extern const Backend cpu_backend, gpu_backend, cusparse_backend;
