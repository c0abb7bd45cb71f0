// The sum of two sparse panels, in one pass along a merge path.
//
// The path takes each row's entries of both panels in order of column, and then the row's end. Any
// point on it can be found by two binary searches, so blocks, and then threads, take equally many
// steps whatever the lengths of the rows. That is the method of Merrill and Garland, "Merge-based
// parallel sparse matrix-vector multiplication" (2016), with a second list of entries. As in
// moderngpu's balanced path, no cut parts two entries that share a place.
//
// A block learns where its entries go by decoupled look-back. So nothing is counted beforehand, and
// the sum has room for the entries of both panels. Each of its values is written by one thread.
#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/look_back.cuh"
#include "primitives/search.cuh"
#include "stages/stages.cuh"
#include "stages/tuning.cuh"

namespace {

constexpr int TILE_STEPS = ADD_THREADS * ADD_STEPS;

// So many entries of each panel, and so many rows' ends, lie behind a point on the path.
template <typename Index>
struct PathPoint {
    Index own, other;
    int row;
};

template <typename Index>
struct RowEnd {
    Index own, other;
};

// Both panels, or what a tile has of them. The last row's end is never reached.
template <typename Index, typename EndOf>
struct Path {
    const int *own_columns, *other_columns;
    int last_row;
    EndOf end_of;

