// What is done to values one by one, with a thread for each.
#include "primitives/threads.cuh"
#include "stages/stages.cuh"

namespace {

template <typename Scalar>
__global__ void scale_each(Scalar *values, int64_t count, Scalar alpha) {
    if (thread_in_grid() < count)
        values[thread_in_grid()] = multiply(alpha, values[thread_in_grid()]);
}

template <typename Scalar>
__global__ void add_each(Scalar *sums, const Scalar *addend, int64_t count, Scalar beta) {
    const int64_t at = thread_in_grid();
    if (at < count)
        sums[at] = multiply_add(beta, addend[at], sums[at]);
}

template <typename Scalar>
__global__ void conjugate_each(Scalar *values, int64_t count) {
    if (thread_in_grid() < count)
        values[thread_in_grid()] = conjugate(values[thread_in_grid()]);
}

// The distances between a block's rows and between its columns, in values.
struct Strides {
    int64_t row, column;
};

template <typename Scalar>
__global__ void copy_each(Scalar *to, int64_t to_row_stride, const Scalar *from, Strides strides,
                          int64_t rows, int64_t columns) {
    const int64_t row = thread_in_grid() / columns, column = thread_in_grid() % columns;
    if (row < rows)
        to[row * to_row_stride + column] = from[row * strides.row + column * strides.column];
}

Error *copy_strided(const Dense *to, int64_t to_column, int64_t columns, const void *from,
                    Strides strides) {
    return with_scalar(to->type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        return launch(copy_each<Scalar>, item_grid(to->row_count * columns),
                      static_cast<Scalar *>(to->values) + to_column, to->column_count,
                      static_cast<const Scalar *>(from), strides, to->row_count, columns);
    });
}

template <typename Complex>
Error *conjugate_as(void *values, int64_t count) {
    return launch(conjugate_each<Complex>, item_grid(count), static_cast<Complex *>(values), count);
}

Error *scale(void *values, ValueType type, int64_t count, const Value *alpha) {
    return with_scalar(type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        return launch(scale_each<Scalar>, item_grid(count), static_cast<Scalar *>(values), count,
                      scalar_of<Scalar>(alpha));
    });
}

Error *add_dense(const Dense *y, const Dense *addend, const Value *beta) {
    return with_scalar(y->type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        return launch(add_each<Scalar>, item_grid(dense_count(y)), static_cast<Scalar *>(y->values),
                      static_cast<const Scalar *>(addend->values), dense_count(y),
                      scalar_of<Scalar>(beta));
    });
}

Error *copy_column(const Dense *to, int32_t to_column, const Dense *from, int32_t from_column) {
    return copy_strided(to, to_column, 1, value_at(from->values, from->type, from_column),
                        {from->column_count, 0});
}

} // namespace

Error *device_transpose_dense(const Dense *to, const Dense *from) {
    return copy_strided(to, 0, to->column_count, from->values, {1, from->column_count});
}

Error *device_conjugate(void *values, ValueType type, int64_t count) {
    if (!type_is_complex(type))
        return nullptr;
    return type == TYPE_C ? conjugate_as<ComplexFloat>(values, count)
                          : conjugate_as<ComplexDouble>(values, count);
}

const Stages device_stages = {scale,     add_panels, filter_entries, keep_top_entries,
                              add_dense, copy_column};
