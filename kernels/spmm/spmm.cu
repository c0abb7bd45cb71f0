// A warp takes a slice of A (slices.cuh) and a strip of X's columns. Each team takes one piece of a
// row, with its lanes across the strip, and adds the piece's products in order. A second kernel
// adds up the partial sums of split rows, in order too. So the bits are the same on every run, and
// a row that is not split has the cpu back end's.
//
// The warp loads 32 entries at once and passes them round by shuffles, as in Yang, Buluç and Owens,
// "Design principles for sparse matrix multiplication on the GPU" (2018). All slices are taken for
// one strip before any for the next, so L2 need hold only a strip of X.
#include "spmm/spmm.cuh"

#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/packet.cuh"

namespace {

constexpr int SLICES_PER_BLOCK = SPMM_THREADS / WARP;

template <typename Packed>
struct Blocks {
    const Packed *x;
    Packed *y, *partials;
    int width; // in packets

    DEVICE Packed *row_for(int target) const {
        return target < 0 ? partials + int64_t(~target) * width : y + int64_t(target) * width;
    }
};

template <typename Scalar>
struct Entry {
    int column;
    Scalar value;
};

// `groups` blocks take each strip. Warps past the last slice repeat it, since the compiler makes
// slower shuffles where a warp may have left.
template <typename Packed, int Lanes, int Packets, int Steps, int BlocksPerSm>
__global__ void LAUNCH_BOUNDS(SPMM_THREADS, BlocksPerSm)
    multiply_slices(SliceView slices, unsigned groups, Blocks<Packed> blocks) {
    using Scalar = typename Packed::Scalar;
    constexpr int TEAMS = WARP / Lanes;
    static_assert(Steps <= Lanes);
    const int team = lane_id() / Lanes,
              column = blockIdx.x / groups * Lanes * Packets + lane_id() % Lanes;
    const int64_t slice =
        min(int64_t(blockIdx.x % groups) * SLICES_PER_BLOCK + warp_id(), slices.count - 1);
    const int64_t start = slices.starts[slice];
    const int count =
        warp_max(int(slices.starts[slice + 1] - start)); // which shows it to be uniform
    const int target = load_once(&slices.targets[slice * TEAMS + team]);
    const auto entry_at = [&](int done) {
        const int at = done + lane_id();
        return at < count ? Entry<Scalar>{load_once(slices.columns + start + at),
                                          load_once(static_cast<const Scalar *>(slices.values) +
                                                    start + at)}
                          : Entry<Scalar>{BLANK_COLUMN};
    };
    Packed sums[Packets] = {};
    Entry<Scalar> next = entry_at(0);
    for (int done = 0; done < count; done += WARP) {
        const Entry<Scalar> held = next;
        next = entry_at(done + WARP);
#pragma unroll 1
        for (int first = 0; first < min(count - done, WARP); first += Steps * TEAMS) {
            Packed xs[Steps][Packets];
#pragma unroll
            for (int step = 0; step < Steps; step++) {
                const int k = __shfl_sync(ALL_LANES, held.column, first + step * TEAMS + team);
                const Packed *const own = blocks.x + column + int64_t(k) * blocks.width;
#pragma unroll
                for (int i = 0; i < Packets; i++)
                    xs[step][i] =
                        load_if(k >= 0 && column + i * Lanes < blocks.width, own + i * Lanes);
            }
#pragma unroll
            for (int step = 0; step < Steps; step++) {
                const Scalar value = shuffle_from(held.value, first + step * TEAMS + team);
#pragma unroll
                for (int i = 0; i < Packets; i++)
                    sums[i] = sums[i].plus(value, xs[step][i]);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < Packets; i++)
        if (target != NO_TARGET && column + i * Lanes < blocks.width)
            store_once(blocks.row_for(target) + column + i * Lanes, sums[i]);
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

constexpr int lanes_for(int shape) {
    return shape ? WIDE_LANES : NARROW_LANES;
}

template <typename Packed>
Error *launch_slices(const SliceView &slices, int shape, Blocks<Packed> blocks) {
    return with_constant<0, std::extent_v<decltype(SPMM_SHAPES)> - 1>(shape, [&](auto constant) {
        constexpr int LANES = lanes_for(decltype(constant)::value);
        constexpr SpmmShape SHAPE = SPMM_SHAPES[decltype(constant)::value];
        const int64_t groups = divide_up(slices.count, SLICES_PER_BLOCK);
        return launch(multiply_slices<Packed, LANES, SHAPE.packets, SHAPE.steps, SHAPE.blocks>,
                      {groups * divide_up(blocks.width, LANES * SHAPE.packets), SPMM_THREADS},
                      slices, unsigned(groups), blocks);
    });
}

} // namespace

Error *BlockProduct::prepare(const Csr &matrix, const Dense &x) {
    const int width = with_packet(x, [&](auto packet) { return x.column_count / packet.COUNT; });
    shape = width <= NARROW_PACKETS                                      ? 0
            : matrix.nnz < SHORT_MEAN_LENGTH * int64_t(matrix.row_count) ? 1
                                                                         : 2;
    Pieces pieces;
    TRY(pieces.build(matrix, splits));
    TRY(slices.build(matrix, pieces, WARP / lanes_for(shape)));
    return partials.allocate(splits.partial_count * x.column_count * int64_t(type_size(x.type)));
}

Error *BlockProduct::apply(const Dense &x, const Dense &y) const {
    return with_packet(y, [&](auto packet) {
        using Packed = decltype(packet);
        using Scalar = typename Packed::Scalar;
        TRY(launch_slices(slices.view, shape,
                          Blocks<Packed>{static_cast<const Packed *>(x.values),
                                         static_cast<Packed *>(y.values),
                                         reinterpret_cast<Packed *>(partials.get()),
                                         y.column_count / Packed::COUNT}));
        return launch(add_partials<Scalar>, item_grid(splits.row_count * y.column_count),
                      splits.rows.get(), splits.row_count,
                      reinterpret_cast<const Scalar *>(partials.get()), y.column_count,
                      static_cast<Scalar *>(y.values));
    });
}
