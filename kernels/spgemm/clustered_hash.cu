// Clustered rows, whose many products fall on few groups of 32 columns. A warp takes a row, with a
// hash table of the groups in shared memory.
//
// The symbolic phase unites the groups of the row's rows of B (column_groups.cu), and the masks'
// bits are the row's nnz. A candidate with too many groups or columns falls back to its other bin.
// The numeric phase builds the table again and ranks the groups, which gives every column its slot.
// It then runs Gustavson's loop (gustavson.cuh) on an accumulator for each slot.
//
// Unlike the usual hash accumulator, the table holds no values and is complete before the first
// product is added. Its atomics only build a set, so their order cannot show in the result, and the
// row needs no sort afterwards.
#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/shared_memory.cuh"
#include "spgemm/gustavson.cuh"

namespace {

constexpr int WARPS = CLUSTERED_THREADS / WARP;
constexpr int TABLE_SIZE = 1 << CLUSTERED_TABLE_BITS, VACANT = -1;
constexpr int COUNT_BITS = 6; // for a group's number of columns, up to 32
static_assert(CLUSTERED_MOST_GROUPS + CLUSTERED_STEPS * WARP <= TABLE_SIZE,
              "a probe must find a place");

// Open addressing with linear probing. A group's columns have consecutive slots, from `first` on.
struct GroupTable {
    struct alignas(8) Slots {
        unsigned mask;
        int first;
    };
    int groups[TABLE_SIZE];
    Slots slots[TABLE_SIZE];

    static DEVICE int home(int group) {
        return unsigned(group) * 0x9E3779B1U >> (32 - CLUSTERED_TABLE_BITS);
    }

    // Returns whether the group is new.
    DEVICE bool insert(ColumnGroup added) {
        int place = home(added.group), found = 0;
        while ((found = atomicCAS(&groups[place], VACANT, added.group)) != VACANT &&
               found != added.group)
            place = (place + 1) % TABLE_SIZE;
        atomicOr(&slots[place].mask, added.mask);
        return found == VACANT;
    }

    // The column must be in the table, and the groups ranked.
    DEVICE int slot_of(int column) const {
        unsigned place = home(column >> GROUP_BITS);
        while (groups[place] != column >> GROUP_BITS)
            place = (place + 1) % TABLE_SIZE;
        const Slots found = slots[place];
        return found.first + __popc(found.mask & ((1U << (column & 31)) - 1));
    }

