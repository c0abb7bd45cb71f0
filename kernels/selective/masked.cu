// A masked product by dot products, as in SuiteSparse:GraphBLAS and in triangle counting by
// intersection: it costs what the mask's places cost, and nothing for the rest of the product. See
// SievedFunctions.
//
// A thread takes a place whose shorter list is short, and searches for its entries in the longer
// one. The other places are sorted by their longer list, and go to long_pairs.cu. Both add the
// matches by rising k, so a sum has the bits that it has in the whole product.
#include "selective/masked.cuh"

#include "gpu.cuh"
#include "primitives/collectives.cuh"
#include "primitives/compaction.cuh"

namespace {

// The transpose and the sort's records; and a place's sum, flag and pair, before and after their
// sort.
constexpr int TRANSPOSE_COPIES = 4, PLACE_COPIES = 4;

template <typename Scalar>
__global__ void find_other_than_one(Csr a, Csr b, int *found) {
    const auto differs = [](const Csr &matrix) {
        return thread_in_grid() < matrix.nnz &&
               !is_same(static_cast<const Scalar *>(matrix.values)[thread_in_grid()], Scalar{1});
    };
    if (differs(a) || differs(b))
        *found = true;
}

struct List {
    const int *indices;
    int64_t start;
    int length;
};

DEVICE List list_of(const Csr &lists, int number) {
    const int64_t start = lists.offsets[number];
    return {lists.columns + start, start, int(lists.offsets[number + 1] - start)};
}

template <typename Scalar>
DEVICE void multiply_short_pair(const MaskedLaunch &work, List of_a, List of_b, int64_t entry) {
    const bool a_is_shorter = of_a.length <= of_b.length;
    const List shorter = a_is_shorter ? of_a : of_b, longer = a_is_shorter ? of_b : of_a;
    Scalar sum = {};
    int matches = 0;
    const int lowest = shorter.length ? longer.indices[0] : 0,
              highest = shorter.length ? longer.indices[longer.length - 1] : 0;
    for (int i = 0, at = 0; i < shorter.length; i++) {
        const int k = shorter.indices[i];
        if (k > highest)
            break;
        if (k < lowest ||
            longer.indices[at = lower_bound(longer.indices, at, longer.length - 1, k)] != k)
            continue;
        matches++;
        if (!work.counts)
            sum = multiply_add(static_cast<const Scalar *>(
                                   work.lists[0].values)[of_a.start + (a_is_shorter ? i : at)],
                               static_cast<const Scalar *>(
                                   work.lists[1].values)[of_b.start + (a_is_shorter ? at : i)],
                               sum);
    }
    static_cast<Scalar *>(work.sums.values)[entry] =
        work.counts ? sum_of_ones<Scalar>(matches) : sum;
    work.exists[entry] = matches;
}

template <typename Scalar>
__global__ void __launch_bounds__(TILE_THREADS)
    multiply_short_pairs(const __grid_constant__ MaskedLaunch work, LongPairs pairs) {
    __shared__ int rows[TILE_ENTRIES];
    const Tile tile(work.sums.nnz);
    tile.for_each_entry(
        work.sums, [](int row, int64_t, int64_t, bool) { return row; },
        [&](int at, int row) { rows[at] = row; });
#pragma unroll 1
    for (int i = 0; i < ITEMS; i++) {
        const int64_t entry = tile.entry(i);
        const int row = rows[entry - tile.origin], column = work.sums.columns[entry];
        const List of_b = list_of(work.lists[1], column);
        List of_a = list_of(work.lists[0], work.first_row + row);
        if (!selection_keeps_place(&work.selection, row, column))
            of_a.length = 0;
        const bool is_long = tile.holds(i) && min(of_a.length, of_b.length) > SHORT_LIST;
        const int64_t place = warp_claim(is_long, pairs.count);
        if (is_long) {
            const int side = of_b.length > of_a.length, numbers[] = {work.first_row + row, column};
            pairs.keys[place] = uint64_t(side ? numbers[1] : numbers[0]) << 1 | side;
            pairs.values[place] = entry << 32 | (side ? numbers[0] : numbers[1]);
        } else if (tile.holds(i)) {
            multiply_short_pair<Scalar>(work, of_a, of_b, entry);
        }
    }
}

struct Exists {
    const bool *flags;

