// What both direct solves do for one row: wait for its dependencies a batch at a time, and add
// them.
//
// A value of x is its own ready flag, as in Ginkgo's solver: x starts as a sentinel that no result
// may equal. Each value is written once, by one lane, and nothing else is passed between teams, so
// no fence is needed. A team adds a batch only when all of it has arrived, and reduces its lanes'
// sums in a fixed tree. So the order of summation depends on the pattern alone, and never on timing
// or on which of the solves runs.
#pragma once

#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/packet.cuh"
#include "trsv/chains.cuh"

// A row's level is one more than the highest among its dependencies. With this arithmetic, a solve
// finds the levels.
struct Level {
    unsigned number;
};

DEVICE Level add(Level a, Level b) {
    return {max(a.number, b.number)};
}

DEVICE Level multiply_add(Level, Level dependency, Level highest) {
    return add(dependency, highest);
}

template <typename Scalar>
DEVICE Scalar solve_row(Scalar right_side, Scalar sum, Scalar pivot) {
    if constexpr (std::is_same_v<Scalar, Level>)
        return {sum.number + 1};
    else
        return divide(subtract(right_side, sum), pivot);
}

// Levels depend on no values.
template <typename T>
DEVICE T operand_at(const void *values, int64_t at) {
    if constexpr (std::is_same_v<T, Level> || std::is_same_v<T, Packet<Level, 1>>)
        return {};
    else
        return static_cast<const T *>(values)[at];
}

// A copy of values of x that may not have been written yet. Their real numbers need not arrive
// together, so each is its own flag.
template <typename Packed>
struct PolledValues {
    using Scalar = typename Packed::Scalar;
    using Real = std::conditional_t<sizeof(Scalar) == 4 || std::is_same_v<Scalar, ComplexFloat>,
                                    unsigned, unsigned long long>;
    static constexpr int PARTS = sizeof(Packed) / sizeof(Real);
    static constexpr Real SENTINEL = ~Real(0); // a NaN
    Real parts[PARTS];

    DEVICE bool is_ready() const {
        bool ready = true;
#pragma unroll
        for (const Real part : parts)
            ready &= part != SENTINEL;
        return ready;
    }

    DEVICE void poll(const Packed *address) {
        const auto loaded = load_volatile(address);
        memcpy(parts, &loaded, sizeof parts);
    }

    DEVICE Packed value() const {
        Packed packet;
        memcpy(&packet, parts, sizeof packet);
        return packet;
    }

    // A result that is the sentinel becomes another NaN.
    static DEVICE Packed for_publishing(Packed packet) {
        PolledValues result;
        memcpy(result.parts, &packet, sizeof packet);
#pragma unroll
        for (Real &part : result.parts)
            part = part == SENTINEL ? SENTINEL >> 1 : part;
        return result.value();
    }
};

// A lane's share of a row's dependencies. Those nearest the diagonal come in the last batch, since
// they are likely to be solved last.
template <typename Packed>
struct Batch {
    using Scalar = typename Packed::Scalar;
    int columns[DEPENDENCIES_PER_LANE];
    Scalar values[DEPENDENCIES_PER_LANE];
    PolledValues<Packed> xs[DEPENDENCIES_PER_LANE];

    // Takes the next of the dependencies that are left, and returns how many then are. Only a row's
    // first batch can be partial. The items that it lacks are ready zeros.
    DEVICE int open(const OrderedTriangle &t, int64_t diagonal, int farthest, int lanes, int lane) {
        const int left = max(farthest - 1, 0) & -(lanes * DEPENDENCIES_PER_LANE);
#pragma unroll
        for (int i = 0; i < DEPENDENCIES_PER_LANE; i++) {
            const int distance = left + (DEPENDENCIES_PER_LANE - i) * lanes - lane;
            const int64_t at = diagonal - t.step() * distance;
            const bool exists = distance <= farthest;
            columns[i] = exists ? t.matrix.columns[at] : 0;
            values[i] = exists ? operand_at<Scalar>(t.matrix.values, at) : Scalar{};
            xs[i] = {};
            xs[i].parts[0] = exists ? PolledValues<Packed>::SENTINEL : 0;
        }
        return left;
    }

    DEVICE bool is_ready() const {
        bool ready = true;
#pragma unroll
        for (const auto &x : xs)
            ready &= x.is_ready();
        return ready;
    }

    DEVICE Packed added_to(Packed sum) const {
#pragma unroll
        for (int i = 0; i < DEPENDENCIES_PER_LANE; i++)
            sum = sum.plus(values[i], xs[i].value());
        return sum;
    }
};

// The sum over a team. Every lane of the warp calls this.
template <typename Packed>
DEVICE Packed team_total(Packed sum, int lanes) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        const Packed other = shuffle_from(sum, lane_id() ^ distance);
        sum = Packed::each([&](int i) { return add(sum.of[i], other.of[i]); });
    }
    return sum;
}

template <typename Packed>
DEVICE Packed row_result(Packed right_side, Packed total, typename Packed::Scalar pivot) {
    return PolledValues<Packed>::for_publishing(
        Packed::each([&](int i) { return solve_row(right_side.of[i], total.of[i], pivot); }));
}

// Bytes of all ones make every value the sentinel.
inline Error *mark_unsolved(void *x, size_t bytes) {
    return cuda_error(cudaMemsetAsync(x, 0xFF, bytes), "cudaMemsetAsync");
}
