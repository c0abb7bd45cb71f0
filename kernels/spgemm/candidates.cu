// Settles each candidate's bin, with a warp for each, by trying the methods that depend on where
// B's columns lie. A try that succeeds for a warp's method is also that row's symbolic phase. A try
// stops as soon as its table is too full, so a failure costs less than the row will.
#include "spgemm/group_table.cuh"
#include "spgemm/gustavson.cuh"
#include "spgemm/twins.cuh"

namespace {

constexpr int MOST_HASHED = hashed_columns(HASHED_LAST);

union Tables {
    GroupTable groups;
    struct {
        KeyTable<2 * MOST_HASHED> columns;
        ScaledRow<NoValue> scaled_rows[WARP + 1];
    } hashed;
};

struct Settled {
    int bin, nnz;
    ColumnRange span;
};

// Sums visit(k, whether the entry exists) over a row of A. Every lane makes each call.
template <typename Visit>
DEVICE int sum_over_entries(const Csr &a, int row, Visit visit) {
    int sum = 0;
    for (int64_t first = a.offsets[row], end = a.offsets[row + 1]; first < end; first += WARP) {
        const bool exists = first + lane_id() < end;
        sum += visit(exists ? a.columns[first + lane_id()] : 0, exists);
    }
    return warp_sum(sum);
}

DEVICE bool try_clustered(const DeviceFactors &factors, GroupedRows grouped, int row,
                          int64_t products, int twins, GroupTable &table, Settled &settled) {
    const int a_nnz = int(factors.a.offsets[row + 1] - factors.a.offsets[row]);
    const int groups = sum_over_entries(
        factors.a, row, [&](int k, bool exists) { return exists ? grouped.lengths[k] : 0; });
    if (4 * groups > CLUSTERED_GROUPS_PER_4 * products || !table.gather(factors, grouped, row))
        return false;
    const int nnz = table.column_count();
    if (nnz > CLUSTERED_MOST_COLUMNS)
        return false;
    int size = 0;
    while (nnz > clustered_columns(size))
        size++;
    const auto continues = [&](int k, bool exists) {
        return continues_run(grouped.b_twins, k, exists);
    };
    const bool shares =
        twins > 1 &&
        ENTRIES_PER_CONTINUATION * sum_over_entries(factors.a, row, continues) >= a_nnz;
    settled = {(shares ? TWINS_FIRST : CLUSTERED_FIRST) + size, nnz};
    return true;
}

DEVICE ColumnRange span_of(const DeviceFactors &factors, int row) {
    const Csr &b = factors.b;
    int first = b.column_count, last = 0;
    sum_over_entries(factors.a, row, [&](int k, bool exists) {
        if (exists && b.offsets[k] < b.offsets[k + 1]) {
            first = min(first, b.columns[b.offsets[k]]);
            last = max(last, b.columns[b.offsets[k + 1] - 1]);
        }
        return 0;
    });
    return {warp_min(first), warp_max(last) + 1};
}

// A dense accumulator is cleared and scanned in full, so it needs products enough to repay that.
// One block would take far longer over many windows of a huge row than the whole device does.
DEVICE bool try_dense(const DeviceFactors &factors, int row, int64_t products, int value_bytes,
                      bool few_are_huge, Settled &settled) {
    const Csr &a = factors.a;
    const int64_t a_nnz = a.offsets[row + 1] - a.offsets[row];
    const int64_t least =
        a_nnz * (a_nnz > a.nnz / MANY_ROWS ? DENSE_LEAST_IF_LAST : DENSE_LEAST_MEAN_LENGTH);
    if (products < least)
        return false;
    const ColumnRange span =
        a_nnz > SPAN_MOST_A_NNZ ? ColumnRange{0, factors.b.column_count} : span_of(factors, row);
    const int64_t width = span.end - span.first, bytes = width * value_bytes;
    const int64_t windows = (bytes - 1) / dense_bytes_of(DENSE_LAST) + 1;
    if (products < width * DENSE_PRODUCTS_PER_COLUMN || 2 * products < least * (windows + 1) ||
        (settled.bin == HUGE_ROW && few_are_huge && windows > 1))
        return false;
    settled = {DENSE_FIRST, 0, span};
    while (settled.bin < DENSE_LAST && bytes > dense_bytes_of(settled.bin))
        settled.bin++;
    return true;
}

DEVICE bool try_hashed(const DeviceFactors &factors, int row, int64_t products, Tables &tables,
                       Settled &settled) {
    const Csr &a = factors.a, &b = factors.b;
    const int64_t steps = a.offsets[row + 1] - a.offsets[row] + products / WARP;
    if (steps > HASHED_STEPS_ALWAYS_ALLOWED && steps > a.nnz / A_NNZ_PER_HASHED_STEP)
        return false;
    const auto is_long = [&](int k, bool exists) {
        return exists && b.offsets[k + 1] - b.offsets[k] > MOST_HASHED / 2;
    };
    if (sum_over_entries(a, row, is_long))
        return false;
    // A row that needs most of its products to meet is given up early if none has yet.
    int claimed = 0, seen = 0;
    const auto fits = [&] {
        const int columns = warp_sum(claimed);
        return columns <= MOST_HASHED &&
               (products <= 2 * MOST_HASHED || columns < MOST_HASHED / 4 ||
                warp_sum(seen) > columns + 1);
    };
    __syncwarp(); // the groups' table has been read
    tables.hashed.columns.clear();
    warp_for_each_product<WARP_STEPS>(
        factors, row, tables.hashed.scaled_rows,
        [&](int column, NoValue, NoValue) {
            seen += column >= 0;
            tables.hashed.columns.claim(column, claimed);
        },
        fits);
    if (!fits())
        return false;
    settled = {HASHED_FIRST, warp_sum(claimed)};
    while (settled.nnz > hashed_columns(settled.bin))
        settled.bin++;
    return true;
}

struct Settlement {
    bool few_are_huge;
    uint8_t *bin_of;
    int64_t *row_nnz;
    ColumnRange *spans;
};

// A set of twins is settled along with its first row.
DEVICE void settle_row(const DeviceFactors &factors, GroupedRows grouped, RowList list, int listed,
                       int value_bytes, Tables &tables, Settlement out) {
    const Csr &a = factors.a;
    const int row = list.rows[listed];
    const TwinSet set(grouped.a_twins, row, a.row_count);
    if (set.before)
        return;
    const Candidate candidate = reinterpret_cast<const Candidate *>(out.row_nnz)[row];
    const int64_t products = candidate.products;
    const bool suits_a_warp = list.count >= MANY_ROWS && products <= WARP_MOST_PRODUCTS &&
                              a.offsets[row + 1] - a.offsets[row] <= WARP_MOST_A_NNZ;
    Settled settled = {int(candidate.fallback)};
    bool is_saved = false;
    if (suits_a_warp && grouped.groups &&
        try_clustered(factors, grouped, row, products, set.from, tables.groups, settled))
        is_saved =
            grouped.saved && tables.groups.save(grouped.saved + int64_t(listed) * SAVED_GROUPS);
    else if (!try_dense(factors, row, products, value_bytes, out.few_are_huge, settled) &&
             suits_a_warp)
        try_hashed(factors, row, products, tables, settled);
    __syncwarp(); // every lane has read the candidate and the tables
    if (lane_id() >= set.from)
        return;
    out.bin_of[row + lane_id()] = uint8_t(settled.bin);
    out.row_nnz[row + lane_id()] = settled.nnz;
    out.spans[row + lane_id()] = settled.span;
    if (grouped.saved)
        grouped.saved_places[row + lane_id()] = is_saved ? listed : -1;
}

// A warp takes `per_warp` rows in turn, so that among twins each warp has a set's first row.
__global__ void LAUNCH_BOUNDS(WARP_ROW_THREADS, SETTLE_BLOCKS_PER_SM)
    settle_rows(DeviceFactors factors, GroupedRows grouped, RowList list, int per_warp,
                int value_bytes, Settlement out) {
    __shared__ Tables of_warps[WARP_ROW_THREADS / WARP];
    constexpr int WARPS = WARP_ROW_THREADS / WARP;
    const int64_t first = int64_t(blockIdx.x) * WARPS * per_warp,
                  end = min(first + WARPS * per_warp, int64_t(list.count));
#pragma unroll 1
    for (int64_t listed = first + warp_id(); listed < end; listed += WARPS)
        settle_row(factors, grouped, list, int(listed), value_bytes, of_warps[warp_id()], out);
}

} // namespace

Error *settle_candidate_rows(const BinLaunch &work, GroupedRows grouped, bool few_are_huge,
                             uint8_t *bin_of, int64_t *row_nnz, ColumnRange *spans) {
    const int per_warp = work.list.count > MANY_CANDIDATES ? TWINS : 1;
    return launch(
        settle_rows,
        {divide_up(work.list.count, per_warp * WARP_ROW_THREADS / WARP), WARP_ROW_THREADS},
        work.factors, grouped, work.list, per_warp, int(type_size(work.factors.a.type)),
        Settlement{few_are_huge, bin_of, row_nnz, spans});
}
