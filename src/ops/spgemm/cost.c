#include "ops/spgemm/cost.h"

#include "backend/cpu/padded.h"
#include "base/random.h"

// Seconds for each intermediate product, each entry that they sum to, and each that is selected.
typedef struct {
    double product, sum, kept;
} Rates;

// A method's rates on one Xeon core and on an H100.
typedef struct {
    Rates core, gpu;
} MethodRates;

static const MethodRates WHOLE = {{1.8e-9, 1.2e-8}, {1e-11, 3e-11}};
static const MethodRates SYMBOLIC = {{1.2e-9}, {5e-12}};
static const MethodRates SIEVED = {{2.5e-9, 8e-9, 8e-8}, {4e-12, 3e-11, 2e-10}};
static const MethodRates MASKED = {{1.5e-9, 1.3e-7}, {1e-12, 2e-10}};
// Where the CPU pads dense operands with zeros, whose products count too.
static const Rates PADDED_ON_CORE = {1e-10, 2e-9, 8e-9};
static const double CORE_SECONDS_PER_ENTRY_MOVED = 2e-8, ENTRY_BYTES = 12;
static const double USUAL_TERMS_PER_RESULT = 4;
// The graphs and counts that people select from are skewed, and have several times the products
// that even entries would give.
static const double USUAL_SKEW_IF_SIEVED = 8;
// A place of a mask costs about its lists, which are at most so many times the mean row.
static const double MOST_SKEW_IF_MASKED = 64;

enum { SAMPLED_ROWS = 64, SAMPLED_FROM_PRODUCTS = 1 << 22, MOST_SAMPLED_PRODUCTS = 1 << 21 };

typedef struct {
    double operand_entries, transposed_entries;
    double products, sums; // of the whole product
    double rows;
    double mask_entries; // or -1
    SelectionRules rules;
    bool count_only, needs_values; // the second, to be counted
    double double_operations;      // for each product
    double padded_products;        // 0 unless the CPU pads the operands
} Work;

static double seconds_at(Rates rates, double products, double sums, double kept) {
    return products * rates.product + sums * rates.sum + kept * rates.kept;
}

static Cost cost_of(Work work) {
    const bool selects_values = work.rules.top || work.rules.has_min;
    const double share = work.rules.lower || work.rules.upper ? 0.5 : 1;
    MethodRates method = work.count_only && !work.needs_values ? SYMBOLIC : WHOLE;
    double products = share * work.products, sums = share * work.sums, kept = sums;
    if (work.mask_entries >= 0) {
        method = MASKED;
        sums = kept = work.mask_entries;
        const double mean_row = work.operand_entries / fmax(work.rows, 1);
        products = fmin(products, work.mask_entries * mean_row * MOST_SKEW_IF_MASKED);
    } else if (selects_values) {
        method = SIEVED;
        // How many a threshold keeps is not known, but then writing them outweighs the choice.
        kept = work.rules.top ? fmin(sums, work.rows * work.rules.top) : 0;
    }
    const double core_seconds =
        work.padded_products > 0 && work.mask_entries < 0
            ? seconds_at(PADDED_ON_CORE, share * work.padded_products, sums, kept)
            : seconds_at(method.core, products, sums, kept);
    return (Cost){
        .core_seconds = core_seconds + work.transposed_entries * CORE_SECONDS_PER_ENTRY_MOVED,
        .copied_bytes = (work.operand_entries + (work.count_only ? 0 : kept)) * ENTRY_BYTES,
        .gpu_seconds = seconds_at(method.gpu, products, sums, kept),
        .double_operations =
            work.count_only && !work.needs_values ? 0 : products * work.double_operations};
}

static double expanded_entries(const MatrixHeader *header) {
    return (double)header->stored * (1 + (header->symmetry != GENERAL));
}

static Csr shape_of(const Csr *matrix, Op op) {
    return op == OP_NONE ? csr_like(matrix) : csr_like_transposed(matrix);
}

static Csr shape_foreseen(const MatrixHeader *header, Op op) {
    const Csr stored = {(int32_t)smaller(header->row_count, INT32_MAX),
                        (int32_t)smaller(header->column_count, INT32_MAX),
                        (int64_t)fmin(expanded_entries(header), 0x1p62),
                        type_of_field(header->field)};
    return shape_of(&stored, op);
}

