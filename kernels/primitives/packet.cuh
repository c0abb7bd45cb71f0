// Neighbouring values of a dense block's row, which one instruction loads, and their arithmetic.
#pragma once

#include "primitives/threads.cuh"

template <typename Number, int Count>
struct alignas(Count * sizeof(Number)) Packet {
    using Scalar = Number;
    static constexpr int COUNT = Count;
    Scalar of[Count];

    // value_at(i) gives the i-th.
    template <typename ValueAt>
    static DEVICE Packet each(ValueAt value_at) {
        Packet packet;
#pragma unroll
        for (int i = 0; i < Count; i++)
            packet.of[i] = value_at(i);
        return packet;
    }

    // This plus a x.
    DEVICE Packet plus(Scalar a, const Packet &x) const {
        return each([&](int i) { return multiply_add(a, x.of[i], of[i]); });
    }
};

// Calls visit(Packet()) for the widest that divides the block's rows.
template <typename Visit>
auto with_packet(const Dense &block, Visit visit) {
    return with_scalar(block.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        constexpr int MOST = sizeof(uint4) / sizeof(Scalar);
        return block.column_count % MOST ? visit(Packet<Scalar, 1>())
                                         : visit(Packet<Scalar, MOST>());
    });
}
