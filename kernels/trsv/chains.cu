#include "trsv/chains.cuh"

#include "primitives/device_wide.cuh"

namespace {

// The teams that each position adds to the grid: one if it starts a chain, and none if it continues
// one. A long row adds enough that, wherever they fall, they include all the teams of one warp.
__global__ void count_teams(OrderedTriangle t, int64_t *teams) {
    if (thread_in_grid() >= t.matrix.row_count)
        return;
    const int position = int(thread_in_grid()), row = t.row_at(position), previous = row - t.step();
    const bool continues = t.dependencies(row) > 0 &&
                           t.matrix.columns[t.diagonal(row) - t.step()] == previous &&
                           !t.is_long(previous);
    teams[position] = t.is_long(row) ? 2 * WARP / t.team_lanes - 1 : !continues;
}

// `first_teams` is the prefix sum of those counts. Of a long row's teams, those outside its warp
// stay idle.
__global__ void assign_chains(OrderedTriangle t, const int64_t *first_teams, int *starts) {
    const int64_t position = thread_in_grid();
    if (position > t.matrix.row_count)
        return;
    const int64_t first = first_teams[position], per_warp = WARP / t.team_lanes;
    if (position == t.matrix.row_count) {
        starts[first] = ~int(position);
        return;
    }
    const int64_t end = first_teams[position + 1], warp = (first + per_warp - 1) / per_warp;
    for (int64_t team_index = first; team_index < end; team_index++)
        starts[team_index] =
            end - first == 1 || team_index / per_warp == warp ? int(position) : ~int(position);
}

} // namespace

Error *Chains::build(const Csr &matrix, bool upper) {
    const int64_t rows = matrix.row_count;
    const int64_t batch =
        divide_up(BATCH_QUARTERS_OF_MEAN * (matrix.nnz - rows), 4 * larger(rows, 1));
    triangle = {matrix, upper,
                1 << std::clamp(bits_for(divide_up(batch, DEPENDENCIES_PER_LANE)), 1, 5)};
    DeviceArray<int64_t> first_teams;
    TRY(first_teams.allocate(rows + 1));
    TRY(launch(count_teams, item_grid(rows), triangle, first_teams.get()));
    TRY(exclusive_sum(first_teams.get(), rows + 1, &teams));
    TRY(starts.allocate(teams + 1));
    return launch(assign_chains, item_grid(rows + 1), triangle, first_teams.get(), starts.get());
}
