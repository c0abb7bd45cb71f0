// A family is a number of slots, and a function from a slot to the entry in it, if any.
#include "gen/families.h"

#include "backend/engine.h"
#include "base/memory.h"
#include "base/random.h"
#include "matrix/convert.h"

enum { FEM_UNKNOWNS = 3, CIRCUIT_HUBS = 12, CIRCUIT_HUB_LENGTH = 2500, CIRCUIT_SCALE = 20 };
enum { BAND_SPREAD = 100 };
enum { TOLERATED_SHORTFALL = 50 }; // one entry in so many

typedef struct {
    int64_t rows, columns, side;
    int64_t slots; // at first; a family that is random has as many more as are wanted
    uint64_t seed;
    int64_t spread;
} Shape;

typedef struct {
    int64_t row, column;
} Entry;

static const Entry NO_ENTRY = {-1, -1};

// The node that is `step` away in a cube, with steps of -1, 0 or 1 as base-3 digits. Or -1.
static int64_t cube_neighbour(const Shape *shape, int64_t node, int64_t step) {
    int64_t neighbour = 0;
    for (int64_t axis = 0, stride = 1; axis < 3; axis++, stride *= shape->side, step /= 3) {
        const int64_t place = node / stride % shape->side + step % 3 - 1;
        if (place < 0 || place >= shape->side)
            return -1;
        neighbour += place * stride;
    }
    return neighbour;
}

static Entry stencil7(const Shape *shape, int64_t slot) {
    static const int steps[] = {4, 10, 12, 13, 14, 16, 22};
    return (Entry){slot / 7, cube_neighbour(shape, slot / 7, steps[slot % 7])};
}

static Entry stencil27(const Shape *shape, int64_t slot) {
    return (Entry){slot / 27, cube_neighbour(shape, slot / 27, slot % 27)};
}

static Entry fem(const Shape *shape, int64_t slot) {
    const int64_t row = slot / FEM_UNKNOWNS / 27;
    const int64_t node = cube_neighbour(shape, row / FEM_UNKNOWNS, slot / FEM_UNKNOWNS % 27);
    return node < 0 ? NO_ENTRY : (Entry){row, node * FEM_UNKNOWNS + slot % FEM_UNKNOWNS};
}

// A square grid whose cells are each cut by one diagonal or the other.
static Entry mesh(const Shape *shape, int64_t slot) {
    const int64_t row = slot / 9, side = shape->side, x = row % side, y = row / side;
    const int64_t to_x = x + slot % 3 - 1, to_y = y + slot / 3 % 3 - 1;
    if (smaller(to_x, to_y) < 0 || larger(to_x, to_y) >= side)
        return NO_ENTRY;
    const int64_t cell = smaller(y, to_y) * side + smaller(x, to_x);
    const bool rising = to_x - x == to_y - y;
    if (to_x != x && to_y != y && rising != (random_bits(shape->seed, (uint64_t)cell) & 1))
        return NO_ENTRY;
    return (Entry){row, to_y * side + to_x};
}

static Entry uniform(const Shape *shape, int64_t slot) {
    const uint64_t seed = random_bits(shape->seed, (uint64_t)slot);
    return (Entry){random_below(seed, 0, shape->rows), random_below(seed, 1, shape->columns)};
}

static Entry band(const Shape *shape, int64_t slot) {
    const int64_t row = slot % shape->rows, spread = smaller(shape->spread, shape->rows);
    const int64_t first = smaller(larger(row - spread / 2, 0), shape->rows - spread);
    return (Entry){row, first + random_below(shape->seed, (uint64_t)slot, spread)};
}

static int64_t hub_slots(int64_t rows) {
    return 2LL * CIRCUIT_HUBS * smaller(CIRCUIT_HUB_LENGTH, rows / 8);
}

