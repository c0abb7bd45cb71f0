// Short rows, by ESC within a team of lanes. A warp holds several teams, and no block barrier is
// needed.
//
// 1. Expand: the team numbers the row's products by rising k, and each lane loads ITEMS of them.
// 2. Sort: a bitonic network orders keys that hold a product's column above its number. Keys are
//    distinct, so each column's run is in order of k although the network is not stable.
// 3. Compress: one lane adds up each run, from its first product to its last.
//
// The symbolic phase sorts the bare columns and counts the runs. Items past the row's last product
// have keys of all ones, which sort to the end.
#include "primitives/bitonic_sort.cuh"
#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"
#include "spgemm/phases.cuh"

namespace {

constexpr int WARPS = SHORT_THREADS / WARP;
constexpr int WARP_ENTRIES = WARP * SHORT_A_NNZ_PER_LANE, WARP_PRODUCTS = WARP * ITEMS;

// For each entry of A in a warp's rows, what to add to the number of one of its products to reach
// that product's entry of B; and for each product, its entry of A.
struct EntryTable {
    int64_t *shifts;
    uint8_t *owners;
};

template <int Lanes>
struct Team {
    static constexpr int TEAMS = WARP / Lanes;
    const int lane = lane_id() % Lanes, index = lane_id() / Lanes;
    int row = -1, products = 0;

    // Numbers the products and fills the team's share of the table, which the warp barrier
    // publishes. A team past the end of the list has no products, and stays for the shuffles.
    // It calls keep(place among the warp's, entry of A) for each entry.
    template <typename Keep>
    DEVICE Team(const DeviceFactors &factors, RowList list, EntryTable table, Keep keep) {
        const Csr &a = factors.a, &b = factors.b;
        const int64_t listed = thread_in_grid() / Lanes;
        int64_t first_entry = 0;
        int a_nnz = 0;
        if (listed < list.count) {
            row = list.rows[listed];
            first_entry = a.offsets[row];
            a_nnz = int(a.offsets[row + 1] - first_entry);
        }
        for (int entry = lane; __any_sync(ALL_LANES, entry < a_nnz); entry += Lanes) {
            int64_t start = 0;
            int length = 0;
            if (entry < a_nnz) {
                const int k = a.columns[first_entry + entry];
                keep(index * Lanes * SHORT_A_NNZ_PER_LANE + entry, first_entry + entry);
                start = b.offsets[k];
                length = int(b.offsets[k + 1] - start);
            }
            const int end = products + team_inclusive_sum<Lanes>(length);
            uint8_t *const owners = table.owners + index * Lanes * ITEMS;
#pragma unroll 1
            for (int product = end - length; product < end; product++)
                owners[product] = uint8_t(entry);
            table.shifts[entry * TEAMS + index] = start - (end - length);
            products = __shfl_sync(ALL_LANES, end, Lanes - 1, Lanes);
        }
        __syncwarp();
    }

    // Calls visit(item, whether it exists, entry of B) for each of the lane's items.
    template <typename Visit>
    DEVICE void for_each_product(EntryTable table, Visit visit) const {
        if (!products)
            return;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            // An item past the end repeats the last product, so that loads need no branches.
            const int product = min(i * Lanes + lane, products - 1);
            const int entry = table.owners[index * Lanes * ITEMS + product];
            visit(i, i * Lanes + lane < products, table.shifts[entry * TEAMS + index] + product);
        }
    }

    // The head flags: a bit for each of the lane's sorted keys that is the first of its column.
    template <typename Key>
    DEVICE unsigned find_heads(const Key (&keys)[ITEMS], int order_bits) const {
        Key previous = __shfl_up_sync(ALL_LANES, keys[ITEMS - 1], 1, Lanes);
        unsigned heads = lane == 0;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            heads |= unsigned((keys[i] ^ previous) >> order_bits != 0) << i;
            previous = keys[i];
        }
        return heads & ((1U << min(max(products - lane * ITEMS, 0), ITEMS)) - 1);
    }
};

template <int Lanes>
__global__ void __launch_bounds__(SHORT_THREADS)
    symbolic_short(DeviceFactors factors, RowList list, int64_t *row_nnz) {
    __shared__ int64_t shifts[WARPS][WARP_ENTRIES];
    __shared__ uint8_t owners[WARPS][WARP_PRODUCTS];
    const EntryTable table = {shifts[warp_id()], owners[warp_id()]};
    const Team<Lanes> team(factors, list, table, [](int, int64_t) {});
    unsigned columns[ITEMS];
#pragma unroll
    for (unsigned &column : columns)
        column = ~0U;
    team.for_each_product(table, [&](int i, bool exists, int64_t of_b) {
        columns[i] = factors.b.columns[of_b] | -int(!exists);
    });
    bitonic_sort<Lanes>(columns);
    const int count = team_sum(__popc(team.find_heads(columns, 0)), Lanes);
    if (team.lane == 0 && team.row >= 0)
        row_nnz[team.row] = count;
}

// A warp's shared memory. The shifts are dead once the products are loaded.
template <typename Scalar, typename Key>
struct NumericShared {
    Scalar a_values[WARP_ENTRIES], b_values[WARP_PRODUCTS + WARP];
    uint8_t owners[WARP_PRODUCTS];
    union {
        int64_t shifts[WARP_ENTRIES];
        struct {
            Key keys[WARP_PRODUCTS + ITEMS];
            uint8_t starts[WARP_PRODUCTS]; // of each column's run of keys
        } sorted;
    };
};

