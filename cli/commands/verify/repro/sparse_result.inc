// What one row of a sparse result should be.
typedef struct {
    Sum *sums;    // by column
    Index *found; // the columns that have terms
    int64_t count;
} ExpectedRow;

ExpectedRow new_expected_row(int64_t columns) {
    const ExpectedRow row = {host_array(columns, sizeof(Sum)), host_array(columns, sizeof(Index)),
                             0};
    return row;
}

void expect_scaled_row(ExpectedRow *expected, Value factor, Matrix m, int64_t row) {
    for (Index i = m.offsets[row]; i < m.offsets[row + 1]; i++) {
        if (!expected->sums[m.column[i]].terms)
            expected->found[expected->count++] = m.column[i];
        add_product(&expected->sums[m.column[i]], factor, m.value[i]);
    }
}

// It leaves `expected` empty.
void check_row(ExpectedRow *expected, Matrix c, int64_t row) {
    const Sum empty = {0, 0, 0, 0};
    Sum *const sums = expected->sums;
    for (Index i = c.offsets[row]; i >= 0 && i < c.offsets[row + 1] && i < c.entries; i++) {
        const Index column = c.column[i];
        if (column < 0 || column >= c.columns || !sums[column].terms ||
            (i > c.offsets[row] && column < c.column[i - 1])) {
            report(row, column, "should be absent, or is out of order");
        } else {
            check_value(row, column, c.value[i], sums[column]);
            sums[column] = empty;
        }
    }
    while (expected->count) {
        const Index column = expected->found[--expected->count];
        if (sums[column].terms)
            report(row, column, "is missing");
        sums[column] = empty;
    }
}
