int main(void) {
    static SpmvCalls calls;
    Matrix a;
    start();
    DenseOperands operands = load_matrix(read_matrix(INPUT_A), &a);
    const Block x = read_block(INPUT_B, a.columns);
    operands.width = x.width;
    const int algorithm = algorithm_among(spmv_algorithms, x.width == 1 ? SPMV_ALG1 : SPMM_BY_ROW);
    place_blocks(&operands, x, spmv_form(algorithm));
    spmv_prepare(&calls, &operands, algorithm);
    spmv_run(&calls);
    puts("every call succeeded");
    check_block(a, x, fetch_result(&operands, spmv_form(algorithm)), 0);
    return finish();
}