static double padded_products(Csr a, Csr b) {
    return padding_pays(&a, &b) ? (double)a.row_count * a.column_count * b.column_count : 0;
}

// Takes the entries to be spread evenly along the inner dimension.
Cost product_cost_foreseen(const Request *request) {
    Glance of_a, of_b, of_mask;
    const char *const *files = request->files;
    if (!matrix_glance(files[ROLE_A], &of_a) || !matrix_glance(files[ROLE_B], &of_b) ||
        (files[ROLE_MASK] && !matrix_glance(files[ROLE_MASK], &of_mask)))
        return (Cost){0};
    const MatrixHeader a = of_a.header, b = of_b.header;
    const double inner = fmax((double)(request->op_a == OP_NONE ? a.column_count : a.row_count), 1);
    const double rows = (double)a.row_count * (double)a.column_count / inner;
    const double places = rows * (double)b.row_count * (double)b.column_count / inner;
    const double in_a = expanded_entries(&a), in_b = expanded_entries(&b);
    const SelectionRules rules = request->selection;
    const bool sieved = files[ROLE_MASK] || rules.top || rules.has_min;
    const double padded =
        padded_products(shape_foreseen(&a, request->op_a), shape_foreseen(&b, request->op_b));
    const double products =
        in_a * in_b / inner * (sieved && padded == 0 ? USUAL_SKEW_IF_SIEVED : 1);
    Cost cost =
        cost_of((Work){in_a + in_b, 0, products, fmin(products / USUAL_TERMS_PER_RESULT, places),
                       rows, files[ROLE_MASK] ? expanded_entries(&of_mask.header) : -1, rules,
                       request->count_only, sieved, .padded_products = padded});
    cost.core_seconds_before = fmax(of_a.core_seconds, of_b.core_seconds);
    return cost;
}

static Error *sample_terms_per_result(const Csr *a, const Csr *b, double *terms_per_result) {
    SCOPED_MEMORY uint8_t *last_sample = NULL; // for each column, counted from 1
    TRY(ALLOCATE_ZEROED(last_sample, b->column_count));
    double terms = 1, results = 1;
    const int64_t samples = smaller(SAMPLED_ROWS, a->row_count / SAMPLED_ROWS);
    for (uint8_t sample = 1; sample <= samples && terms < MOST_SAMPLED_PRODUCTS; sample++) {
        const RowView row = csr_row(a, random_below(0, sample, a->row_count));
        for (int64_t i = 0; i < row.length; i++) {
            const RowView of_b = csr_row(b, row.columns[i]);
            terms += (double)of_b.length;
            for (int64_t j = 0; j < of_b.length; j++) {
                results += last_sample[of_b.columns[j]] != sample;
                last_sample[of_b.columns[j]] = sample;
            }
        }
    }
    *terms_per_result = terms / results;
    return NULL;
}

Error *product_cost(const Product *product, double multiplications, bool count_only, Cost *cost) {
    const Csr *a = product->a, *b = product->b;
    const Epilogue *epilogue = &product->epilogue;
    double terms_per_result = USUAL_TERMS_PER_RESULT;
    if (product->op_a == OP_NONE && product->op_b == OP_NONE && !epilogue->mask &&
        multiplications > SAMPLED_FROM_PRODUCTS)
        TRY(sample_terms_per_result(a, b, &terms_per_result));
    const double rows = op_rows(a, product->op_a);
    *cost = cost_of((Work){
        .operand_entries = (double)(a->nnz + (a != b) * b->nnz),
        .transposed_entries =
            (double)((product->op_a != OP_NONE) * a->nnz + (product->op_b != OP_NONE) * b->nnz),
        .products = multiplications,
        .sums = fmin(multiplications / terms_per_result, rows * op_columns(b, product->op_b)),
        .rows = rows,
        .mask_entries = epilogue->mask ? (double)epilogue->mask->nnz : -1,
        .rules = epilogue->rules,
        .count_only = count_only,
        .needs_values = epilogue_changes_pattern(epilogue),
        .double_operations = type_is_single(a->type)    ? 0
                             : type_is_complex(a->type) ? 4
                                                        : 1,
        .padded_products = padded_products(shape_of(a, product->op_a), shape_of(b, product->op_b)),
    });
    return NULL;
}
