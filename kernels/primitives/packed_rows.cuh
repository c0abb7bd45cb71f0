// Sets some rows of a matrix side by side, so that the whole device can share out their entries.
// Only their offsets are stored: the entries stay where they are.
#pragma once

#include "primitives/binning.cuh"
#include "primitives/nnz_split.cuh"

// `packed` gets the shape and the offsets of the listed rows. Its nnz is left to the caller, who
// may ask for it, and so wait for the device.
Error *pack_rows(const Csr &matrix, RowList list, DeviceArray<int64_t> &offsets, Csr *packed,
                 int64_t *nnz = nullptr);

struct PackedEntry {
    int64_t at;     // its place among the packed entries
    int64_t source; // its place in the matrix
    int listed;     // the place of its row in the list
    int column;
};

// Calls visit(PackedEntry) for each entry of the block's tile, in a tile_grid over `packed`.
template <typename Visit>
DEVICE void for_each_packed_entry(const Csr &matrix, RowList list, const Csr &packed, Visit visit) {
    __shared__ int scratch[TILE_ENTRIES];
    const Tile tile(packed.nnz);
    int listed[ITEMS];
    tile.find_rows(packed, scratch, listed);
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int64_t at = tile.entry(i);
        const int64_t source =
            matrix.offsets[list.rows[listed[i]]] + at - packed.offsets[listed[i]];
        if (tile.holds(i))
            visit(PackedEntry{at, source, listed[i], matrix.columns[source]});
    }
}