    // Fills the table, with a lane for each entry of A. It returns false as soon as the row has too
    // many groups, so the table never overflows and every probe ends.
    DEVICE bool gather(const DeviceFactors &factors, GroupedRows grouped, int row) {
        const Csr &a = factors.a;
        for (int place = lane_id(); place < TABLE_SIZE; place += WARP) {
            groups[place] = VACANT;
            slots[place] = {};
        }
        __syncwarp();
        int count = 0;
        for (int64_t first = a.offsets[row], end = a.offsets[row + 1]; first < end; first += WARP) {
            const bool active = first + lane_id() < end;
            const int k = active ? a.columns[first + lane_id()] : 0;
            const int length = active ? grouped.lengths[k] : 0;
            const ColumnGroup *own = grouped.groups + factors.b.offsets[k];
            const int longest = warp_max(length);
            if (longest > CLUSTERED_MOST_GROUPS)
                return false;
            for (int done = 0; done < longest; done += CLUSTERED_STEPS) {
                ColumnGroup loaded[CLUSTERED_STEPS];
                int added = 0;
#pragma unroll
                for (int i = 0; i < CLUSTERED_STEPS; i++)
                    loaded[i] = done + i < length ? own[done + i] : ColumnGroup{};
#pragma unroll
                for (const ColumnGroup &group : loaded) {
                    // Neighbouring entries often bring the same columns; one atomic serves both.
                    const int left_group = __shfl_up_sync(ALL_LANES, group.group, 1);
                    const unsigned left_mask = __shfl_up_sync(ALL_LANES, group.mask, 1);
                    const bool repeats =
                        lane_id() && left_group == group.group && left_mask == group.mask;
                    if (group.mask && !repeats)
                        added += insert(group);
                }
                count += warp_sum(added);
                if (count > CLUSTERED_MOST_GROUPS)
                    return false;
            }
        }
        __syncwarp();
        return true;
    }
};

__global__ void __launch_bounds__(CLUSTERED_THREADS)
    symbolic_clustered(DeviceFactors factors, GroupedRows grouped, RowList list, uint8_t *bin_of,
                       int64_t *row_nnz) {
    __shared__ GroupTable tables[WARPS];
    const int64_t listed = thread_in_grid() / WARP;
    if (listed >= list.count)
        return;
    const int row = list.rows[listed];
    GroupTable &table = tables[warp_id()];
    int bin = MEDIUM_FIRST + (bin_of[row] >> BIN_BITS), count = 0;
    if (grouped.groups && table.gather(factors, grouped, row)) {
        for (int place = lane_id(); place < TABLE_SIZE; place += WARP)
            count += __popc(table.slots[place].mask);
        count = warp_sum(count);
        for (int size = CLUSTERED_LAST; size >= CLUSTERED_FIRST; size--)
            bin = count <= clustered_columns(size) ? size : bin;
    }
    if (lane_id() == 0) {
        bin_of[row] = uint8_t(bin);
        row_nnz[row] = count;
    }
}

struct Ranking {
    alignas(16) unsigned keys[CLUSTERED_MOST_GROUPS + 4]; // a group above its number of columns
    uint8_t places[CLUSTERED_MOST_GROUPS];
};

template <typename Scalar>
struct NumericShared {
    GroupTable table;
    union {
        Ranking ranking;
        ScaledRow<Scalar> scaled_rows[WARP + 1];
    };
};

// Gives each group its first slot, which is the number of columns in all lower groups. It lists the
// row's columns and returns their number.
DEVICE int rank_groups(GroupTable &table, Ranking &ranking, int *columns) {
    int groups = 0, total = 0;
#pragma unroll
    for (int place = lane_id(); place < TABLE_SIZE; place += WARP) {
        const int count = __popc(table.slots[place].mask);
        const unsigned taken = __ballot_sync(ALL_LANES, count > 0);
        if (count) {
            const int at = groups + __popc(taken & lower_lanes());
            ranking.keys[at] = unsigned(table.groups[place]) << COUNT_BITS | count;
            ranking.places[at] = uint8_t(place);
        }
        groups += __popc(taken);
        total += count;
    }
    // Keys are read four at a time, and a zero adds no columns.
    if (lane_id() < 4)
        ranking.keys[groups + lane_id()] = 0;
    __syncwarp();
    for (int at = lane_id(); at < groups; at += WARP) {
        const unsigned own = ranking.keys[at];
        int slot = 0;
        for (int first = 0; first < groups; first += 4) {
            const uint4 four = *reinterpret_cast<const uint4 *>(&ranking.keys[first]);
            for (const unsigned other : {four.x, four.y, four.z, four.w})
                slot += other < own ? other % (1 << COUNT_BITS) : 0;
        }
        GroupTable::Slots &slots = table.slots[ranking.places[at]];
        slots.first = slot;
        for (unsigned mask = slots.mask; mask; mask &= mask - 1)
            columns[slot++] = int(own >> COUNT_BITS << GROUP_BITS) + __ffs(mask) - 1;
    }
    __syncwarp();
    return warp_sum(total);
}

template <typename Scalar>
__global__ void __launch_bounds__(CLUSTERED_THREADS)
    numeric_clustered(DeviceFactors factors, GroupedRows grouped, RowList list, int most_columns,
                      PanelView panel) {
    const int64_t listed = thread_in_grid() / WARP;
    if (listed >= list.count)
        return;
    SharedAllocator allocator = {dynamic_shared()};
    const int warps = blockDim.x / WARP;
    NumericShared<Scalar> &shared = allocator.take<NumericShared<Scalar>>(warps)[warp_id()];
    Scalar *sums = allocator.take<Scalar>(warps * most_columns) + warp_id() * most_columns;
    const int row = list.rows[listed];
    const auto out = panel.row<Scalar>(row);

    shared.table.gather(factors, grouped, row); // it fitted in the symbolic phase
    int *columns = reinterpret_cast<int *>(sums);
    const int count = rank_groups(shared.table, shared.ranking, columns);
    for (int slot = lane_id(); slot < count; slot += WARP)
        store_once(&out.columns[slot], columns[slot]);
    __syncwarp(); // the sums now take the place of the columns
    for (int slot = lane_id(); slot < count; slot += WARP)
        sums[slot] = {};

    accumulate_row<WARP, CLUSTERED_STEPS>(
        factors, row, shared.scaled_rows,
        [&](int column) -> Scalar & { return sums[shared.table.slot_of(column)]; },
        [] { __syncwarp(); });
    for (int slot = lane_id(); slot < count; slot += WARP)
        store_once(&out.values[slot], sums[slot]);
}

Grid grid_for(const BinLaunch &work, size_t warp_bytes) {
    const int threads =
        threads_that_fit(CLUSTERED_THREADS, [&](int count) { return count / WARP * warp_bytes; });
    return {divide_up(work.list.count, threads / WARP), threads, threads / WARP * warp_bytes,
            work.stream};
}

} // namespace

Error *symbolic_candidate_rows(const BinLaunch &work, GroupedRows grouped, uint8_t *bin_of,
                               int64_t *row_nnz) {
    return launch(symbolic_clustered, grid_for(work, 0), work.factors, grouped, work.list, bin_of,
                  row_nnz);
}

Error *numeric_clustered_rows(const BinLaunch &work, GroupedRows grouped, PanelView panel) {
    return with_scalar(work.factors.a.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        const int columns = clustered_columns(work.bin);
        const size_t bytes = sizeof(NumericShared<Scalar>) + columns * sizeof(Scalar);
        return launch(numeric_clustered<Scalar>, grid_for(work, bytes), work.factors, grouped,
                      work.list, columns, panel);
    });
}
