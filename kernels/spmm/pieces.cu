#include "spmm/pieces.cuh"

namespace {

// Counts of partial sums and of split rows share a word, so that one prefix sum serves both.
constexpr int PARTIALS_SHIFT = 32;
constexpr int CLASS_BITS = 6;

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

__global__ void cut_rows(Csr matrix, const int64_t *before, Piece *pieces, SplitRow *split_rows) {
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
    }
}

// Within a window, the longer pieces come first. Lengths count as alike within half an octave,
// which is a float's exponent and the first bit after it.
__global__ void make_keys(const Piece *pieces, int64_t count, uint64_t *keys, int64_t *places) {
    const int64_t place = thread_in_grid();
    if (place >= count)
        return;
    const int length_class = __float_as_int(float(pieces[place].length + 4)) >> 22;
    keys[place] =
        uint64_t(place >> WINDOW_BITS) << CLASS_BITS | (~length_class & ((1 << CLASS_BITS) - 1));
    places[place] = place;
}

} // namespace

Error *Pieces::build(const Csr &matrix, Splits &splits) {
    const int64_t rows = matrix.row_count;
    const int longest =
        int(std::clamp<int64_t>(2 * matrix.nnz / larger(rows, 1), LEAST_PIECE, MOST_PIECE));
    DeviceArray<int64_t> before;
    int64_t totals = 0;
    TRY(before.allocate(rows + 1));
    TRY(launch(count_partials, item_grid(rows), matrix, longest, before.get()));
    TRY(exclusive_sum(before.get(), rows + 1, &totals));
    splits.partial_count = partials_of(totals);
    splits.row_count = splits_of(totals);
    count = rows + splits.partial_count - splits.row_count;

    TRY(splits.rows.allocate(splits.row_count));
    TRY(list.allocate(count));
    TRY(order.allocate(count));
    TRY(launch(cut_rows, item_grid(rows), matrix, before.get(), list.get(), splits.rows.get()));
    TRY(launch(make_keys, item_grid(count), list.get(), count, order.keys.get(),
               order.values.get()));
    return order.sort(count, bits_for((count >> WINDOW_BITS) + 1) + CLASS_BITS);
}
