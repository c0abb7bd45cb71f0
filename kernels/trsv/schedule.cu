#include "trsv/schedule.cuh"

#include "primitives/device_wide.cuh"
#include "primitives/search.cuh"

namespace {

// The rows of a slice have the same key: their section, their level, and whether they are long.
__global__ void make_keys(OrderedTriangle t, const unsigned *levels, int section_rows,
                          int level_bits, uint64_t *keys, int64_t *rows) {
    const int64_t position = thread_in_grid();
    if (position >= t.matrix.row_count)
        return;
    const int row = t.row_at(int(position));
    const uint64_t section = section_rows ? position / section_rows : 0;
    keys[position] = (section << level_bits | levels[row]) << 1 | t.is_long(row);
    rows[position] = row;
}

__global__ void list_rows(OrderedTriangle t, const uint64_t *keys, const int64_t *order,
                          ScheduledRow *rows, int64_t *starts_slice) {
    const int64_t place = thread_in_grid();
    if (place >= t.matrix.row_count)
        return;
    const int row = int(order[place]), per_slice = t.is_long(row) ? 1 : WARP / t.team_lanes;
    rows[place] = {t.diagonal(row), row, t.dependencies(row)};
    starts_slice[place] =
        (place - lower_bound(keys, int64_t(0), place, keys[place])) % per_slice == 0;
}

__global__ void list_slices(const uint64_t *keys, const int64_t *slices_before, int row_count,
                            int *starts) {
    const int64_t place = thread_in_grid();
    if (place == row_count ||
        (place < row_count && slices_before[place + 1] > slices_before[place]))
        starts[slices_before[place]] =
            place < row_count && keys[place] % 2 ? ~int(place) : int(place);
}

// Whole waves of sections, which are as few as shared memory allows.
int rows_per_section(const Csr &matrix) {
    const int64_t most = int64_t(device_limits().shared_bytes / type_size(matrix.type));
    const int64_t wave = device_limits().multiprocessors;
    const int64_t waves = larger(divide_up(matrix.row_count, most * wave), 1);
    return int(larger(divide_up(matrix.row_count, waves * wave), LEAST_SECTION_ROWS));
}

} // namespace

Error *Schedule::build(const OrderedTriangle &triangle, const unsigned *levels, bool in_sections) {
    const int count = triangle.matrix.row_count, level_bits = bits_for(count + 1LL);
    const int section_rows = in_sections ? rows_per_section(triangle.matrix) : 0;
    KeyedValues order;
    TRY(order.allocate(count));
    TRY(rows.allocate(count));
    TRY(slices_before.allocate(count + 1LL));
    TRY(launch(make_keys, item_grid(count), triangle, levels, section_rows, level_bits,
               order.keys.get(), order.values.get()));
    TRY(order.sort(count,
                   (section_rows ? bits_for(divide_up(count, section_rows)) : 0) + level_bits + 1));
    TRY(launch(list_rows, item_grid(count), triangle, order.keys.get(), order.values.get(),
               rows.get(), slices_before.get()));
    int64_t slice_count = 0;
    TRY(exclusive_sum(slices_before.get(), count + 1LL, &slice_count));
    TRY(slice_starts.allocate(slice_count + 1));
    view = {triangle,   section_rows,       slice_count,
            rows.get(), slice_starts.get(), slices_before.get()};
    return launch(list_slices, item_grid(count + 1LL), order.keys.get(), slices_before.get(), count,
                  slice_starts.get());
}