static Entry circuit(const Shape *shape, int64_t slot) {
    const uint64_t seed = random_bits(shape->seed, (uint64_t)slot);
    const int64_t rows = shape->rows, ordinary = shape->slots - hub_slots(rows);
    if (slot >= ordinary && slot < shape->slots) {
        const int64_t hub = random_below(~shape->seed, (uint64_t)slot / 2 % CIRCUIT_HUBS, rows);
        const int64_t other = random_below(seed, 0, rows);
        return slot % 2 ? (Entry){hub, other} : (Entry){other, hub};
    }
    const int64_t row = slot % rows;
    if (slot < rows)
        return (Entry){row, row};
    const double column =
        round((double)row + CIRCUIT_SCALE * tan(M_PI * (random_unit(seed, 0) - 0.5)));
    return column >= 0 && column < (double)rows ? (Entry){row, (int64_t)column} : NO_ENTRY;
}

// Chakrabarti, Zhan and Faloutsos's R-MAT: choose a quadrant, then a quadrant of that, and so on.
static Entry rmat(const Shape *shape, int64_t slot) {
    const uint64_t seed = random_bits(shape->seed, (uint64_t)slot);
    Entry entry;
    uint64_t draws = 0;
    do {
        entry = (Entry){0, 0};
        for (int level = bits_for(shape->rows); level > 0; level--) {
            const double draw = random_unit(seed, draws++);
            const int quadrant = (draw >= 0.55) + (draw >= 0.72) + (draw >= 0.89);
            entry = (Entry){2 * entry.row + quadrant / 2, 2 * entry.column + quadrant % 2};
        }
    } while (larger(entry.row, entry.column) >= shape->rows);
    return entry;
}

typedef struct {
    const char *name;
    Entry (*entry)(const Shape *shape, int64_t slot);
    int dimensions; // of the grid, or 1 for a family that is random
    int rows_per_node;
    int slots_per_row;
} Family;

static const Family families[] = {
    {"stencil7", stencil7, 3, 1, 7},
    {"stencil27", stencil27, 3, 1, 27},
    {"fem", fem, 3, FEM_UNKNOWNS, 27 * FEM_UNKNOWNS},
    {"mesh", mesh, 2, 1, 9},
    {"uniform", uniform, 1, 1, 9},
    {"band", band, 1, 1, 9},
    {"circuit", circuit, 1, 1, 5},
    {"rmat", rmat, 1, 1, 7},
};

Error *family_check_size(int64_t rows, int64_t columns) {
    if (rows > INT32_MAX || columns > INT32_MAX)
        return error_new(ERROR_USAGE, "a generated matrix may have at most %d rows and columns",
                         INT32_MAX);
    return NULL;
}

static Error *shape_of(const Family *family, FamilyRequest request, Shape *shape) {
    const double nodes = (double)request.rows / family->rows_per_node;
    const double side = fmax(1, round(pow(nodes, 1.0 / family->dimensions)));
    const double rows = pow(side, family->dimensions) * family->rows_per_node;
    TRY(family_check_size((int64_t)rows, request.columns));
    const double slots = rows * (request.per_row > 0 ? request.per_row : family->slots_per_row);
    *shape = (Shape){(int64_t)rows,
                     request.columns ? request.columns : (int64_t)rows,
                     (int64_t)side,
                     (int64_t)slots,
                     random_bits(request.seed, 0),
                     request.spread ? request.spread : BAND_SPREAD};
    if (family->entry == circuit)
        shape->slots += hub_slots(shape->rows);
    return NULL;
}

const char *family_name(int index) {
    return index < LENGTH(families) ? families[index].name : NULL;
}

bool family_is_random(int index) {
    return families[index].dimensions == 1;
}

bool family_may_be_oblong(int index) {
    return families[index].entry == uniform;
}

bool family_has_spread(int index) {
    return families[index].entry == band;
}

int family_named(const char *name) {
    int index = LENGTH(families) - 1;
    while (index >= 0 && strcmp(families[index].name, name) != 0)
        index--;
    return index;
}