    DEVICE bool operator()(int, int64_t entry) const {
        return flags[entry];
    }
};

struct MaskedPlan {
    Csr a;
    Selection selection;
    int column_count;
    bool counts = false;
    Csr transposed = {};

    ~MaskedPlan() {
        csr_free(&transposed);
    }
};

Error *prepare(const Csr *a, const Csr *b, const Sieve *sieve, int64_t spare_bytes, void **handle) {
    if (TRANSPOSE_COPIES * csr_bytes(b) + b->column_count * int64_t(sizeof(int64_t)) > spare_bytes)
        return nullptr;
    MaskedPlan *plan = nullptr;
    TRY(create(handle, &plan, *a, sieve->selection, b->column_count));
    DeviceArray<int> device_found;
    int has_other_values = 0;
    TRY(device_found.allocate_zeroed(1));
    TRY(with_scalar(a->type, [&](auto scalar) {
        return launch(find_other_than_one<decltype(scalar)>, item_grid(larger(a->nnz, b->nnz)), *a,
                      *b, device_found.get());
    }));
    TRY(fetch(&has_other_values, device_found.get()));
    plan->counts = !has_other_values;
    Csr wanted = *b;
    wanted.type = plan->counts ? TYPE_PATTERN : b->type;
    return gpu_transpose(&wanted, false, &plan->transposed);
}

// Halves the rows until their places fit, or there is one. `bounds` gets their first and last
// offset.
Error *rows_that_fit(const int64_t *offsets, int64_t most_places, int *rows, int64_t (&bounds)[2]) {
    TRY(fetch(&bounds[0], offsets));
    for (;; *rows /= 2) {
        TRY(fetch(&bounds[1], offsets + *rows));
        if (bounds[1] - bounds[0] <= most_places || *rows == 1)
            return nullptr;
    }
}

Error *multiply_pairs(const MaskedLaunch &work) {
    KeyedValues pairs;
    DeviceArray<unsigned long long> device_count;
    int64_t count = 0;
    TRY(pairs.allocate(work.sums.nnz));
    TRY(device_count.allocate_zeroed(1));
    TRY(with_scalar(work.sums.type, [&](auto scalar) {
        return launch(multiply_short_pairs<decltype(scalar)>, tile_grid(work.sums.nnz), work,
                      LongPairs{pairs.keys.get(), pairs.values.get(), device_count.get()});
    }));
    TRY(fetch(&count, reinterpret_cast<const int64_t *>(device_count.get())));
    if (!count)
        return nullptr;
    TRY(pairs.sort(count, 1 + bits_for(larger(work.lists[0].row_count, work.lists[1].row_count))));
    return multiply_long_pairs(work, {pairs.keys.get(), pairs.values.get()}, count);
}

Error *compute_rows(void *handle, int32_t first, int32_t end, int64_t most_nnz, Csr *panel) {
    const MaskedPlan &plan = *static_cast<MaskedPlan *>(handle);
    Selection selection = selection_from_row(plan.selection, first);
    const Pattern mask = std::exchange(selection.mask, {});
    int rows = end - first;
    int64_t bounds[2];
    TRY(rows_that_fit(mask.offsets, smaller(most_nnz / PLACE_COPIES, INT32_MAX), &rows, bounds));
    const int64_t places = bounds[1] - bounds[0];
    DeviceArray<int64_t> offsets;
    DeviceArray<char> sums;
    DeviceArray<bool> exists;
    TRY(offsets.allocate(rows + 1LL));
    TRY(sums.allocate(places * int64_t(type_size(plan.a.type))));
    TRY(exists.allocate(places));
    TRY(device_convert_indices(
        {&device_space, offsets.get(), sizeof(int64_t)},
        {&device_space, const_cast<int64_t *>(mask.offsets), sizeof(int64_t)}, rows + 1LL, true));
    const Csr in_places = {rows,          plan.column_count,
                           places,        plan.a.type,
                           offsets.get(), const_cast<int *>(mask.columns) + bounds[0],
                           sums.get(),    &device_space};
    TRY(multiply_pairs(
        {{plan.a, plan.transposed}, plan.counts, selection, first, in_places, exists.get()}));
    return compact(in_places, Exists{exists.get()}, panel);
}

} // namespace

const SievedFunctions gpu_masked = {prepare, compute_rows, destroy<MaskedPlan>};
