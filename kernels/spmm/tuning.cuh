// The block product's tuning numbers.
#pragma once

struct SpmmTune {
    int lanes, vectors, steps, threads, least_piece;
};
extern SpmmTune spmm_tune;

constexpr int MOST_PIECE = 512;
constexpr int WINDOW_BITS = 10;
