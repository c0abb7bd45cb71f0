Value scalar(double re, double im) {
    Value value;
    value.part[COMPLEX] = (Real)im;
    value.part[0] = (Real)re;
    return value;
}

int main(void) {
    static AddCalls calls;
    const Value alpha = scalar(ALPHA), beta = scalar(BETA);
    Matrix a, b;
    DeviceMatrix device_a, device_b, device_c;
    start();
    load_operand(read_matrix(INPUT_A), OP_A, &a, &device_a);
    load_operand(read_matrix(INPUT_B), OP_B, &b, &device_b);
    calls.alpha = &alpha;
    calls.beta = &beta;
    add_run(&calls, &device_a, &device_b, algorithm_among(add_algorithms, -1), &device_c);
    printf("every call succeeded, and C has %lld entries\n", (long long)device_c.nnz);

    const Matrix c = download(device_c);
    ExpectedRow expected = new_expected_row(a.columns);
    for (int64_t row = 0; row < a.rows; row++) {
        expect_scaled_row(&expected, alpha, a, row);
        expect_scaled_row(&expected, beta, b, row);
        check_row(&expected, c, row);
    }
    return finish();
}
