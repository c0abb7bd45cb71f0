#include "spmm/spmm.cuh"

#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/packet.cuh"

SpmmTune spmm_tune = {8, 2, 2, 10, 64};

namespace {

template <typename Packed>
struct Blocks {
    const Packed *x;
    Packed *y, *partials;
    int width; // in packets
};

// Zero unless it is wanted. Written out, so that the loads of a batch all start before its sums.
template <typename T>
DEVICE T load_if(bool wanted, const T *address) {
    if constexpr (sizeof(T) == 16) {
        unsigned long long words[2] = {};
#ifdef __CUDA_ARCH__
        asm volatile(
            "{ .reg .pred p; setp.ne.s32 p, %3, 0; @p ld.global.nc.v2.u64 {%0, %1}, [%2]; }"
            : "+l"(words[0]), "+l"(words[1])
            : "l"(address), "r"(int(wanted)));
#endif
        T value;
        memcpy(&value, words, sizeof value);
        return value;
    } else {
        return wanted ? *address : T{};
    }
}

template <typename Scalar>
struct Entry {
    int column;
    Scalar value;
};

template <typename Packed, int Vectors, int Steps, int Blocks_>
__global__ void __launch_bounds__(128, Blocks_)
    multiply_pieces(const int64_t *starts, const int *targets, const int *columns,
                    const typename Packed::Scalar *values, int64_t slices, int lane_bits,
                    unsigned groups, Blocks<Packed> blocks) {
    using Scalar = typename Packed::Scalar;
    const int lanes = 1 << lane_bits, teams = WARP >> lane_bits, team = lane_id() >> lane_bits;
    const int column = blockIdx.x / groups * lanes * Vectors + (lane_id() & (lanes - 1));
    const int64_t slice = min(int64_t(blockIdx.x % groups) * (128 / WARP) + warp_id(), slices - 1);
    const int64_t start = starts[slice];
    const int total = warp_max(int(starts[slice + 1] - start));
    const int target = load_once(&targets[slice * teams + team]);
    const auto entry_at = [&](int done) {
        const int at = done + lane_id();
        return at < total
                   ? Entry<Scalar>{load_once(columns + start + at), load_once(values + start + at)}
                   : Entry<Scalar>{-1};
    };
    const char *const x = reinterpret_cast<const char *>(blocks.x + column);
    const unsigned row_bytes = blocks.width * sizeof(Packed);
    Packed sums[Vectors] = {};
    Entry<Scalar> next = entry_at(0);
    for (int done = 0; done < total; done += WARP) {
        const Entry<Scalar> held = next;
        next = entry_at(done + WARP);
        for (int first = 0; first < min(total - done, WARP); first += Steps * teams) {
            Packed xs[Steps][Vectors];
#pragma unroll
            for (int i = 0; i < Steps; i++) {
                const int k = __shfl_sync(ALL_LANES, held.column, first + i * teams + team);
                const Packed *const row =
                    reinterpret_cast<const Packed *>(x + uint64_t(unsigned(k)) * row_bytes);
#pragma unroll
                for (int v = 0; v < Vectors; v++)
                    xs[i][v] =
                        load_if(k >= 0 && column + v * lanes < blocks.width, row + v * lanes);
            }
#pragma unroll
            for (int i = 0; i < Steps; i++) {
                const Scalar value = shuffle_from(held.value, first + i * teams + team);
#pragma unroll
                for (int v = 0; v < Vectors; v++)
                    sums[v] = sums[v].plus(value, xs[i][v]);
            }
        }
    }
    Packed *const out = target < 0 ? blocks.partials + int64_t(~target) * blocks.width
                                   : blocks.y + int64_t(target) * blocks.width;
#pragma unroll
    for (int v = 0; v < Vectors; v++)
        if (target != INT_MAX && column + v * lanes < blocks.width)
            store_once(&out[column + v * lanes], sums[v]);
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

template <typename Packed>
Error *multiply_in_packets(const BlockProduct &plan, const Dense &x, const Dense &y) {
    const SpmmTune t = spmm_tune;
    const Pieces &p = plan.pieces;
    const int width = x.column_count / Packed::COUNT;
    const int64_t strips = divide_up(width, t.vectors << plan.lane_bits);
    const int64_t groups = divide_up(p.slice_count, 4);
    auto kernel = multiply_pieces<Packed, 2, 2, 10>;
    if constexpr (std::is_same_v<Packed, Packet<double, 2>>) {
        if (t.vectors == 2 && t.steps == 2)
            kernel = t.threads == 8    ? multiply_pieces<Packed, 2, 2, 8>
                     : t.threads == 12 ? multiply_pieces<Packed, 2, 2, 12>
                                       : kernel;
        if (t.vectors == 2 && t.steps == 4)
            kernel = multiply_pieces<Packed, 2, 4, 7>;
        if (t.vectors == 2 && t.steps == 1)
            kernel = multiply_pieces<Packed, 2, 1, 16>;
        if (t.vectors == 4)
            kernel =
                t.steps == 1 ? multiply_pieces<Packed, 4, 1, 9> : multiply_pieces<Packed, 4, 2, 7>;
        if (t.vectors == 1)
            kernel = t.steps == 2 ? multiply_pieces<Packed, 1, 2, 16>
                                  : multiply_pieces<Packed, 1, 4, 12>;
    }
    return launch(kernel, {strips * groups, 128}, p.starts.get(), p.targets.get(), p.columns.get(),
                  reinterpret_cast<const typename Packed::Scalar *>(p.values.get()), p.slice_count,
                  plan.lane_bits, unsigned(groups),
                  Blocks<Packed>{static_cast<const Packed *>(x.values),
                                 static_cast<Packed *>(y.values),
                                 reinterpret_cast<Packed *>(plan.partials.get()), width});
}

} // namespace

Error *BlockProduct::prepare(const Csr &matrix, int width) {
    const SpmmTune t = spmm_tune;
    lane_bits = std::clamp(bits_for(divide_up(width * type_size(matrix.type), 16 * t.vectors)),
                           bits_for(t.steps), bits_for(t.lanes));
    TRY(pieces.build(matrix, WARP >> lane_bits));
    return partials.allocate(pieces.partial_count * width * int64_t(type_size(matrix.type)));
}

Error *BlockProduct::apply(const Dense &x, const Dense &y) const {
    return with_packet(y, [&](auto packet) {
        using Scalar = typename decltype(packet)::Scalar;
        const int64_t width = y.column_count, count = pieces.split_count;
        TRY(multiply_in_packets<decltype(packet)>(*this, x, y));
        return launch(add_partials<Scalar>, item_grid(count * width), pieces.split_rows.get(),
                      count, reinterpret_cast<const Scalar *>(partials.get()), width,
                      static_cast<Scalar *>(y.values));
    });
}
