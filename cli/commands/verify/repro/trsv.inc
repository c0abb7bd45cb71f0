int is_upper(Matrix m) {
    int above = 0;
    for (int64_t i = 0; i < m.entries; i++)
        above |= m.column[i] > m.row[i] && (m.value[i].part[0] != 0 || IMAGINARY(m.value[i]) != 0);
    return UPPER || (!LOWER && above);
}

// With a unit diagonal written out. The rows stay sorted.
Matrix take_triangle(Matrix m, int upper) {
    Matrix t = new_matrix(m.rows, m.columns, m.entries + m.rows);
    t.entries = 0;
    for (int64_t i = -m.rows * UNIT_DIAGONAL; i < m.entries; i++) {
        const Index row = i < 0 ? (Index)(m.rows + i) : m.row[i],
                    column = i < 0 ? row : m.column[i];
        if (row == column ? i >= 0 && UNIT_DIAGONAL : upper != (column > row))
            continue;
        t.row[t.entries] = row;
        t.column[t.entries] = column;
        t.value[t.entries++] = i < 0 ? one : m.value[i];
    }
    return group_by_row(swap_axes(group_by_row(swap_axes(t))));
}

int main(void) {
    static TrsvCalls calls;
    Matrix t;
    start();
    const Matrix a = read_matrix(INPUT_A);
    DenseOperands operands = load_matrix(take_triangle(a, is_upper(a)), &t);
    const Block b = read_block(INPUT_B, t.rows);
    operands.width = b.width;
    const int algorithm = algorithm_among(trsv_algorithms, trsv_default(&operands));
    place_blocks(&operands, b, trsv_form(algorithm));
    trsv_prepare(&calls, &operands, is_upper(a) == (OP_A == operands.op), algorithm);
    trsv_run(&calls);
    puts("every call succeeded; each value of T X must give that of B");

    const Block x = fetch_result(&operands, trsv_form(algorithm));
    for (int64_t i = 0; i < x.rows * x.width; i++)
        if (!isfinite(x.value[i].part[0]) || !isfinite(IMAGINARY(x.value[i])))
            report(i / x.width, i % x.width, "of X is not finite");
    check_block(t, x, b, 10); // with room for the division
    return finish();
}
