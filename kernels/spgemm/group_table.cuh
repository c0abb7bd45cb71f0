// A warp's hash table of the column groups (column_groups.cu) of one row of C, in shared memory.
//
// The symbolic phase unites the groups of the row's rows of B, and the masks' bits are the row's
// nnz. The numeric phase builds the table again, from a list of the groups where they are few, and
// ranks them, which gives every column its slot.
//
// Unlike the usual hash accumulator, the table holds no values and is complete before the first
// product is added. Its atomics only build a set, so their order cannot show in the result, and the
// row needs no sort afterwards.
#pragma once

#include "primitives/accumulator.cuh"
#include "primitives/collectives.cuh"
#include "spgemm/phases.cuh"

constexpr int TABLE_SIZE = 1 << CLUSTERED_TABLE_BITS;
constexpr int COUNT_BITS = 6; // for a group's number of columns, up to 32
static_assert(CLUSTERED_MOST_GROUPS + WARP_STEPS * WARP <= TABLE_SIZE, "a probe must find a place");

// A group's columns have consecutive slots, from `first` on.
struct GroupTable {
    struct alignas(8) Slots {
        unsigned mask;
        int first;
    };
    KeyTable<TABLE_SIZE> groups;
    Slots slots[TABLE_SIZE];

    // The column must be in the table, and the groups ranked.
    DEVICE int slot_of(int column) const {
        const Slots found = slots[groups.place_of(column >> GROUP_BITS)];
        return found.first + __popc(found.mask & ((1U << (column & 31)) - 1));
    }

    DEVICE int column_count() const {
        int count = 0;
        for (int place = lane_id(); place < TABLE_SIZE; place += WARP)
            count += __popc(slots[place].mask);
        return warp_sum(count);
    }

    DEVICE void clear() {
        groups.clear();
        for (int place = lane_id(); place < TABLE_SIZE; place += WARP)
            slots[place] = {};
        __syncwarp();
    }

    // Lists the groups, followed by empty ones. Returns false if they are over SAVED_GROUPS.
    DEVICE bool save(ColumnGroup *saved) const {
        int count = 0;
        for (int place = lane_id(); place < TABLE_SIZE; place += WARP) {
            const unsigned mask = slots[place].mask, taken = __ballot_sync(ALL_LANES, mask);
            const int at = count + __popc(taken & lower_lanes());
            if (mask && at < SAVED_GROUPS)
                saved[at] = {groups.keys[place], mask};
            count += __popc(taken);
        }
        for (int at = count + lane_id(); at < SAVED_GROUPS; at += WARP)
            saved[at] = {};
        return count <= SAVED_GROUPS;
    }

    // For a row whose groups fitted in the symbolic phase.
    DEVICE void restore(const DeviceFactors &factors, GroupedRows grouped, int row) {
        const int saved = grouped.saved ? grouped.saved_places[row] : -1;
        if (saved < 0) {
            gather(factors, grouped, row);
            return;
        }
        clear();
        for (int at = lane_id(), added = 0; at < SAVED_GROUPS; at += WARP) {
            const ColumnGroup group = grouped.saved[int64_t(saved) * SAVED_GROUPS + at];
            if (group.mask)
                slots[groups.claim_alone(group.group, added)].mask = group.mask;
        }
        __syncwarp();
    }

    // Fills the table, with a lane for each entry of A. It returns false as soon as the row has too
    // many groups or one row of B has half as many, so the table never overflows and every probe
    // ends.
    DEVICE bool gather(const DeviceFactors &factors, GroupedRows grouped, int row) {
        const Csr &a = factors.a;
        clear();
        int count = 0;
        for (int64_t first = a.offsets[row], end = a.offsets[row + 1]; first < end; first += WARP) {
            const bool active = first + lane_id() < end;
            const int k = active ? a.columns[first + lane_id()] : 0;
            const int length = active ? grouped.lengths[k] : 0;
            const ColumnGroup *own = grouped.of_row(factors.b, k);
            const int longest = warp_max(length);
            if (longest > CLUSTERED_MOST_GROUPS / 2)
                return false;
            for (int done = 0; done < longest; done += WARP_STEPS) {
                ColumnGroup loaded[WARP_STEPS];
                int added = 0;
#pragma unroll
                for (int i = 0; i < WARP_STEPS; i += 2) {
                    const uint4 two = done + i < length
                                          ? *reinterpret_cast<const uint4 *>(&own[done + i])
                                          : uint4{};
                    loaded[i] = {int(two.x), two.y};
                    loaded[i + 1] = {int(two.z), done + i + 1 < length ? two.w : 0};
                }
#pragma unroll
                for (const ColumnGroup &group : loaded) {
                    // Neighbouring entries often bring the same columns; one atomic serves both.
                    const int left_group = __shfl_up_sync(ALL_LANES, group.group, 1);
                    const unsigned left_mask = __shfl_up_sync(ALL_LANES, group.mask, 1);
                    const bool repeats =
                        lane_id() && left_group == group.group && left_mask == group.mask;
                    if (group.mask && !repeats)
                        atomicOr(&slots[groups.claim_alone(group.group, added)].mask, group.mask);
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

struct Ranking {
    alignas(16) unsigned keys[CLUSTERED_MOST_GROUPS + 4]; // a group above its number of columns
    uint8_t places[CLUSTERED_MOST_GROUPS];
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
            ranking.keys[at] = unsigned(table.groups.keys[place]) << COUNT_BITS | count;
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
