#include "gen/awkward.h"

#include "backend/engine.h"
#include "base/random.h"
#include "gen/derive.h"
#include "matrix/convert.h"

// These keep A times its transpose small, whatever the trait.
enum { MOST_ROW_BITS = 10, MOST_WIDTH_BITS = 16, USUAL_LENGTH = 6 };

typedef enum {
    EMPTY_LINES,   // long runs of empty rows, the first and the last among them, and empty columns
    POWER_LENGTHS, // rows just short of, at and just past the sizes of warps, blocks and tables
    HUGE_ROW,      // one full row among short ones
    FULL_COLUMN,   // which every product meets
    STRIDED_COLUMNS, // multiples of a power of two, which collide in hash tables and banks
    LAST_COLUMNS,    // everything at the far edge
    ZEROS,           // stored zeros, and values of 1 and -1, whose sums cancel
    THIN,            // a dimension of 0 or 1
    TRAITS,
} Trait;

typedef struct {
    uint64_t seed, draws;
} Dice;

static int64_t roll(Dice *dice, int64_t limit) {
    return random_below(dice->seed, dice->draws++, limit);
}

static int64_t near_power_of_two(Dice *dice, int least_bits, int most_bits) {
    const int64_t power = 1LL << (least_bits + roll(dice, most_bits - least_bits + 1));
    return power + roll(dice, 3) - 1;
}

static void choose_shape(Dice *dice, Trait trait, FamilyRequest request, Coo *entries) {
    int64_t rows = near_power_of_two(dice, 3, MOST_ROW_BITS), columns = rows;
    if (trait == HUGE_ROW)
        columns = near_power_of_two(dice, MOST_ROW_BITS, MOST_WIDTH_BITS);
    else if (roll(dice, 2))
        columns = near_power_of_two(dice, 3, MOST_WIDTH_BITS);
    if (trait == THIN) {
        int64_t *thin = roll(dice, 2) ? &rows : &columns;
        *thin = roll(dice, 2);
    }
    entries->row_count = (int32_t)(request.rows ? request.rows : rows);
    entries->column_count = (int32_t)(request.columns ? request.columns
                                      : request.rows  ? request.rows
                                                      : columns);
}

// A row has `length` different multiples of the stride, among so many from the first column on.
typedef struct {
    int64_t length, first, stride, choices;
} RowPlan;

static RowPlan plan_row(Dice *dice, Trait trait, const Coo *entries, int64_t row,
                        uint64_t trait_seed) {
    const int64_t rows = entries->row_count, columns = entries->column_count;
    RowPlan plan = {roll(dice, 2LL * USUAL_LENGTH), 0, 1, columns};
    if (trait == EMPTY_LINES) {
        const bool is_empty =
            !row || row == rows - 1 || random_bits(trait_seed, row * 7 / rows) % 2;
        plan = (RowPlan){is_empty ? 0 : plan.length, columns / 4, 1, columns / 2};
    } else if (trait == POWER_LENGTHS && !roll(dice, 4)) {
        plan.length = near_power_of_two(dice, 1, MOST_ROW_BITS);
    } else if (trait == HUGE_ROW && row == (int64_t)(trait_seed % rows)) {
        plan.length = columns;
    } else if (trait == STRIDED_COLUMNS) {
        plan.stride = 32LL << trait_seed % 6;
        plan.choices = divide_up(columns, plan.stride);
    } else if (trait == LAST_COLUMNS || trait == ZEROS) {
        plan.choices = smaller(columns, 4LL * USUAL_LENGTH);
        plan.first = columns - plan.choices;
    }
    plan.length = smaller(plan.length, plan.choices);
    return plan;
}

static Error *draw_entries(Dice *dice, Trait trait, Coo *entries) {
    const uint64_t trait_seed = random_bits(dice->seed, dice->draws++);
    const bool has_full_column = trait == FULL_COLUMN && entries->column_count;
    for (int64_t row = 0, room = 0; row < entries->row_count; row++) {
        const RowPlan plan = plan_row(dice, trait, entries, row, trait_seed);
        const int64_t needed = entries->nnz + plan.length + has_full_column;
        if (needed > room) {
            TRY(RESIZE(entries->rows, room = 2 * needed));
            TRY(RESIZE(entries->columns, room));
        }
        for (int64_t i = 0; entries->nnz < needed; i++) {
            const uint64_t order = random_bits(~trait_seed, (uint64_t)row);
            entries->rows[entries->nnz] = (int32_t)row;
            entries->columns[entries->nnz++] =
                (int32_t)(i < plan.length
                              ? plan.first + plan.stride * random_permuted(order, i, plan.choices)
                              : (int64_t)(trait_seed % entries->column_count));
        }
    }
    return NULL;
}

Error *awkward_matrix(FamilyRequest request, ValueType type, Csr *matrix) {
    Dice dice = {random_bits(request.seed, 0)};
    const Trait trait = (Trait)(request.seed % TRAITS);
    SCOPED(coo_free) Coo entries = {.type = TYPE_PATTERN};
    TRY(coo_allocate(&entries, &host_space));
    choose_shape(&dice, trait, request, &entries);
    TRY(draw_entries(&dice, trait, &entries));
    TRY(engine_sort(cpu_engine, &entries, matrix));
    TRY(csr_sum_duplicates(matrix));
    TRY(gen_random_values(matrix, type, request.seed));
    for (int64_t i = 0; trait == ZEROS && i < matrix->nnz; i++)
        value_set(matrix->values, type, i, (ComplexDouble){(double)(roll(&dice, 3) - 1), 0});
    return NULL;
}
