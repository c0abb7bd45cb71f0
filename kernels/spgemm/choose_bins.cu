// Chooses each row's bin from two numbers: its nnz in A, and its intermediate products, which are
// the sum of the lengths of the rows of B that it names. Of B's columns only the ends of long rows
// are read.
//
// For short and medium rows the choice is a promise: those kernels hold all of a row's entries and
// products at once, and check neither. The other kernels take any number of products, so among them
// a poor choice costs only time. That is why a long row of A may be judged from a sample.
#include "primitives/bitmap_rank.cuh"
#include "primitives/collectives.cuh"
#include "spgemm/phases.cuh"

namespace {

// A block's time over the row in long_esc.cu, in products. It visits every entry of A once in each
// phase for each window, and once more for each part.
DEVICE double long_row_cost(const Csr &b, int64_t a_nnz, int64_t products) {
    constexpr int WINDOW = LONG_THREADS * RankedBitmap::BITS_PER_THREAD;
    const int64_t parts =
        min(products, int64_t(b.column_count)) / (LONG_THREADS * OPEN_SUMS_PER_THREAD);
    return double(products) +
           double(a_nnz) * double(A_ENTRY_COST * (2 * (b.column_count / WINDOW + 1) + parts));
}

// The first method that suits the row, of those that need not look at B's columns.
DEVICE int choose_bin(const DeviceFactors &factors, int last_medium, int64_t a_nnz,
                      int64_t products) {
    const Csr &a = factors.a, &b = factors.b;
    for (int bin = SHORT_FIRST; bin <= SHORT_LAST; bin++)
        if (products <= short_lanes(bin) * ITEMS &&
            a_nnz <= short_lanes(bin) * SHORT_A_NNZ_PER_LANE)
            return bin;
    for (int bin = MEDIUM_FIRST; bin <= last_medium; bin++)
        if (products <= medium_threads(bin) * ITEMS && a_nnz <= medium_threads(bin))
            return bin;
    if (long_row_cost(b, a_nnz, products) >
        min(max(int64_t(HUGE_LEAST_COST), a.nnz / 2), int64_t(HUGE_MOST_COST)))
        return HUGE_ROW;
    return products > VERY_LONG_PRODUCTS || a_nnz > VERY_LONG_A_NNZ ? VERY_LONG : LONG;
}

// The other methods put threads across B's rows, which must be long enough to occupy them. A huge
// row stays huge if it has so large a share of A that few others can be like it.
DEVICE bool is_candidate(const Csr &a, int bin, int64_t a_nnz, int64_t products) {
    const bool suits_a_warp = a.row_count >= MANY_ROWS && a_nnz <= WARP_MOST_A_NNZ;
    return bin > SHORT_LAST && !(bin == HUGE_ROW && a_nnz > a.nnz / HUGE_MOST_ROWS) &&
           products >= a_nnz * (suits_a_warp ? WARP_LEAST_MEAN_LENGTH : DENSE_LEAST_MEAN_LENGTH);
}

// Whether this one row of B spans too many columns for a dense accumulator to be repaid.
DEVICE bool outspans(const Csr &b, int k, int64_t products) {
    const int64_t span = b.columns[b.offsets[k + 1] - 1] - b.columns[b.offsets[k]];
    return span * DENSE_PRODUCTS_PER_COLUMN > products;
}

// A team of 2^lane_bits lanes counts the products of one row. Teams past the last row count none,
// and stay for the shuffles.
__global__ void __launch_bounds__(CHOOSE_THREADS)
    choose_row_bins(DeviceFactors factors, int last_medium, int lane_bits, uint8_t *bin_of,
                    int64_t *row_nnz) {
    static_assert(WARP_MOST_A_NNZ >= medium_threads(MEDIUM_LAST));
    const Csr &a = factors.a, &b = factors.b;
    const int64_t row = thread_in_grid() >> lane_bits;
    const int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1);
    const int64_t first = row < a.row_count ? a.offsets[row] : 0;
    const int a_nnz = row < a.row_count ? int(a.offsets[row + 1] - first) : 0;
    // A sampled row has too many entries to be short, medium or a warp's. It is never called
    // EMPTY, since the sample may have missed its products.
    const bool sampled = a_nnz > WARP_MOST_A_NNZ;
    const int stride = sampled ? a_nnz / SAMPLED_ENTRIES : 1,
              walked = sampled ? SAMPLED_ENTRIES : a_nnz;
    int64_t products = 0;
    int longest = 0, longest_k = 0;
#pragma unroll 4
    for (int i = lane; i < walked; i += lanes) {
        const int k = a.columns[first + i * stride], length = int(b.offsets[k + 1] - b.offsets[k]);
        products += length;
        longest_k = length > longest ? k : longest_k;
        longest = max(longest, length);
    }
    products = team_sum(products, lanes) * stride;
    const unsigned team = ALL_LANES >> (WARP - lanes) << (lane_id() - lane);
    const bool too_wide = __ballot_sync(ALL_LANES, longest > CLUSTERED_MOST_COLUMNS &&
                                                       outspans(b, longest_k, products)) &
                          team;
    if (lane != 0 || row >= a.row_count)
        return;

    int bin = choose_bin(factors, last_medium, a_nnz, products);
    if (products == 0 && !sampled) {
        bin = EMPTY;
        row_nnz[row] = 0;
    } else if (!too_wide && is_candidate(a, bin, a_nnz, products)) {
        reinterpret_cast<Candidate *>(row_nnz)[row] = {products, bin};
        bin = bin == HUGE_ROW ? HUGE_CANDIDATE : CANDIDATE;
    }
    bin_of[row] = uint8_t(bin);
}

} // namespace

Error *choose_bins(const DeviceFactors &factors, uint8_t *bin_of, int64_t *row_nnz) {
    const int64_t rows = factors.a.row_count;
    const int64_t mean_nnz = factors.a.nnz / larger(rows, 1);
    const int lane_bits = std::min(bits_for(divide_up(mean_nnz, CHOOSE_A_NNZ_PER_LANE)), 5);
    int last_medium = MEDIUM_LAST;
    while (!medium_bin_fits(last_medium, factors.a.type))
        last_medium--;
    return launch(choose_row_bins, {divide_up(rows << lane_bits, CHOOSE_THREADS), CHOOSE_THREADS},
                  factors, last_medium, lane_bits, bin_of, row_nnz);
}
