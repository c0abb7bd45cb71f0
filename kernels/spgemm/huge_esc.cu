#include "spgemm/huge_esc.cuh"

#include "primitives/device_wide.cuh"
#include "primitives/packed_rows.cuh"

namespace {

// The huge rows' entries in A, packed side by side.
struct HugeEntries {
    int *listed;       // the place of its row in the list
    int64_t *sources;  // its place in A
    int64_t *products; // where its products start
};

// It leaves each entry's number of products, which a prefix sum then turns into their start.
__global__ void __launch_bounds__(TILE_THREADS)
    list_entries(DeviceFactors factors, RowList list, Csr packed, HugeEntries entries) {
    for_each_packed_entry(factors.a, list, packed, [&](PackedEntry entry) {
        const int k = entry.column;
        entries.listed[entry.at] = entry.listed;
        entries.sources[entry.at] = entry.source;
        entries.products[entry.at] = factors.b.offsets[k + 1] - factors.b.offsets[k];
    });
}

// `by_entry` has a row for each packed entry and an entry for each product, so tiles share out the
// products evenly. A product's origin is its packed entry above its place in that row of B.
__global__ void __launch_bounds__(TILE_THREADS)
    expand_products(DeviceFactors factors, HugeEntries entries, Csr by_entry, int column_bits,
                    uint64_t *keys, int64_t *origins) {
    __shared__ int scratch[TILE_ENTRIES];
    const Tile tile(by_entry.nnz);
    int entry[ITEMS];
    tile.find_rows(by_entry, scratch, entry);
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int64_t at = tile.entry(i), within = at - entries.products[entry[i]];
        const int k = factors.a.columns[entries.sources[entry[i]]];
        const int column = factors.b.columns[factors.b.offsets[k] + within];
        if (tile.holds(i)) {
            keys[at] = uint64_t(entries.listed[entry[i]]) << column_bits | column;
            origins[at] = int64_t(entry[i]) << 32 | within;
        }
    }
}

// After the sort, fetches each product's factors and flags the head of each run.
template <typename Scalar>
__global__ void gather_factors(DeviceFactors factors, HugeEntries entries, int64_t products,
                               const uint64_t *keys, const int64_t *origins,
                               FactorPair<Scalar> *pairs, int64_t *heads) {
    const int64_t at = thread_in_grid();
    if (at >= products)
        return;
    const int64_t of_a = entries.sources[origins[at] >> 32];
    const int64_t of_b = factors.b.offsets[factors.a.columns[of_a]] + uint32_t(origins[at]);
    pairs[at] = {static_cast<const Scalar *>(factors.a.values)[of_a],
                 static_cast<const Scalar *>(factors.b.values)[of_b]};
    heads[at] = at == 0 || keys[at] != keys[at - 1];
}

// The sort keeps a row's products within the range where they were expanded, so its nnz is the
// number of runs that start there.
__global__ void symbolic_huge(RowList list, Csr packed, HugeEntries entries, const int64_t *slots,
                              int64_t *first_slots, int64_t *row_nnz) {
    const int64_t listed = thread_in_grid();
    if (listed >= list.count)
        return;
    first_slots[listed] = slots[entries.products[packed.offsets[listed]]];
    row_nnz[list.rows[listed]] =
        slots[entries.products[packed.offsets[listed + 1]]] - first_slots[listed];
}

struct Runs {
    int64_t products;
    int column_bits;
    const int *rows;
    const uint64_t *keys;
    const int64_t *slots, *first_slots;
};

