// A flag for each entry of a matrix, and for any entry the number of set flags before it: the basis
// of stream compaction. A warp's ballot gives 32 flags at once, and one prefix sum runs over the
// counts of those words, so it all takes 3 bits an entry.
#pragma once

#include "primitives/device_wide.cuh"
#include "primitives/nnz_split.cuh"

struct FlagRanks {
    unsigned *words;
    int64_t *before; // each word, and the end; until the prefix sum, each word's count

    // Every lane of the warp calls this, for the same item.
    DEVICE void set(const Tile &tile, int item, bool flag) const {
        const unsigned word = __ballot_sync(ALL_LANES, flag && tile.holds(item));
        if (lane_id() == 0 && tile.holds(item)) {
            words[tile.entry(item) / WARP] = word;
            before[tile.entry(item) / WARP] = __popc(word);
        }
    }

    DEVICE bool is_set(int64_t entry) const {
        return words[entry / WARP] >> entry % WARP & 1;
    }

    // `entry` may be the end.
    DEVICE int64_t rank(int64_t entry) const {
        const int bit = entry % WARP;
        return before[entry / WARP] + (bit ? __popc(words[entry / WARP] << (WARP - bit)) : 0);
    }
};

class RankedFlags {
  public:
    Error *allocate(int64_t nnz) {
        word_count = divide_up(nnz, WARP);
        TRY(words.allocate(word_count));
        return before.allocate(word_count + 1);
    }

    FlagRanks get() const {
        return {words.get(), before.get()};
    }

    // Once every flag is set or cleared. Waits for the device.
    Error *rank(int64_t *total) {
        return exclusive_sum(before.get(), word_count + 1, total);
    }

  private:
    int64_t word_count = 0;
    DeviceArray<unsigned> words;
    DeviceArray<int64_t> before;
};
