// The block product's tuning numbers.
#pragma once

struct SpmmTune {
    int lanes, vectors, steps, threads, rounds, window_bits, strips_outside, least_piece;
};
extern SpmmTune spmm_tune;

constexpr int MOST_PIECE = 512;
constexpr int LENGTH_CLASS_BITS = 3;