// A thread for each product. Those at the head of a run, in a row of the panel, add it up.
template <typename Scalar>
__global__ void numeric_huge(Runs runs, const FactorPair<Scalar> *pairs, PanelView panel) {
    const int64_t head = thread_in_grid();
    if (head >= runs.products || runs.slots[head + 1] == runs.slots[head])
        return;
    const uint64_t key = runs.keys[head];
    const int listed = int(key >> runs.column_bits), row = runs.rows[listed];
    if (row < panel.first_row || row >= panel.end_row)
        return;
    Scalar sum = {};
    int64_t at = head;
    // Keys are sorted, so one test covers a whole stretch, whose loads can then overlap.
    for (; at + 2 * ITEMS <= runs.products && runs.keys[at + 2 * ITEMS - 1] == key;
         at += 2 * ITEMS) {
#pragma unroll
        for (int i = 0; i < 2 * ITEMS; i++)
            sum = multiply_add(pairs[at + i].a, pairs[at + i].b, sum);
    }
    for (; at < runs.products && runs.keys[at] == key; at++)
        sum = multiply_add(pairs[at].a, pairs[at].b, sum);
    const auto out = panel.row<Scalar>(row);
    const int64_t slot = runs.slots[head] - runs.first_slots[listed];
    out.columns[slot] = int(key % (1ULL << runs.column_bits));
    out.values[slot] = sum;
}

} // namespace

Error *HugeEsc::symbolic(const DeviceFactors &factors, RowList list, int64_t spare_bytes,
                         int64_t *row_nnz) {
    const int64_t most = smaller(HUGE_MOST_PRODUCTS, spare_bytes / HUGE_BYTES_PER_PRODUCT);
    if (!list.count || list.count > HUGE_MOST_ROWS)
        return nullptr;
    DeviceArray<int64_t> offsets, sources, product_starts;
    DeviceArray<int> listed;
    Csr packed = {};
    TRY(pack_rows(factors.a, list, offsets, &packed, &packed.nnz));
    if (packed.nnz > most)
        return nullptr;
    TRY(listed.allocate(packed.nnz));
    TRY(sources.allocate(packed.nnz));
    TRY(product_starts.allocate(packed.nnz + 1));
    const HugeEntries entries = {listed.get(), sources.get(), product_starts.get()};
    TRY(launch(list_entries, tile_grid(packed.nnz), factors, list, packed, entries));
    Csr by_entry = {int(packed.nnz), 0, 0, TYPE_PATTERN, entries.products};
    TRY(exclusive_sum(entries.products, packed.nnz + 1, &by_entry.nnz));
    const int64_t total = by_entry.nnz;
    if (total == 0 || total > most)
        return nullptr;

    column_bits = std::max(bits_for(factors.b.column_count), 1);
    KeyedValues origins;
    TRY(origins.allocate(total));
    TRY(launch(expand_products, tile_grid(total), factors, entries, by_entry, column_bits,
               origins.keys.get(), origins.values.get()));
    TRY(origins.sort(total, column_bits + bits_for(list.count)));
    keys.swap(origins.keys);
    TRY(slots.allocate(total + 1));
    TRY(first_slots.allocate(list.count));
    TRY(rows.allocate(list.count));
    TRY(pairs.allocate(2 * total * type_size(factors.a.type)));
    TRY(copy_on_device(rows.get(), list.rows, list.count));
    TRY(with_scalar(factors.a.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        return launch(gather_factors<Scalar>, item_grid(total), factors, entries, total, keys.get(),
                      origins.values.get(), reinterpret_cast<FactorPair<Scalar> *>(pairs.get()),
                      slots.get());
    }));
    TRY(exclusive_sum(slots.get(), total + 1));
    TRY(launch(symbolic_huge, item_grid(list.count), list, packed, entries, slots.get(),
               first_slots.get(), row_nnz));
    products = total;
    return nullptr;
}

Error *HugeEsc::numeric(const BinLaunch &work, PanelView panel) const {
    Grid grid = item_grid(products);
    grid.stream = work.stream;
    const Runs runs = {products,   column_bits, rows.get(),
                       keys.get(), slots.get(), first_slots.get()};
    return with_scalar(work.factors.a.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        return launch(numeric_huge<Scalar>, grid, runs,
                      reinterpret_cast<const FactorPair<Scalar> *>(pairs.get()), panel);
    });
}
