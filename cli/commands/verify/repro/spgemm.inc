int main(void) {
    static SpgemmCalls calls;
    Matrix a, b;
    DeviceMatrix device_a, device_b, device_c;
    start();
    load_operand(read_matrix(INPUT_A), OP_A, &a, &device_a);
    load_operand(read_matrix(INPUT_B), OP_B, &b, &device_b);
    spgemm_run(&calls, &device_a, &device_b, algorithm_among(spgemm_algorithms, SPGEMM_ALG1),
               &device_c);
    printf("every call succeeded, and C has %lld entries\n", (long long)device_c.nnz);

    const Matrix c = download(device_c);
    ExpectedRow expected = new_expected_row(b.columns);
    for (int64_t row = 0; row < a.rows; row++) {
        for (Index i = a.offsets[row]; i < a.offsets[row + 1]; i++)
            expect_scaled_row(&expected, a.value[i], b, a.column[i]);
        check_row(&expected, c, row);
    }
    return finish();
}
