// Stands in for the two GPU back ends in build/spgpu-faulty, so that the tests reach, without a
// GPU, the code around them and each way of going wrong. Both are the cpu back end in a space of
// their own, whose free bytes are SPGPU_DEVICE_BYTES. Certain values in A set off a fault.
#include "backend/cpu/cpu.h"
#include "base/memory.h"
#include "matrix/convert.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WRONG = 13,
    DEVICE_ERROR = 17,
    NO_ANSWER = 19,
    LOST_ENTRIES = 23,
    EXITS = 29,
    HANGS = 31,
    WRONG_COLUMN = 37
};

static const Csr *left_operand;
static const char *library;

static const char *version(void) {
    return library;
}

static bool holds(const Csr *matrix, double value) {
    for (int64_t i = 0; i < matrix->nnz; i++)
        if (value_get(matrix->values, matrix->type, i).re == value)
            return true;
    return false;
}

static int64_t available_bytes(void) {
    const char *bytes = getenv("SPGPU_DEVICE_BYTES");
    return bytes ? strtoll(bytes, NULL, 10) : host_space.available_bytes();
}

// Its copies are made only when they are waited for, so whoever does not wait sees stale bytes.
static struct {
    char *memory;
    struct {
        void *to, *held;
        size_t bytes;
    } downloads[2];
    int count;
} slots[PINNED_SLOTS];

static Error *acquire(int number, size_t bytes, char **memory) {
    for (; slots[number].count; slots[number].count--) {
        __auto_type download = &slots[number].downloads[slots[number].count - 1];
        memcpy(download->to, download->held, download->bytes);
        free(download->held);
    }
    if (!slots[number].memory)
        TRY(ALLOCATE(slots[number].memory, (int64_t)bytes));
    *memory = slots[number].memory;
    return NULL;
}

static Error *queue_copy(int number, void *to, const void *from, size_t bytes) {
    if (from == slots[number].memory)
        return host_space.copy(to, from, bytes);
    __auto_type download = &slots[number].downloads[slots[number].count++];
    download->to = to;
    download->bytes = bytes;
    TRY(memory_allocate(&download->held, 1, bytes));
    return host_space.copy(download->held, from, bytes);
}

static Error *allocate(void *pointer, int64_t count, size_t size) {
    if ((double)count * (double)size > (double)available_bytes() || getenv("SPGPU_DEVICE_FAILS"))
        return error_new(ERROR_MACHINE, "planted lack of memory");
    return host_space.allocate(pointer, count, size);
}

static Error *start(const BackendSettings *settings, const Space **space) {
    static const PinnedRing ring = {acquire, queue_copy};
    static Space device;
    library = settings->library ? settings->library : "0";
    device = host_space;
    device.available_bytes = available_bytes;
    device.allocate = allocate;
    device.ring = &ring;
    *space = &device;
    return NULL;
}

static bool describe(int device, char *text, size_t size) {
    snprintf(text, size, "a stand-in with planted faults");
    return device <= 0;
}

static Error *begin(const Csr *a, const Csr *b, SpgemmOptions options, void **product,
                    int64_t *entries) {
    left_operand = a;
    return cpu_spgemm.symbolic(a, b, options, product, entries);
}

static Error *begin_badly(const Csr *a, const Csr *b, SpgemmOptions options, void **product,
                          int64_t *entries) {
    if (options.algorithm == 0 && holds(a, WRONG) && a->type == TYPE_S)
        return error_new(ERROR_MACHINE, "planted failure");
    if (options.algorithm == 0 && holds(a, WRONG) && a->type == TYPE_Z)
        raise(SIGKILL);
    if (holds(a, EXITS))
        _Exit(EXITS);
    while (options.algorithm == 0 && holds(a, HANGS))
        pause();
    if (holds(a, NO_ANSWER))
        return error_new(ERROR_NO_ANSWER, "planted lack of an answer");
    if (holds(a, LOST_ENTRIES)) // these are the space's own copy
        memset(a->offsets, 0, (a->row_count + 1U) * sizeof *a->offsets);
    return begin(a, b, options, product, entries);
}

static Error *offsets(void *product, int64_t *row_offsets) {
    return cpu_spgemm.offsets(product, row_offsets);
}

