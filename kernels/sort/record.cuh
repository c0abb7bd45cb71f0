// An entry on its way to its row, in one piece so that it is written and read by one instruction.
#pragma once

#include "primitives/threads.cuh"

template <typename Opaque>
struct alignas(16) Record {
    int row, column;
    Opaque value;
};

template <>
struct alignas(8) Record<NoValue> {
    int row, column;
};

template <typename Opaque>
DEVICE Record<Opaque> record_of(int row, int column, Opaque value) {
    if constexpr (has_bytes<Opaque>)
        return {row, column, value};
    else
        return {row, column};
}

template <typename Opaque>
DEVICE Opaque value_of_record(const Record<Opaque> &record) {
    if constexpr (has_bytes<Opaque>)
        return record.value;
    else
        return {};
}
