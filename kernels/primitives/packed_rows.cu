#include "primitives/packed_rows.cuh"

#include "primitives/device_wide.cuh"

namespace {

__global__ void listed_row_nnz(Csr matrix, RowList list, int64_t *lengths) {
    const int64_t listed = thread_in_grid();
    if (listed < list.count)
        lengths[listed] = matrix.offsets[list.rows[listed] + 1] - matrix.offsets[list.rows[listed]];
}

} // namespace

Error *pack_rows(const Csr &matrix, RowList list, DeviceArray<int64_t> &offsets, Csr *packed,
                 int64_t *nnz) {
    TRY(offsets.allocate(list.count + 1LL));
    *packed = {list.count, matrix.column_count, 0, TYPE_PATTERN, offsets.get()};
    TRY(launch(listed_row_nnz, item_grid(list.count), matrix, list, offsets.get()));
    return exclusive_sum(offsets.get(), list.count + 1LL, nnz);
}