    DEVICE PathPoint<Index> point_at(Index steps) const {
        const int row = first_where(0, last_row, [&](int r) {
            const auto end = end_of(r);
            return end.own + end.other + r >= steps;
        });
        const auto start = row ? end_of(row - 1) : decltype(end_of(0)){}, end = end_of(row);
        const Index entries = min(steps - row, Index(end.own + end.other));
        const Index own = first_where(
            max(Index(start.own), entries - end.other), min(Index(end.own), entries - start.other),
            [&](Index i) { return own_columns[i] > other_columns[entries - 1 - i]; });
        const Index other = entries - own;
        const bool parts_pair =
            own > start.own && other < end.other && own_columns[own - 1] == other_columns[other];
        return {own, other + parts_pair, row};
    }
};

template <typename Index, typename EndOf>
DEVICE Path<Index, EndOf> path_of(const int *own, const int *other, int last_row, EndOf end_of) {
    return {own, other, last_row, end_of};
}

// A thread finds the start of a tile, and clears its status.
__global__ void cut_path(Csr panel, Csr addend, int64_t tiles, PathPoint<int64_t> *cuts,
                         Count *statuses) {
    const int64_t tile = thread_in_grid();
    if (tile > tiles)
        return;
    const auto path =
        path_of<int64_t>(panel.columns, addend.columns, panel.row_count, [&](int row) {
            const int next = min(row, panel.row_count - 1) + 1;
            return RowEnd<int64_t>{panel.offsets[next], addend.offsets[next]};
        });
    cuts[tile] = path.point_at(tile * TILE_STEPS);
    statuses[tile] = 0;
}

// The entries of the tile that one of the sum's comes from.
struct alignas(4) Sources {
    static constexpr uint16_t NONE = UINT16_MAX;
    uint16_t own, other;
};

struct alignas(4) TileRowEnd {
    uint16_t own, other;
};

// A pair across its end gives a tile one more step.
struct TileShared {
    int columns[TILE_STEPS + 3];
    TileRowEnd ends[TILE_STEPS + 1];
    Sources sources[TILE_STEPS];
    int scratch[ADD_THREADS / WARP];
    int64_t before;
};

template <typename Scalar>
__global__ void LAUNCH_BOUNDS(ADD_THREADS, sizeof(Scalar) > 8 ? 1 : ADD_BLOCKS_PER_SM)
    merge_tiles(Csr panel, Csr addend, Scalar beta, const PathPoint<int64_t> *cuts, Count *statuses,
                Csr sum) {
    static_assert(TILE_STEPS < Sources::NONE);
    __shared__ TileShared shared;
    const int64_t tile = take_ticket(reinterpret_cast<unsigned *>(&statuses[gridDim.x]));
    const WarpLookBack look_back = {statuses};
    const PathPoint<int64_t> first = cuts[tile], last = cuts[tile + 1];
    const int own_count = int(last.own - first.own), other_count = int(last.other - first.other);
    const int rows = last.row - first.row, entries = own_count + other_count;
    const int *const own_columns = shared.columns, *const other_columns = own_columns + own_count;
    for (int i = threadIdx.x; i < entries; i += ADD_THREADS)
        start_copy(&shared.columns[i], i < own_count
                                           ? &panel.columns[first.own + i]
                                           : &addend.columns[first.other + i - own_count]);
    if (threadIdx.x == 0)
        shared.ends[rows] = {uint16_t(own_count), uint16_t(other_count)};
    for (int i = threadIdx.x; i < rows; i += ADD_THREADS)
        shared.ends[i] = {uint16_t(load_once(&panel.offsets[first.row + i + 1]) - first.own),
                          uint16_t(load_once(&addend.offsets[first.row + i + 1]) - first.other)};
    finish_copies();
    __syncthreads();

    const int stop = min(int(threadIdx.x + 1) * ADD_STEPS, entries + rows);
    auto [own, other, row] = path_of<int>(own_columns, other_columns, rows, [&](int r) {
                                 return shared.ends[r];
                             }).point_at(min(int(threadIdx.x) * ADD_STEPS, stop));
    const int first_row = row;
    TileRowEnd end = shared.ends[row];
    Sources steps[ADD_STEPS];
    unsigned entry_steps = 0, end_steps = 0;
#pragma unroll
    for (int i = 0; i < ADD_STEPS; i++) {
        if (own + other + row >= stop)
            break;
        const unsigned own_column = own < end.own ? own_columns[own] : UINT32_MAX;
        const unsigned other_column = other < end.other ? other_columns[other] : UINT32_MAX;
        if (min(own_column, other_column) == UINT32_MAX) {
            end = shared.ends[++row];
            end_steps |= 1U << i;
            continue;
        }
        steps[i] = {own_column <= other_column ? uint16_t(own++) : Sources::NONE,
                    other_column <= own_column ? uint16_t(other++) : Sources::NONE};
        entry_steps |= 1U << i;
    }
    const PrefixSum places = block_prefix_sum(__popc(entry_steps), shared.scratch);
    if (threadIdx.x == 0)
        look_back.publish(tile, places.total, false);
    // The barrier in the prefix sum has waited for those who read the rows' ends.
    int *const row_ends = reinterpret_cast<int *>(shared.ends);
#pragma unroll
    for (int i = 0, place = places.before, ended = first_row; i < ADD_STEPS; i++) {
        if (entry_steps >> i & 1)
            shared.sources[place++] = steps[i];
        if (end_steps >> i & 1)
            row_ends[ended++] = place;
    }
    __syncthreads();

    Scalar owns[ADD_STEPS], others[ADD_STEPS];
#pragma unroll
    for (int i = 0; i < ADD_STEPS; i++) {
        const int place = i * ADD_THREADS + threadIdx.x;
        steps[i] =
            place < places.total ? shared.sources[place] : Sources{Sources::NONE, Sources::NONE};
        owns[i] =
            steps[i].own == Sources::NONE
                ? Scalar{}
                : load_once(static_cast<const Scalar *>(panel.values) + first.own + steps[i].own);
        others[i] = steps[i].other == Sources::NONE
                        ? Scalar{}
                        : load_once(static_cast<const Scalar *>(addend.values) + first.other +
                                    steps[i].other);
    }
    if (warp_id() == 0) {
        const Count before = look_back.sum_before(tile);
        if (threadIdx.x == 0) {
            look_back.publish(tile, before + places.total, true);
            shared.before = int64_t(before);
        }
    }
    __syncthreads();
    const int64_t before = shared.before;
#pragma unroll
    for (int i = 0; i < ADD_STEPS; i++) {
        const int place = i * ADD_THREADS + threadIdx.x;
        if (place >= places.total)
            break;
        const bool has_other = steps[i].other != Sources::NONE;
        sum.columns[before + place] =
            has_other ? other_columns[steps[i].other] : own_columns[steps[i].own];
        static_cast<Scalar *>(sum.values)[before + place] =
            has_other && !is_zero(beta) ? multiply_add(beta, others[i], owns[i]) : owns[i];
    }
    for (int i = threadIdx.x; i < rows; i += ADD_THREADS)
        sum.offsets[first.row + i + 1] = before + row_ends[i];
    if (tile == 0 && threadIdx.x == 0)
        sum.offsets[0] = 0;
}

} // namespace

Error *add_panels(const Csr *panel, const Csr *addend, const Value *beta, Csr *sum) {
    *sum = csr_like(panel);
    sum->nnz += addend->nnz;
    TRY(csr_allocate(sum, &device_space));
    const int64_t tiles = larger(divide_up(sum->nnz + sum->row_count, TILE_STEPS), 1);
    DeviceArray<PathPoint<int64_t>> cuts;
    DeviceArray<Count> statuses; // the last counts the tickets
    TRY(cuts.allocate(tiles + 1));
    TRY(statuses.allocate(tiles + 1));
    TRY(launch(cut_path, {divide_up(tiles + 1, WARP), WARP}, *panel, *addend, tiles, cuts.get(),
               statuses.get()));
    TRY(with_scalar(panel->type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        return launch(merge_tiles<Scalar>, {tiles, ADD_THREADS}, *panel, *addend,
                      scalar_of<Scalar>(beta), cuts.get(), statuses.get(), *sum);
    }));
    return fetch(&sum->nnz, sum->offsets + sum->row_count);
}