constexpr int log2_of(int power) {
    return power > 1 ? 1 + log2_of(power / 2) : 0;
}

// A key is a column above the number of a product. Only keys are sorted: the factors wait in shared
// memory, where a key's low bits find them.
template <typename Scalar, typename Key, int Lanes>
__global__ void __launch_bounds__(SHORT_THREADS)
    numeric_short(DeviceFactors factors, RowList list, PanelView panel) {
    constexpr int TEAM_PRODUCTS = Lanes * ITEMS, ORDER_BITS = log2_of(TEAM_PRODUCTS);
    // The gap puts neighbouring teams on different banks.
    constexpr int TEAM_STRIDE = TEAM_PRODUCTS + Lanes, TEAM_ENTRIES = Lanes * SHORT_A_NNZ_PER_LANE;
    __shared__ NumericShared<Scalar, Key> of_warps[WARPS];
    auto &shared = of_warps[warp_id()];
    const EntryTable table = {shared.shifts, shared.owners};
    const Team<Lanes> team(factors, list, table, [&](int place, int64_t of_a) {
        start_copy(&shared.a_values[place], static_cast<const Scalar *>(factors.a.values) + of_a);
    });
    const int64_t first_output = team.row < 0 ? 0 : panel.start_of(team.row);

    Key keys[ITEMS];
    Scalar b_values[ITEMS] = {};
#pragma unroll
    for (Key &key : keys)
        key = ~Key(0);
    team.for_each_product(table, [&](int i, bool exists, int64_t of_b) {
        keys[i] = Key(factors.b.columns[of_b]) << ORDER_BITS |
                  (exists ? Key(i * Lanes + team.lane) : ~Key(0));
        b_values[i] = static_cast<const Scalar *>(factors.b.values)[of_b];
    });
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        shared.b_values[team.index * TEAM_STRIDE + i * Lanes + team.lane] = b_values[i];
    bitonic_sort<Lanes>(keys);

    const unsigned heads = team.find_heads(keys, ORDER_BITS);
    const int heads_through = team_inclusive_sum(__popc(heads));
    const int runs = __shfl_sync(ALL_LANES, heads_through, WARP - 1);
    // A gap after each 32 keys lets lanes that are ITEMS apart store them without conflicts.
    const auto key_at = [&](int place) -> Key & {
        return shared.sorted.keys[place + place / WARP];
    };
    finish_copies();
    __syncwarp(); // every lane has read the shifts, which the sorted keys now replace
    int run = heads_through - __popc(heads);
    // In a team's first lane, what to add to the number of one of its runs to reach its place in C.
    const int64_t to_output = first_output - run;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        key_at(lane_id() * ITEMS + i) = keys[i];
        if (heads >> i & 1)
            shared.sorted.starts[run++] = uint8_t(lane_id() * ITEMS + i);
    }
    __syncwarp(); // the keys, the starts and the factors are in place

    // The whole warp shares out the runs of all its teams, so that its stores coalesce.
    for (run = lane_id(); run - lane_id() < runs; run += WARP) {
        const int start = shared.sorted.starts[min(run, runs - 1)],
                  its_team = start / TEAM_PRODUCTS;
        const int64_t output = __shfl_sync(ALL_LANES, to_output, its_team * Lanes) + run;
        const int team_end =
            its_team * TEAM_PRODUCTS + __shfl_sync(ALL_LANES, team.products, its_team * Lanes);
        if (run >= runs)
            break;
        const int end =
            run + 1 < runs ? min(int(shared.sorted.starts[run + 1]), team_end) : team_end;
        Scalar sum = {};
        Key key = 0;
#pragma unroll 1
        for (int place = start; place < end; place++) {
            key = key_at(place);
            const int product = int(key % TEAM_PRODUCTS);
            const int entry = shared.owners[its_team * TEAM_PRODUCTS + product];
            sum = multiply_add(shared.a_values[its_team * TEAM_ENTRIES + entry],
                               shared.b_values[its_team * TEAM_STRIDE + product], sum);
        }
        store_once(&panel.columns[output], int(key >> ORDER_BITS));
        store_once(static_cast<Scalar *>(panel.values) + output, sum);
    }
}

template <typename Visit>
Error *with_lanes(const BinLaunch &work, Visit visit) {
    const int64_t threads = int64_t(work.list.count) * short_lanes(work.bin);
    const Grid grid = {divide_up(threads, SHORT_THREADS), SHORT_THREADS, 0, work.stream};
    return with_constant<SHORT_FIRST, SHORT_LAST>(work.bin, [&](auto bin) {
        return visit(std::integral_constant<int, short_lanes(decltype(bin)::value)>(), grid);
    });
}

} // namespace

Error *symbolic_short_rows(const BinLaunch &work, int64_t *row_nnz) {
    return with_lanes(work, [&](auto lanes, Grid grid) {
        return launch(symbolic_short<decltype(lanes)::value>, grid, work.factors, work.list,
                      row_nnz);
    });
}

Error *numeric_short_rows(const BinLaunch &work, PanelView panel) {
    return with_lanes(work, [&](auto lanes, Grid grid) {
        return with_scalar(work.factors.a.type, [&](auto scalar) {
            using Scalar = decltype(scalar);
            constexpr int LANES = decltype(lanes)::value;
            const bool narrow =
                bits_for(work.factors.b.column_count) + log2_of(LANES * ITEMS) <= 32;
            return launch(narrow ? numeric_short<Scalar, unsigned, LANES>
                                 : numeric_short<Scalar, unsigned long long, LANES>,
                          grid, work.factors, work.list, panel);
        });
    });
}
