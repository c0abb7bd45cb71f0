// A batch of short rows in one working type. `offsets` start at its first row.

ALSO_FOR("fma")
static int32_t TYPED(compute_batch)(RowBatch *batch, int32_t first, int32_t end,
                                    const int64_t *offsets, int32_t *columns, void *values) {
    end = open_batch(batch, first, end, sizeof(Scalar));
    const int count = (int)(offsets[end - first] - offsets[0]);
    const Scalar *a_values = (const Scalar *)batch->a->values + batch->a->offsets[first];
    const Scalar *b_values = batch->b->values;
    const int32_t *b_columns = batch->b->columns;
    Scalar *sums = memset(batch->sums, 0, (size_t)count * sizeof(Scalar));
    const uint32_t first_number = batch->first_number,
                   to_number = first_number - (uint32_t)offsets[0];
    uint32_t next = first_number;
    for (int product = 0, products = batch->products, entry = 0; product < products; product++) {
        entry = (int)larger(entry, batch->entries_of_products[product]);
        const int64_t of_b = batch->entries[entry].shift + product;
        const int32_t column = b_columns[of_b];
        const uint32_t latest = batch->numbers[column];
        const uint32_t is_new = latest < (uint32_t)offsets[batch->entries[entry].row] + to_number;
        const uint32_t number = latest ^ ((latest ^ next) & -is_new); // with no branch
        const uint32_t sum = number - first_number;
        next += is_new;
        batch->numbers[column] = number;
        batch->found[sum] = column;
        sums[sum] = TYPED(multiply_add)(a_values[entry], b_values[of_b], sums[sum]);
    }
    place_sums(batch, offsets, end - first);
    for (int sum = 0; sum < count; sum++) {
        columns[batch->places[sum]] = batch->found[sum];
        ((Scalar *)values)[batch->places[sum]] = sums[sum];
    }
    return end;
}
