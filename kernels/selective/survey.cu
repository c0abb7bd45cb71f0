// Before a sieved product: chooses each row's accumulator by an estimate of its steps, and cuts B's
// rows into windows.
#include "primitives/collectives.cuh"
#include "primitives/nnz_split.cuh"
#include "selective/sieve.cuh"

namespace {

// A step adds up to 32 products from one row of B. So there is one for each stretch of a row of B
// that is not empty, and more where those are long. The other terms are the costs, in steps, of
// finding 32 stretches and of emptying the accumulator; they are counted from the kernel's
// instructions.
DEVICE float windowed_steps(float entries, float products, float span) {
    const float windows = span / SIEVE_SLOTS + 1;
    return windows * (ceilf(entries / WARP) * 2 + 4) + fminf(products, windows * entries) +
           products / WARP;
}

// A column is taken to get two products, and a step to cost twice a window's.
DEVICE float hashed_steps(float entries, float products, float span) {
    const float passes = fminf(products / 2, span) / (SIEVE_SLOTS / 2) + 1;
    return passes * (ceilf(entries / WARP) * 20 + 12) +
           2 * (fminf(products, passes * entries) + products / WARP);
}

// A warp takes a row. A block adds up its rows before it adds to the totals.
__global__ void __launch_bounds__(TILE_THREADS)
    survey_each_row(DeviceFactors factors, Selection selection, bool may_have_table,
                    RowSurvey *surveys, uint8_t *bin_of, SurveyTotals *totals) {
    __shared__ SurveyTotals of_warp[TILE_THREADS / WARP];
    const Csr &a = factors.a, &b = factors.b;
    const int64_t row = thread_in_grid() / WARP;
    const bool exists = row < a.row_count;
    const int64_t first = exists ? a.offsets[row] : 0, end = exists ? a.offsets[row + 1] : 0;
    int64_t count = 0;
    int lowest = INT_MAX, highest = -1;
    for (int64_t i = first + lane_id(); i < end; i += WARP) {
        const int64_t start = b.offsets[a.columns[i]], stop = b.offsets[a.columns[i] + 1];
        count += stop - start;
        if (stop > start) {
            lowest = min(lowest, b.columns[start]);
            highest = max(highest, b.columns[stop - 1]);
        }
    }
    const float products = float(team_sum(count, WARP)), entries = float(end - first);
    lowest = warp_min(lowest);
    highest = warp_max(highest);
    if (lane_id() == 0)
        of_warp[warp_id()] = {};
    if (lane_id() == 0 && exists) {
        const ColumnRange allowed = selection_columns(&selection, int(row), b.column_count);
        const ColumnRange span = {max(lowest, allowed.first), min(highest + 1, allowed.end)};
        const bool has_work = span.end > span.first;
        const float width = has_work ? float(span.end - span.first) : 0;
        const float within = has_work ? products * width / float(highest + 1 - lowest) : 0;
        const float windowed = windowed_steps(entries, within, width),
                    hashed = hashed_steps(entries, within, width);
        const bool is_windowed = may_have_table && windowed < hashed;
        const float steps = is_windowed ? windowed : hashed;
        int size = 1;
        while (size < WORK_SIZES - 1 && steps > float(most_steps_of(size)))
            size++;
        surveys[row] = {span, within};
        bin_of[row] = has_work ? (is_windowed ? WINDOWED : HASHED) * WORK_SIZES + size : 0;
        of_warp[warp_id()] = {products, has_work ? steps : 0, has_work && is_windowed};
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        SurveyTotals sum = {};
        for (const SurveyTotals &part : of_warp)
            sum = {sum.products + part.products, sum.steps + part.steps,
                   sum.windowed_rows + part.windowed_rows};
        // The order of these additions may vary, but no value of the result depends on them.
        atomicAdd(&totals->products, sum.products);
        atomicAdd(&totals->steps, sum.steps);
        atomicAdd(&totals->windowed_rows, sum.windowed_rows);
    }
}

__global__ void find_window_starts(Csr b, int windows, int *starts) {
    const int64_t row = thread_in_grid() / (windows + 1), window = thread_in_grid() % (windows + 1);
    if (row >= b.row_count)
        return;
    const int64_t first = b.offsets[row], end = b.offsets[row + 1];
    starts[thread_in_grid()] = int(
        (window == windows ? end : lower_bound(b.columns, first, end, int(window * SIEVE_SLOTS))) -
        first);
}

} // namespace

Error *survey_rows(const DeviceFactors &factors, const Selection &selection, bool may_have_table,
                   RowSurvey *surveys, uint8_t *bin_of, SurveyTotals *totals) {
    DeviceArray<SurveyTotals> device_totals;
    TRY(device_totals.allocate_zeroed(1));
    TRY(launch(survey_each_row, {divide_up(factors.a.row_count, TILE_THREADS / WARP), TILE_THREADS},
               factors, selection, may_have_table, surveys, bin_of, device_totals.get()));
    return fetch(totals, device_totals.get());
}

Error *build_window_table(const Csr &b, int windows, int *starts) {
    return launch(find_window_starts, item_grid(b.row_count * (windows + 1LL)), b, windows, starts);
}
