// The kernel of a sieved product. A warp takes a task, and goes through its columns a range at a
// time: it adds the range's products in its accumulator by Gustavson's loop, offers the sums to its
// shortlist, and empties the accumulator. No warp waits for another, and only survivors are ever
// stored.
//
// Blocking Gustavson's loop by columns is common, and sparse_dot_topn also selects straight from a
// row's accumulator, on a CPU. Each sum is added by one warp in order of k, so it has the bits that
// it has in the whole product.
#include "primitives/collectives.cuh"
#include "selective/accumulators.cuh"
#include "selective/shortlist.cuh"
#include "spgemm/gustavson.cuh"

namespace {

// Below this a table has room for all that one round of steps can add.
constexpr int MOST_CLAIMED = SIEVE_SLOTS - SIEVE_STEPS * WARP - 1;
// A range is sized to fill so many slots, which leaves room for a guess that is too low.
constexpr float AIMED_CLAIMED = 0.7F * MOST_CLAIMED;

template <typename Scalar, typename Sums>
struct WarpMemory {
    Sums accumulator;
    union {
        ScaledRow<Scalar> scaled_rows[WARP + 1];
        int histogram[SELECT_BUCKETS];
    };
};

// A bound on the magnitudes of a warp's sums, from their high words: those compare as integers, and
// put a NaN above all. Complex sums have no bound, which is given as a NaN.
template <typename Scalar>
struct Peak {
    int word = 0;

    DEVICE void see(Scalar sum) {
        if constexpr (std::is_same_v<Scalar, float>)
            word = max(word, __float_as_int(sum) & INT_MAX);
        else if constexpr (std::is_same_v<Scalar, double>)
            word = max(word, __double2hiint(sum) & INT_MAX);
    }

    DEVICE Scalar bound() const {
        if constexpr (std::is_same_v<Scalar, float>)
            return __int_as_float(warp_max(word));
        else if constexpr (std::is_same_v<Scalar, double>)
            return __hiloint2double(warp_max(word), -1);
        else
            return {NAN, NAN};
    }
};

struct RangeOutcome {
    int claimed;     // slots of a hash table; over MOST_CLAIMED if it was given up
    bool has_chance; // some sum may reach the floor
};

template <typename Scalar, typename Sums>
struct SieveWarp {
    static constexpr bool IS_HASHED = std::is_same_v<Sums, HashedSums<Scalar>>;
    const SieveLaunch &work;
    WarpMemory<Scalar, Sums> &memory;
    Shortlist<Scalar> list;
    // In the last task, from which the next one's first range is sized.
    float columns_per_product = 1;

    // Watching the sums as they grow spares most ranges the scan.
    DEVICE RangeOutcome accumulate(ColumnRange range) {
        const Csr &a = work.factors.a;
        int claimed = 0;
        Peak<Scalar> peak;
        const auto add = [&](int column, Scalar a_value, Scalar b_value) {
            Scalar &slot = memory.accumulator.sums[memory.accumulator.claim(column, claimed)];
            if (column >= 0)
                peak.see(Vacancy<Scalar>::add_to(slot, a_value, b_value));
        };
        const auto has_room = [&] { return !IS_HASHED || warp_sum(claimed) <= MOST_CLAIMED; };
        for (int64_t first = a.offsets[list.row], end = a.offsets[list.row + 1];
             first < end && has_room(); first += WARP) {
            const int64_t entry = min(first + lane_id(), end - 1);
            const Scalar value = static_cast<const Scalar *>(a.values)[entry];
            const Stretch stretch = Sums::stretch(work, a.columns[entry], range);
            const bool has_products = first + lane_id() < end && stretch.end > stretch.start;
            const unsigned having = __ballot_sync(ALL_LANES, has_products);
            if (has_products)
                memory.scaled_rows[__popc(having & lower_lanes())] = {
                    stretch.start, int(stretch.end - stretch.start), value};
            if (lane_id() == 0)
                memory.scaled_rows[__popc(having)] = {};
            __syncwarp();
            add_scaled_rows<WARP, SIEVE_STEPS>(
                work.factors.b, memory.scaled_rows, __popc(having), add, [] { __syncwarp(); },
                has_room);
            __syncwarp();
        }
        const double least = least_score(&work.sieve.selection.rules, list.floor);
        return {IS_HASHED ? warp_sum(claimed) : 0, !(fabs(list.score(peak.bound())) < least)};
    }

