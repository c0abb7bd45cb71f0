#include "spmm/slices.cuh"

#include "primitives/device_wide.cuh"

namespace {

struct OrderedPieces {
    const Piece *list;
    const int64_t *order;
    int64_t count;

    DEVICE Piece operator[](int64_t place) const {
        return place < count ? list[order[place]] : Piece{0, 0, NO_TARGET};
    }
};

// A thread takes a piece. It leaves each slice's size in place of its start.
__global__ void measure_slices(OrderedPieces pieces, SliceView slices) {
    const int64_t place = thread_in_grid();
    const Piece piece = pieces[place];
    int longest = piece.length;
    for (int distance = 1; distance < slices.teams; distance *= 2)
        longest = max(longest, __shfl_xor_sync(ALL_LANES, longest, distance));
    if (place >= slices.count * slices.teams)
        return;
    slices.targets[place] = piece.target;
    if (place % slices.teams == 0)
        slices.starts[place / slices.teams] = int64_t(longest) * slices.teams;
}

// A warp takes a slice.
template <typename Scalar>
__global__ void fill_slices(Csr matrix, OrderedPieces pieces, SliceView slices) {
    const int64_t slice = thread_in_grid() / WARP;
    if (slice >= slices.count)
        return;
    const Piece piece = pieces[slice * slices.teams + lane_id() % slices.teams];
    int step = lane_id() / slices.teams;
    for (int64_t at = slices.starts[slice] + lane_id(); at < slices.starts[slice + 1];
         at += WARP, step += WARP / slices.teams) {
        const bool exists = step < piece.length;
        slices.columns[at] = exists ? matrix.columns[piece.first + step] : BLANK_COLUMN;
        static_cast<Scalar *>(slices.values)[at] =
            exists ? static_cast<const Scalar *>(matrix.values)[piece.first + step] : Scalar{};
    }
}

} // namespace

Error *Slices::build(const Csr &matrix, const Pieces &pieces, int teams) {
    const OrderedPieces ordered = {pieces.list.get(), pieces.order.values.get(), pieces.count};
    const int64_t count = divide_up(pieces.count, teams);
    TRY(starts.allocate(count + 1));
    TRY(targets.allocate(count * teams));
    view = {count, teams, starts.get(), targets.get()};
    TRY(launch(measure_slices, item_grid(count * teams), ordered, view));
    int64_t padded_nnz = 0;
    TRY(exclusive_sum(view.starts, count + 1, &padded_nnz));
    TRY(columns.allocate(padded_nnz));
    TRY(values.allocate(padded_nnz * int64_t(type_size(matrix.type))));
    view.columns = columns.get();
    view.values = values.get();
    return with_scalar(matrix.type, [&](auto scalar) {
        return launch(fill_slices<decltype(scalar)>, item_grid(count * WARP), matrix, ordered,
                      view);
    });
}