// Appends the entries of a run of slots.
static Error *draw(const Family *family, const Shape *shape, int64_t first, int64_t count,
                   Coo *pattern) {
    const int64_t before = pattern->nnz;
    SCOPED_MEMORY bool *filled = NULL;
    TRY(RESIZE(pattern->rows, before + count));
    TRY(RESIZE(pattern->columns, before + count));
    TRY(ALLOCATE(filled, pattern->nnz += count));
    memset(filled, true, (size_t)before);
#pragma omp parallel for if (count > PARALLEL_MINIMUM)
    for (int64_t i = 0; i < count; i++) {
        const Entry entry = family->entry(shape, first + i);
        pattern->rows[before + i] = (int32_t)entry.row;
        pattern->columns[before + i] = (int32_t)entry.column;
        filled[before + i] = entry.column >= 0;
    }
    coo_keep(pattern, filled);
    return NULL;
}

// Frees `entries`.
static Error *make_canonical(Coo *entries, Csr *pattern) {
    TRY(engine_sort(cpu_engine, entries, pattern));
    return csr_sum_duplicates(pattern);
}

static Error *add_slots(const Family *family, const Shape *shape, int64_t first, int64_t count,
                        Csr *pattern) {
    SCOPED(coo_free)
    Coo entries = {(int32_t)shape->rows, (int32_t)shape->columns, 0, TYPE_PATTERN,
                   .space = &host_space};
    TRY(pattern->space ? coo_from_csr(pattern, &entries) : coo_allocate(&entries, &host_space));
    TRY(draw(family, shape, first, count, &entries));
    return make_canonical(&entries, pattern);
}

// Takes the first free places in a random order of all.
static Error *fill_free_places(const Shape *shape, int64_t wanted, Csr *pattern) {
    SCOPED(coo_free) Coo entries = {0};
    SCOPED_MEMORY int32_t *rows = NULL;
    Coo view;
    TRY(coo_view_of_csr(pattern, &rows, &view));
    TRY(coo_copy(&view, &host_space, &entries));
    TRY(RESIZE(entries.rows, wanted));
    TRY(RESIZE(entries.columns, wanted));
    for (int64_t i = 0; entries.nnz < wanted; i++) {
        const int64_t place = random_permuted(shape->seed, i, shape->rows * shape->columns);
        const int32_t row = (int32_t)(place / shape->columns),
                      column = (int32_t)(place % shape->columns);
        entries.rows[entries.nnz] = row;
        entries.columns[entries.nnz] = column;
        entries.nnz += !pattern_has(csr_pattern(pattern), row, column);
    }
    csr_free(pattern);
    return make_canonical(&entries, pattern);
}

// Slots that fall on one place leave a dense matrix short of the mean that was asked for. It gets
// more of the family's own for as long as enough of them are new, and then any places.
static Error *make_up_shortfall(const Family *family, const Shape *shape, Csr *pattern) {
    const int64_t wanted = smaller(shape->slots, shape->rows * shape->columns);
    if (wanted - pattern->nnz <= wanted / TOLERATED_SHORTFALL)
        return NULL;
    for (int64_t next = shape->slots; pattern->nnz < wanted;) {
        const int64_t before = pattern->nnz, missing = wanted - before;
        TRY(add_slots(family, shape, next, missing, pattern));
        next += missing;
        if (pattern->nnz - before < divide_up(missing, 4))
            break;
    }
    return pattern->nnz < wanted ? fill_free_places(shape, wanted, pattern) : NULL;
}

Error *family_pattern(int index, FamilyRequest request, Csr *pattern) {
    const Family *family = &families[index];
    Shape shape = {0};
    TRY(shape_of(family, request, &shape));
    TRY(add_slots(family, &shape, 0, shape.slots, pattern));
    // A band keeps to its own places, however few they are.
    return request.per_row > 0 && family->entry != band ? make_up_shortfall(family, &shape, pattern)
                                                        : NULL;
}
