// The segmented sort's huge rows are packed side by side, and go through CUB's stable radix sort by
// (place in the list, column). That keeps each row in its own range, so the n-th sorted entry goes
// to the place in the matrix of the n-th packed one.
#include "primitives/device_wide.cuh"
#include "primitives/packed_rows.cuh"
#include "sort/segmented_sort.cuh"

namespace {

__global__ void __launch_bounds__(TILE_THREADS)
    make_keys(Csr matrix, RowList list, Csr packed, int column_bits, uint64_t *keys,
              int64_t *sources) {
    for_each_packed_entry(matrix, list, packed, [&](PackedEntry entry) {
        sources[entry.at] = entry.source;
        keys[entry.at] = uint64_t(entry.listed) << column_bits | entry.column;
    });
}

template <typename Opaque>
__global__ void __launch_bounds__(TILE_THREADS)
    permute_entries(Csr matrix, RowList list, Csr packed, const int64_t *sources,
                    SortedEntries sorted) {
    for_each_packed_entry(matrix, list, packed, [&](PackedEntry entry) {
        const int64_t from = sources[entry.at];
        store_entry(sorted, entry.source, matrix.columns[from],
                    load_opaque<Opaque>(matrix.values, from));
    });
}

} // namespace

Error *sort_huge_rows(const Csr &matrix, RowList list, int64_t nnz, SortedEntries sorted) {
    if (!list.count)
        return nullptr;
    DeviceArray<int64_t> offsets;
    KeyedValues sources;
    TRY(sources.allocate(nnz));
    Csr packed = {};
    TRY(pack_rows(matrix, list, offsets, &packed));
    packed.nnz = nnz;
    const int column_bits = std::max(bits_for(matrix.column_count), 1);
    TRY(launch(make_keys, tile_grid(nnz), matrix, list, packed, column_bits, sources.keys.get(),
               sources.values.get()));
    TRY(sources.sort(nnz, column_bits + bits_for(list.count)));
    return with_opaque(matrix.type, [&](auto opaque) {
        return launch(permute_entries<decltype(opaque)>, tile_grid(nnz), matrix, list, packed,
                      sources.values.get(), sorted);
    });
}