    // Takes the sums in a pattern's places out of the accumulator, to the survivors or to nowhere.
    DEVICE void remove(Pattern pattern, ColumnRange range, bool survives) {
        if (!pattern.offsets)
            return;
        const int64_t end = pattern.offsets[list.row + 1];
        for (int64_t first =
                 lower_bound(pattern.columns, pattern.offsets[list.row], end, range.first);
             first < end && pattern.columns[first] < range.end; first += WARP) {
            const int column =
                first + lane_id() < end ? pattern.columns[first + lane_id()] : INT_MAX;
            Scalar &sum =
                memory.accumulator.sums[memory.accumulator.find(min(column, range.end - 1))];
            const bool exists = column < range.end && !Vacancy<Scalar>::marks(sum);
            if (survives)
                list.let_survive(exists, {exists ? sum : Scalar{}, column});
            if (exists)
                Vacancy<Scalar>::mark(sum);
            __syncwarp();
        }
    }

    // A window may reach past the columns that the selection allows.
    DEVICE void harvest(ColumnRange range, ColumnRange allowed, bool has_chance) {
        const Selection &selection = work.sieve.selection;
        if (has_chance || work.sieve.addend.offsets) {
            remove(selection.exclude, range, false);
            remove(work.sieve.addend, range, true);
        }
        const int diagonal = selection_diagonal(&selection, list.row);
        double least = least_score(&selection.rules, list.floor);
        for (int slot = lane_id(); has_chance && slot < SIEVE_SLOTS; slot += WARP) {
            const Scalar sum = memory.accumulator.sums[slot];
            const bool has_value = !Vacancy<Scalar>::marks(sum) &&
                                   !(score_bound(list.finished(sum)) < least) &&
                                   !(list.score(sum) < least);
            if (!__any_sync(ALL_LANES, has_value))
                continue;
            const int column = memory.accumulator.column_at(slot, range);
            list.offer(has_value && column >= allowed.first && column < allowed.end &&
                           column != diagonal,
                       {sum, column});
            least = least_score(&selection.rules, list.floor);
        }
        list.end_range();
    }

    // A hashed range ends with a window where it can, which spares the searches in B's rows.
    static DEVICE int range_end(int64_t first, float width, int64_t end) {
        if (!IS_HASHED)
            return int(min(first + SIEVE_SLOTS, int64_t(INT_MAX)));
        const int64_t wanted = first + int64_t(fminf(fmaxf(width, MOST_CLAIMED), 0x1p31F));
        const int64_t aligned = wanted / SIEVE_SLOTS * SIEVE_SLOTS;
        return int(min(aligned - first >= 2 * SIEVE_SLOTS ? aligned : wanted, end));
    }

