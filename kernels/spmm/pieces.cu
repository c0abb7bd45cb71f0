#include "spmm/pieces.cuh"

#include "primitives/device_wide.cuh"

namespace {

// Counts of partial sums and of split rows share a word, so that one prefix sum serves both.
constexpr int PARTIALS_SHIFT = 32;

HOST_DEVICE int partials_of(int64_t counts) {
    return int(counts >> PARTIALS_SHIFT);
}

HOST_DEVICE int splits_of(int64_t counts) {
    return int(uint32_t(counts));
}

// A row's pieces are summed one after another, as a piece's entries are. So a huge row ends soonest
// with as many pieces as each has entries.
__global__ void count_partials(Csr matrix, int longest, int64_t *counts) {
    const int64_t row = thread_in_grid();
    if (row >= matrix.row_count)
        return;
    const int length = int(matrix.offsets[row + 1] - matrix.offsets[row]);
    const int64_t pieces = min((length - 1) / longest + 1, int(sqrtf(float(length))));
    counts[row] = pieces > 1 ? pieces << PARTIALS_SHIFT | 1 : 0;
}

// Within a window, longer pieces come first.
DEVICE uint64_t key_of(int64_t place, int length, int window_bits) {
    constexpr int CLASSES = 1 << LENGTH_CLASS_BITS;
    return (place >> window_bits) * CLASSES + max(CLASSES - 1 - width_of((length + 3) / 4), 0);
}

__global__ void cut_rows(Csr matrix, const int64_t *before, Piece *pieces, SplitRow *split_rows,
                         uint64_t *keys, int64_t *places, int window_bits) {
    if (thread_in_grid() >= matrix.row_count)
        return;
    const int row = int(thread_in_grid()), first_partial = partials_of(before[row]);
    const int partials = partials_of(before[row + 1]) - first_partial, count = max(partials, 1);
    const int64_t first = matrix.offsets[row], length = matrix.offsets[row + 1] - first;
    if (partials)
        split_rows[splits_of(before[row])] = {row, first_partial, partials};
    for (int i = 0; i < count; i++) {
        const int64_t place = int64_t(row) + first_partial - splits_of(before[row]) + i;
        const int64_t start = length * i / count, end = length * (i + 1) / count;
        pieces[place] = {first + start, int(end - start), partials ? ~(first_partial + i) : row};
        keys[place] = key_of(place, int(end - start), window_bits);
        places[place] = place;
    }
}

__global__ void permute_pieces(const Piece *from, const int64_t *order, int64_t count, Piece *to) {
    if (thread_in_grid() < count)
        to[thread_in_grid()] = from[order[thread_in_grid()]];
}

} // namespace

Error *Pieces::build(const Csr &matrix) {
    const int64_t rows = matrix.row_count;
    const int longest = int(
        std::clamp<int64_t>(2 * matrix.nnz / larger(rows, 1), spmm_tune.least_piece, MOST_PIECE));
    DeviceArray<int64_t> before, places, order;
    int64_t totals = 0;
    TRY(before.allocate(rows + 1));
    TRY(launch(count_partials, item_grid(rows), matrix, longest, before.get()));
    TRY(exclusive_sum(before.get(), rows + 1));
    TRY(fetch(&totals, before.get() + rows));
    partial_count = partials_of(totals);
    split_count = splits_of(totals);
    count = rows + partial_count - split_count;

    DeviceArray<Piece> unsorted;
    DeviceArray<uint64_t> keys, sorted_keys;
    TRY(split_rows.allocate(split_count));
    TRY(list.allocate(count));
    TRY(unsorted.allocate(count));
    TRY(keys.allocate(count));
    TRY(sorted_keys.allocate(count));
    TRY(places.allocate(count));
    TRY(order.allocate(count));
    TRY(launch(cut_rows, item_grid(rows), matrix, before.get(), unsorted.get(), split_rows.get(),
               keys.get(), places.get(), spmm_tune.window_bits));
    TRY(radix_sort(keys.get(), sorted_keys.get(), places.get(), order.get(), count,
                   bits_for((count >> spmm_tune.window_bits) + 1) + LENGTH_CLASS_BITS));
    return launch(permute_pieces, item_grid(count), unsorted.get(), order.get(), count, list.get());
}
