#include "spmm/spmm.cuh"

#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"

SpmmTune spmm_tune = {8, 1, 4, 256, 1, 10, 1, 64};

namespace {

// Neighbouring values of a row, which one instruction loads.
template <typename Scalar, int Count>
struct alignas(Count * sizeof(Scalar)) Packet {
    Scalar of[Count];
};

template <typename Packed>
struct Blocks {
    const Packed *x;
    Packed *y, *partials;
    int width; // in packets
};

template <typename Scalar>
struct Entry {
    int column;
    Scalar value;
};

template <typename Scalar, int Count, int Vectors, int Steps>
__global__ void __launch_bounds__(1024)
    multiply_pieces(Csr a, const Piece *pieces, int64_t piece_count, int lane_bits, int rounds,
                    unsigned inner, bool outside, Blocks<Packet<Scalar, Count>> blocks) {
    using Packed = Packet<Scalar, Count>;
    const int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1),
              teams = blockDim.x >> lane_bits;
    const unsigned strip = outside ? blockIdx.x / inner : blockIdx.x % inner;
    const unsigned group = outside ? blockIdx.x % inner : blockIdx.x / inner;
    const int column = strip * lanes * Vectors + lane;
    const int leader = lane_id() - lane;
    int64_t index = int64_t(group) * rounds * teams + (threadIdx.x >> lane_bits);
    const auto piece_at = [&](int round) {
        const int64_t at = index + int64_t(round) * teams;
        Piece piece = {0, -1, 0};
        if (round < rounds && at < piece_count) {
            const int4 words = __ldcs(reinterpret_cast<const int4 *>(pieces + at));
            memcpy(&piece, &words, sizeof piece);
        }
        return piece;
    };
    const auto entry_at = [&](const Piece &piece, int done) {
        if (done + lane >= piece.length)
            return Entry<Scalar>{};
        const int64_t at = piece.first + done + lane;
        return Entry<Scalar>{__ldg(&a.columns[at]), static_cast<const Scalar *>(a.values)[at]};
    };
    const Packed *const x = blocks.x + column;
    Piece piece = piece_at(0), next_piece = piece_at(1);
    Entry<Scalar> entry = entry_at(piece, 0);
    for (int round = 0; round < rounds; round++) {
        const Piece later_piece = piece_at(round + 2);
        const int longest = warp_max(piece.length);
        Packed sums[Vectors] = {};
        int done = 0;
        do {
            const Entry<Scalar> held = entry;
            const int end = min(done + lanes, longest);
            entry = end < longest ? entry_at(piece, end) : entry_at(next_piece, 0);
            for (int source = leader; done < end; done += Steps, source += Steps) {
                Packed xs[Steps][Vectors];
#pragma unroll
                for (int i = 0; i < Steps; i++) {
                    const int k = __shfl_sync(ALL_LANES, held.column, source + i);
#pragma unroll
                    for (int v = 0; v < Vectors; v++)
                        xs[i][v] = done + i < piece.length && column + v * lanes < blocks.width
                                       ? x[int64_t(k) * blocks.width + v * lanes]
                                       : Packed{};
                }
#pragma unroll
                for (int i = 0; i < Steps; i++) {
                    const Scalar value = shuffle_from(held.value, source + i);
#pragma unroll
                    for (int v = 0; v < Vectors; v++)
#pragma unroll
                        for (int j = 0; j < Count; j++)
                            sums[v].of[j] = multiply_add(value, xs[i][v].of[j], sums[v].of[j]);
                }
            }
        } while (done < longest);
        Packed *const out = piece.target < 0
                                ? blocks.partials + int64_t(~piece.target) * blocks.width
                                : blocks.y + int64_t(piece.target) * blocks.width;
#pragma unroll
        for (int v = 0; v < Vectors; v++)
            if (piece.length >= 0 && column + v * lanes < blocks.width)
                store_once(&out[column + v * lanes], sums[v]);
        piece = next_piece;
        next_piece = later_piece;
    }
}

// A thread takes one column of a split row.
template <typename Scalar>
__global__ void add_partials(const SplitRow *split_rows, int64_t count, const Scalar *partials,
                             int64_t width, Scalar *y) {
    if (thread_in_grid() >= count * width)
        return;
    const SplitRow split = split_rows[thread_in_grid() / width];
    const int64_t column = thread_in_grid() % width;
    Scalar sum = {};
#pragma unroll 8
    for (int i = 0; i < split.partials; i++)
        sum = add(sum, partials[(split.first_partial + i) * width + column]);
    y[split.row * width + column] = sum;
}

template <typename Scalar, int Count>
Error *multiply_in_packets(const BlockProduct &plan, const Dense &x, const Dense &y) {
    using Packed = Packet<Scalar, Count>;
    const SpmmTune t = spmm_tune;
    const int width = x.column_count / Count;
    const int lane_bits =
        std::clamp(bits_for(divide_up(width, t.vectors)), bits_for(t.steps), bits_for(t.lanes));
    const int64_t strips = divide_up(width, t.vectors << lane_bits);
    const int64_t groups = divide_up(plan.pieces.count, t.rounds * (t.threads >> lane_bits));
    auto kernel = multiply_pieces<Scalar, Count, 1, 4>;
    if constexpr (std::is_same_v<Scalar, double> && Count == 2) {
        if (t.vectors == 2)
            kernel = t.steps == 2 ? multiply_pieces<Scalar, Count, 2, 2>
                                  : multiply_pieces<Scalar, Count, 2, 4>;
        if (t.vectors == 4)
            kernel = multiply_pieces<Scalar, Count, 4, 2>;
        if (t.vectors == 1 && t.steps == 8)
            kernel = multiply_pieces<Scalar, Count, 1, 8>;
    }
    return launch(
        kernel, {strips * groups, t.threads}, plan.a, plan.pieces.list.get(), plan.pieces.count,
        lane_bits, t.rounds, unsigned(t.strips_outside ? groups : strips), bool(t.strips_outside),
        Blocks<Packed>{static_cast<const Packed *>(x.values), static_cast<Packed *>(y.values),
                       reinterpret_cast<Packed *>(plan.partials.get()), width});
}

} // namespace

Error *BlockProduct::prepare(const Csr &matrix, int width) {
    a = matrix;
    TRY(pieces.build(a));
    return partials.allocate(pieces.partial_count * width * int64_t(type_size(a.type)));
}

Error *BlockProduct::apply(const Dense &x, const Dense &y) const {
    return with_scalar(y.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        constexpr int MOST = sizeof(uint4) / sizeof(Scalar);
        const int64_t width = y.column_count, count = pieces.split_count;
        TRY((width % MOST ? multiply_in_packets<Scalar, 1>
                          : multiply_in_packets<Scalar, MOST>)(*this, x, y));
        return launch(add_partials<Scalar>, item_grid(count * width), pieces.split_rows.get(),
                      count, reinterpret_cast<const Scalar *>(partials.get()), width,
                      static_cast<Scalar *>(y.values));
    });
}
