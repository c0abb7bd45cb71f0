// Clustered rows that are twins (twins.cuh), and that meet runs of twins in B. This is a supernodal
// product, as in Demmel and others, "A supernodal approach to sparse partial pivoting" (1999), but
// on plain CSR.
//
// The rows of a set share one table, and each value of B is loaded once for all of them. A run of
// B's rows shares its columns, so a lane looks its slot up once, and keeps its sums in registers
// while it adds the run's products in order of k.
#include "primitives/global_memory.cuh"
#include "primitives/shared_memory.cuh"
#include "spgemm/group_table.cuh"
#include "spgemm/twins.cuh"

namespace {

// Of A's entries. Runs of 2, 3, 5 or 6 are not cut between chunks.
constexpr int CHUNK = 30;

// A team compares a row with the one before it.
__global__ void compare_rows(Csr matrix, bool *twins) {
    const int64_t row = thread_in_grid() / GROUPING_LANES;
    const int lane = lane_id() % GROUPING_LANES;
    bool same = row < matrix.row_count && row % LONGEST_TWIN_RUN;
    const int64_t first = same ? matrix.offsets[row] : 0;
    const int length = same ? int(matrix.offsets[row + 1] - first) : 0;
    const int *const columns = matrix.columns + first;
    same = length && length <= CLUSTERED_MOST_COLUMNS &&
           first - matrix.offsets[row - 1] == length && columns[0] == columns[-length];
    int differences = !same;
#pragma unroll 4
    for (int at = lane; same && at < length; at += GROUPING_LANES)
        differences += columns[at] != columns[at - length];
    differences = team_sum(differences, GROUPING_LANES);
    if (lane == 0 && row < matrix.row_count)
        twins[row] = !differences;
}

template <typename Scalar>
struct TwinShared {
    GroupTable table;
    union {
        Ranking ranking;
        Scalar a_values[CHUNK][TWINS];
    };
};

// `count` rows of B that are twins, and the set's values that multiply them.
template <typename Scalar>
struct Run {
    int64_t start;
    int length, count;
    const Scalar (*a_values)[TWINS];
};

// Adds the run's products in TWIN_STEPS * 32 of its columns, from `done` on. The sums of twin t are
// those from t * stride on.
template <typename Scalar>
DEVICE void add_run(const Csr &b, Run<Scalar> run, int done, const GroupTable &table, Scalar *sums,
                    int stride) {
    const int left = run.length - done - lane_id();
    const Scalar *values = static_cast<const Scalar *>(b.values) + run.start + done + lane_id();
    Scalar loaded[TWIN_B_ROWS][TWIN_STEPS], held[TWIN_STEPS][TWINS];
    const auto load_rows = [&](int first) {
#pragma unroll
        for (int j = 0; j < TWIN_B_ROWS; j++, values += run.length)
#pragma unroll
            for (int step = 0; step < TWIN_STEPS; step++)
                loaded[j][step] =
                    first + j < run.count && step * WARP < left ? values[step * WARP] : Scalar{};
    };
    int slots[TWIN_STEPS];
#pragma unroll
    for (int step = 0; step < TWIN_STEPS; step++)
        slots[step] =
            step * WARP < left ? b.columns[run.start + done + step * WARP + lane_id()] : -1;
    load_rows(0);
#pragma unroll
    for (int step = 0; step < TWIN_STEPS; step++) {
        slots[step] = slots[step] < 0 ? -1 : table.slot_of(slots[step]);
#pragma unroll
        for (int t = 0; t < TWINS; t++)
            held[step][t] = slots[step] < 0 ? Scalar{} : sums[t * stride + slots[step]];
    }
    for (int first = 0; first < run.count; first += TWIN_B_ROWS) {
        if (first)
            load_rows(first);
#pragma unroll
        for (int j = 0; j < TWIN_B_ROWS; j++) {
            if (first + j >= run.count)
                break;
#pragma unroll
            for (int t = 0; t < TWINS; t++)
#pragma unroll
                for (int step = 0; step < TWIN_STEPS; step++)
                    held[step][t] =
                        multiply_add(run.a_values[first + j][t], loaded[j][step], held[step][t]);
        }
    }
#pragma unroll
    for (int step = 0; step < TWIN_STEPS; step++)
#pragma unroll
        for (int t = 0; t < TWINS; t++)
            if (slots[step] >= 0)
                sums[t * stride + slots[step]] = held[step][t];
}

// A block is one warp, so that a row that does not lead a set frees its shared memory at once. A
// set that a panel cuts is led by the panel's first row.
template <typename Scalar>
__global__ void __launch_bounds__(WARP)
    numeric_twins(DeviceFactors factors, GroupedRows grouped, RowList list, PanelView panel) {
    const Csr &a = factors.a, &b = factors.b;
    const int row = list.rows[blockIdx.x];
    const TwinSet set(grouped.a_twins, row, panel.end_row);
    if (set.before && row != panel.first_row)
        return;
    __shared__ TwinShared<Scalar> shared;
    Scalar *const sums = reinterpret_cast<Scalar *>(dynamic_shared());
    const auto out = panel.row<Scalar>(row); // the set's other rows follow it
    const int64_t first_entry = a.offsets[row];
    const int a_nnz = int(a.offsets[row + 1] - first_entry);

    shared.table.restore(factors, grouped, row);
    int *const columns = reinterpret_cast<int *>(sums);
    const int count = rank_groups(shared.table, shared.ranking, columns);
    for (int t = 0; t < set.from; t++)
        for (int slot = lane_id(); slot < count; slot += WARP)
            store_once(&out.columns[t * count + slot], columns[slot]);
    __syncwarp(); // the sums now take the place of the columns
    for (int slot = lane_id(); slot < TWINS * count; slot += WARP)
        sums[slot] = {};

    for (int first = 0; first < a_nnz; first += CHUNK) {
        const int in_chunk = min(a_nnz - first, CHUNK);
        const int64_t entry = first_entry + first + min(lane_id(), in_chunk - 1);
        const int k = a.columns[entry];
#pragma unroll
        for (int t = 0; t < TWINS; t++)
            if (lane_id() < in_chunk)
                shared.a_values[lane_id()][t] =
                    static_cast<const Scalar *>(a.values)[entry + min(t, set.from - 1) * a_nnz];
        const int64_t start = b.offsets[k];
        const int length = int(b.offsets[k + 1] - start);
        const unsigned heads =
            ~__ballot_sync(ALL_LANES, continues_run(grouped.b_twins, k, lane_id() < in_chunk));
        __syncwarp();
        for (int head = 0; head < in_chunk;) {
            const Run<Scalar> run = {__shfl_sync(ALL_LANES, start, head),
                                     __shfl_sync(ALL_LANES, length, head),
                                     __ffs(heads >> head >> 1), shared.a_values + head};
            for (int done = 0; done < run.length; done += TWIN_STEPS * WARP)
                add_run(b, run, done, shared.table, sums, count);
            head += run.count;
            __syncwarp();
        }
    }
    for (int slot = lane_id(); slot < set.from * count; slot += WARP)
        store_once(&out.values[slot], sums[slot]);
}

} // namespace

Error *find_twins(const Csr &matrix, bool *twins) {
    return launch(compare_rows, item_grid(int64_t(matrix.row_count) * GROUPING_LANES), matrix,
                  twins);
}

Error *numeric_twin_rows(const BinLaunch &work, GroupedRows grouped, PanelView panel) {
    return with_scalar(work.factors.a.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        const int columns = clustered_columns(work.bin - TWINS_FIRST);
        const Grid grid = {work.list.count, WARP, TWINS * columns * sizeof(Scalar), work.stream};
        return launch(numeric_twins<Scalar>, grid, work.factors, grouped, work.list, panel);
    });
}