    // A range that overflows the table is halved, and one that leaves it empty is followed by a
    // wider one.
    DEVICE void run_task(int row, int band, int bands) {
        const RowSurvey survey = work.surveys[row];
        const int64_t first_window = survey.span.first / SIEVE_SLOTS;
        const int64_t windows = (survey.span.end - 1) / SIEVE_SLOTS + 1 - first_window;
        int64_t first = (first_window + windows * band / bands) * SIEVE_SLOTS;
        const int64_t end = min((first_window + windows * (band + 1) / bands) * SIEVE_SLOTS,
                                int64_t(survey.span.end));
        const float products_per_column =
            survey.products / float(survey.span.end - survey.span.first);
        float width = AIMED_CLAIMED / (products_per_column * columns_per_product);
        if (IS_HASHED)
            first = max(first, int64_t(survey.span.first));
        list.open(row);
        while (first < end) {
            const ColumnRange range = {int(first), range_end(first, width, end)};
            const RangeOutcome outcome = accumulate(range);
            const float covered = float(range.end - range.first);
            if (outcome.claimed > MOST_CLAIMED) {
                width = covered / 2;
                columns_per_product = fminf(2 * columns_per_product, 1);
            } else {
                harvest(range, survey.span, outcome.has_chance);
                width = covered * fminf(AIMED_CLAIMED / float(outcome.claimed + 1), 8);
                if (IS_HASHED && outcome.claimed > WARP)
                    columns_per_product =
                        fminf(float(outcome.claimed) / (covered * products_per_column), 1);
                first = range.end;
            }
            __syncwarp();
            memory.accumulator.clear();
            __syncwarp();
        }
        list.close();
    }
};

template <typename Scalar, typename Sums>
__global__ void __launch_bounds__(SIEVE_WARPS *WARP)
    sieve_tasks(const __grid_constant__ SieveLaunch work, const __grid_constant__ TaskList tasks,
                ListedSum<Scalar> *lists, int capacity, int top) {
    __shared__ WarpMemory<Scalar, Sums> memories[SIEVE_WARPS];
    WarpMemory<Scalar, Sums> &memory = memories[warp_id()];
    SieveWarp<Scalar, Sums> warp = {
        work,
        memory,
        {work, lists + thread_in_grid() / WARP * capacity, capacity, top, memory.histogram}};
    memory.accumulator.clear();
    __syncwarp();
    for (;;) {
        int64_t ticket = warp_claim(lane_id() == 0, tasks.next);
        ticket = __shfl_sync(ALL_LANES, ticket, 0);
        int size = WORK_SIZES - 1; // the longest go first
        for (; size > 0 && ticket >= int64_t(tasks.rows[size].count) * tasks.bands[size]; size--)
            ticket -= int64_t(tasks.rows[size].count) * tasks.bands[size];
        if (size == 0)
            return;
        const RowList rows = tasks.rows[size];
        warp.run_task(rows.rows[ticket % rows.count], int(ticket / rows.count), tasks.bands[size]);
    }
}

template <typename Scalar, typename Sums>
Error *launch_tasks(const SieveLaunch &work, const TaskList &tasks, int64_t spare_bytes) {
    const auto kernel = sieve_tasks<Scalar, Sums>;
    int64_t count = 0;
    for (int size = 1; size < WORK_SIZES; size++)
        count += int64_t(tasks.rows[size].count) * tasks.bands[size];
    if (!count)
        return nullptr;
    // A list for more than a few windows' worth would cost more than it saves the final selection.
    const int top =
        work.sieve.selection.rules.top <= 8 * SIEVE_SLOTS ? work.sieve.selection.rules.top : 0;
    const int capacity = 2 * top + 2 * WARP;
    int resident = 0;
    CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor, &resident, kernel, SIEVE_WARPS * WARP,
             0);
    const int64_t affordable =
        spare_bytes / (SIEVE_WARPS * capacity * int64_t(sizeof(ListedSum<Scalar>)));
    const int64_t blocks = larger(std::min({int64_t(resident) * device_limits().multiprocessors,
                                            affordable, divide_up(count, SIEVE_WARPS)}),
                                  1);
    DeviceArray<ListedSum<Scalar>> lists;
    TRY(lists.allocate(blocks * SIEVE_WARPS * capacity));
    return launch(kernel, {blocks, SIEVE_WARPS * WARP}, work, tasks, lists.get(), capacity, top);
}

} // namespace

Error *sieve_rows(const SieveLaunch &work, Accumulator accumulator, const TaskList &tasks,
                  int64_t spare_bytes) {
    return with_scalar(work.factors.a.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        return accumulator == WINDOWED
                   ? launch_tasks<Scalar, WindowSums<Scalar>>(work, tasks, spare_bytes)
                   : launch_tasks<Scalar, HashedSums<Scalar>>(work, tasks, spare_bytes);
    });
}