static Error *rows_badly(void *product, RowRange range, Csr *panel) {
    TRY(cpu_spgemm.numeric(product, range, panel));
    if (range.nnz && holds(left_operand, WRONG) && left_operand->type == TYPE_C)
        ((ComplexFloat *)panel->values)->im += 1;
    return NULL;
}

// It is off by one unit in the last place, which only the cpu's bits can show.
static Error *rows_nearly(void *product, RowRange range, Csr *panel) {
    if (holds(left_operand, DEVICE_ERROR) || (range.first && getenv("SPGPU_FAILS_MIDWAY")))
        return error_new(ERROR_MACHINE, "planted device error");
    if (getenv("SPGPU_NOTE_ROWS"))
        fprintf(stderr, "rows: %d\n", range.end - range.first);
    TRY(cpu_spgemm.numeric(product, range, panel));
    if (range.nnz && holds(left_operand, WRONG) && left_operand->type == TYPE_D)
        *(double *)panel->values = nextafter(*(double *)panel->values, 0);
    return NULL;
}

static void end(void *product) {
    cpu_spgemm.end(product);
}

// Like cuSPARSE, it takes COO to be grouped by row: where a row comes again, its sum starts anew.
// It scatters the products of a matrix that it is to transpose.
static Error *apply_trustingly(void *plan) {
    const PlanOperands *operands = plan;
    const Dense *out = operands->out;
    const bool scatters = operands->by_column != (operands->op != OP_NONE);
    SCOPED_MEMORY int32_t *rows = NULL;
    Coo a = operands->a_coo ? *operands->a_coo : (Coo){0};
    if (!operands->a_coo)
        TRY(coo_view_of_csr(operands->a, &rows, &a));
    if (scatters)
        coo_swap_axes(&a);
    memset(out->values, 0, dense_bytes(out));
    for (int64_t i = 0; i < a.nnz; i++) {
        const ComplexDouble value = value_get(a.values, a.type, i);
        const bool goes_on = scatters || (i && a.rows[i] == a.rows[i - 1]);
        value_set(out->values, a.type, a.rows[i],
                  multiply_add_z(
                      operands->op == OP_CONJUGATE_TRANSPOSE ? conjugate_z(value) : value,
                      value_get(operands->in->values, a.type, a.columns[i]),
                      goes_on ? value_get(out->values, a.type, a.rows[i]) : (ComplexDouble){0, 0}));
    }
    return NULL;
}

static Error *prepare(PlanOperands operands, int algorithm, void **plan) {
    if (!operands.a_coo && holds(operands.a, WRONG_COLUMN)) // this is the space's own copy
        operands.a->columns[0] = !operands.a->columns[0];
    return cpu_spmv.prepare(operands, algorithm, plan);
}

static Error *sort_nothing(const Coo *matrix, Coo *sorted) {
    return coo_copy(matrix, &host_space, sorted);
}

// It moves the first entry to another column.
static Error *sort_rows_badly(const Csr *matrix, Csr *sorted) {
    TRY(cpu_sort_rows(matrix, sorted));
    if (holds(matrix, WRONG))
        sorted->columns[0] = !sorted->columns[0];
    return NULL;
}

static double estimate(double reference_seconds, double double_operations) {
    const char *seconds_each = getenv("SPGPU_DOUBLE_SECONDS");
    return reference_seconds + (seconds_each ? strtod(seconds_each, NULL) * double_operations : 0);
}

static const char *const algorithms[] = {"1", "2", NULL};
static const SpgemmFunctions nearly = {NULL, begin, offsets, rows_nearly, end};
static const SpgemmFunctions badly = {algorithms, begin_badly, offsets, rows_badly, end};
static const PlanFunctions trustingly = {NULL, prepare, apply_trustingly, free};

const Backend gpu_backend = {"gpu",
                             GPU_FEATURES,
                             start,
                             describe,
                             cpu_transpose,
                             cpu_sort_rows,
                             cpu_sort_entries,
                             &nearly,
                             &cpu_sieved,
                             &cpu_sieved,
                             &cpu_stages,
                             &cpu_spmv,
                             .estimate = estimate};
const Backend cusparse_backend = {"cusparse",
                                  CUSPARSE_FEATURES,
                                  start,
                                  describe,
                                  cpu_transpose,
                                  sort_rows_badly,
                                  sort_nothing,
                                  &badly,
                                  NULL,
                                  NULL,
                                  &cpu_stages,
                                  &trustingly,
                                  .version = version};
