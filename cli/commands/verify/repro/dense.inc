// Values by row.
typedef struct {
    int64_t rows, width;
    Value *value;
} Block;

// A vector may lie as a row. With no input, it is ones.
Block read_block(const char *input, int64_t rows) {
    Matrix m = input ? read_matrix(input) : new_matrix(rows, 1, 0);
    m = m.rows == rows ? m : swap_axes(m);
    const Block block = {rows, m.columns, host_array(rows * m.columns, sizeof(Value))};
    for (int64_t i = 0; !input && i < rows; i++)
        block.value[i] = one;
    for (int64_t i = 0; i < m.entries; i++)
        for (int part = 0; part <= COMPLEX; part++)
            block.value[m.row[i] * m.columns + m.column[i]].part[part] += m.value[i].part[part];
    return block;
}

Block transposed_if(int turns, Block block) {
    if (!turns)
        return block;
    const int64_t count = block.rows * block.width;
    const Block turned = {block.width, block.rows, host_array(count, sizeof(Value))};
    for (int64_t i = 0; i < count; i++)
        turned.value[i % block.width * block.rows + i / block.width] = block.value[i];
    return turned;
}

// Gives the host op(m) as CSR. With AS_IS, cuSPARSE gets the entries in the input's order and is to
// apply op() itself.
DenseOperands load_matrix(Matrix m, Matrix *host) {
    DenseOperands operands;
    memset(&operands, 0, sizeof operands);
    operands.op = AS_IS ? OP_A : 'n';
    if (!AS_IS && !USE_COO && !USE_CSC) {
        load_operand(m, OP_A, host, &operands.matrix);
        return operands;
    }
    *host = conjugate_if(group_by_row(OP_A == 'n' ? m : swap_axes(m)), OP_A);
    m = AS_IS ? m : *host;
    m.offsets = NULL;
    operands.matrix = upload(USE_COO ? m : group_by_row(USE_CSC ? swap_axes(m) : m), INDEX_BITS);
    operands.matrix.by_column = USE_CSC;
    return operands;
}

void place_blocks(DenseOperands *operands, Block in, DenseForm form) {
    const Block ordered = transposed_if(form == AS_BLOCKS_BY_COLUMN, in);
    operands->in = device_array(ordered.value, in.rows * in.width, sizeof(Value));
    operands->out = device_array(NULL, out_rows(operands) * in.width, sizeof(Value));
}

Block fetch_result(const DenseOperands *operands, DenseForm form) {
    const int turns = form == AS_BLOCKS_BY_COLUMN;
    const int64_t rows = out_rows(operands), width = operands->width;
    const Block stored = {turns ? width : rows, turns ? rows : width,
                          fetch(operands->out, rows * width, sizeof(Value))};
    return transposed_if(turns, stored);
}

// Each value of `product` must be that of A X, with room for so many more roundings.
void check_block(Matrix a, Block x, Block product, int roundings) {
    for (int64_t at = 0; at < product.rows * product.width; at++) {
        const int64_t row = at / x.width, column = at % x.width;
        Sum sum = {0, 0, 0, roundings};
        for (Index i = a.offsets[row]; i < a.offsets[row + 1]; i++)
            add_product(&sum, a.value[i], x.value[a.column[i] * x.width + column]);
        check_value(row, column, product.value[at], sum);
    }
}
