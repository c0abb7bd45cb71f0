// From here on, the program reads its inputs, makes the calls above, and checks their answer.

#if SINGLE
typedef float Real;
#define VALUE_TYPE (COMPLEX ? CUDA_C_32F : CUDA_R_32F)
#else
typedef double Real;
#define VALUE_TYPE (COMPLEX ? CUDA_C_64F : CUDA_R_64F)
#endif

typedef int64_t Index;

typedef struct {
    _Alignas((1 + COMPLEX) * sizeof(Real)) Real part[1 + COMPLEX];
} Value;

#define IMAGINARY(value) (COMPLEX ? (value).part[COMPLEX] : 0)

// On the host. `offsets` is set once the entries are grouped by row.
typedef struct {
    int64_t rows, columns, entries;
    Index *row, *column, *offsets;
    Value *value;
} Matrix;

const Value one = {{1}};

void *host_array(int64_t count, size_t size) {
    void *array = calloc(count + 1, size);
    require(array != NULL, 2, "calloc", "out of memory");
    return array;
}

// A copy of `host`, or zeros.
void *device_array(const void *host, int64_t count, size_t size) {
    void *array = NULL;
    device_allocate(&array, count, size);
    TRY(host ? device_copy(array, host, count * size) : device_zero(array, count * size));
    return array;
}

void *fetch(const void *device, int64_t count, size_t size) {
    void *array = host_array(count, size);
    if (count)
        device_copy(array, device, count * size);
    return array;
}

void start(void) {
    struct cudaDeviceProp device;
    int runtime = 0;
    const cudaError_t status = cudaGetDeviceProperties(&device, 0);
    require(status == cudaSuccess, 2, "no GPU", cudaGetErrorString(status));
    CUDA(cudaRuntimeGetVersion(&runtime));
    SPARSE(cusparseCreate, &sparse_handle);
    SPARSE(cusparseGetVersion, sparse_handle, &sparse_version);
    printf("%s, CUDA runtime %d, cuSPARSE %d\n", device.name, runtime, sparse_version);
}

// ALGORITHM's place among the names.
int algorithm_among(const char *const *names, int otherwise) {
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], ALGORITHM) == 0)
            return i;
    return otherwise;
}

Matrix new_matrix(int64_t rows, int64_t columns, int64_t entries) {
    Matrix m = {rows,
                columns,
                entries,
                host_array(entries, sizeof(Index)),
                host_array(entries, sizeof(Index)),
                NULL,
                host_array(entries, sizeof(Value))};
    return m;
}

char *read_file(const char *name) {
    FILE *file = fopen(name, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, 2, name, "not in the working folder");
    const long length = ftell(file);
    char *text = host_array(length, 1);
    rewind(file);
    require(fread(text, 1, length, file) == (size_t)length, 2, name, "cannot be read");
    fclose(file);
    return text;
}

// Takes a general coordinate matrix without comments.
Matrix read_matrix(const char *input) {
    const char *banner = input[0] == '%' ? input : read_file(input);
    const char field = banner[strlen("%%MatrixMarket matrix coordinate ")];
    const int parts = field == 'p' ? 0 : field == 'c' ? 2 : 1;
    char *text = strchr(banner, '\n');
    const int64_t rows = strtoll(text, &text, 10), columns = strtoll(text, &text, 10);
    Matrix m = new_matrix(rows, columns, strtoll(text, &text, 10));
    for (int64_t i = 0; i < m.entries; i++) {
        m.row[i] = (Index)strtoll(text, &text, 10) - 1;
        m.column[i] = (Index)strtoll(text, &text, 10) - 1;
        m.value[i] = one;
        for (int part = 0; part < parts; part++)
            m.value[i].part[part * COMPLEX] = (Real)strtod(text, &text);
    }
    return m;
}

// Keeps the order within each row.
Matrix group_by_row(Matrix m) {
    Matrix grouped = new_matrix(m.rows, m.columns, m.entries);
    Index *offsets = grouped.offsets = host_array(m.rows + 2, sizeof(Index));
    for (int64_t i = 0; i < m.entries; i++)
        offsets[m.row[i] + 2]++;
    for (int64_t row = 0; row < m.rows; row++)
        offsets[row + 2] += offsets[row + 1];
    for (int64_t i = 0; i < m.entries; i++) {
        const Index at = offsets[m.row[i] + 1]++;
        grouped.row[at] = m.row[i];
        grouped.column[at] = m.column[i];
        grouped.value[at] = m.value[i];
    }
    return grouped;
}

Matrix swap_axes(Matrix m) {
    const Matrix swapped = {m.columns, m.rows, m.entries, m.column, m.row, NULL, m.value};
    return swapped;
}

// Conjugates in place for 'h'.
Matrix conjugate_if(Matrix m, char op) {
    for (int64_t i = 0; COMPLEX && op == 'h' && i < m.entries; i++)
        m.value[i].part[COMPLEX] = -m.value[i].part[COMPLEX];
    return m;
}

void *upload_indices(const Index *host, int64_t count, size_t size) {
    int32_t *narrow = host_array(count, sizeof(int32_t));
    for (int64_t i = 0; i < count; i++)
        narrow[i] = (int32_t)host[i];
    return device_array(size == sizeof(Index) ? (const void *)host : narrow, count, size);
}

Index *download_indices(const void *device, int64_t count, size_t size) {
    void *fetched = fetch(device, count, size);
    Index *indices = host_array(count, sizeof(Index));
    for (int64_t i = 0; i < count; i++)
        indices[i] = size == sizeof(Index) ? ((Index *)fetched)[i] : ((int32_t *)fetched)[i];
    return indices;
}

// As CSR if it has offsets, and otherwise as COO.
DeviceMatrix upload(Matrix m, int index_bits) {
    const size_t size = index_bits / 8;
    const DeviceMatrix placed = {m.rows,
                                 m.columns,
                                 m.entries,
                                 size,
                                 sizeof(Value),
                                 VALUE_TYPE,
                                 m.offsets ? upload_indices(m.offsets, m.rows + 1, size) : NULL,
                                 m.offsets ? NULL : upload_indices(m.row, m.entries, size),
                                 upload_indices(m.column, m.entries, size),
                                 device_array(m.value, m.entries, sizeof(Value)),
                                 0};
    return placed;
}

Matrix download(DeviceMatrix m) {
    const Matrix fetched = {m.rows,
                            m.columns,
                            m.nnz,
                            m.offsets ? NULL : download_indices(m.row_indices, m.nnz, m.index_size),
                            download_indices(m.column_indices, m.nnz, m.index_size),
                            m.offsets ? download_indices(m.offsets, m.rows + 1, m.index_size)
                                      : NULL,
                            fetch(m.values, m.nnz, sizeof(Value))};
    return fetched;
}

// op(m) as CSR: on the host for the reference, and on the device by cuSPARSE's transpose.
void load_operand(Matrix m, char op, Matrix *host, DeviceMatrix *device) {
    m = group_by_row(conjugate_if(m, op));
    *host = op == 'n' ? m : group_by_row(swap_axes(m));
    if (op != 'n') {
        const DeviceMatrix narrow = upload(m, 32);
        void *buffer = NULL;
        transpose_run(&narrow, device, &buffer);
        m = download(*device);
    }
    *device = upload(m, INDEX_BITS);
}

// A sum of products in higher precision.
typedef struct {
    long double re, im, magnitude;
    int64_t terms;
} Sum;

void add_product(Sum *sum, Value a, Value b) {
    const long double re =
        (long double)a.part[0] * b.part[0] - (long double)IMAGINARY(a) * IMAGINARY(b);
    const long double im =
        COMPLEX ? (long double)a.part[0] * IMAGINARY(b) + (long double)IMAGINARY(a) * b.part[0] : 0;
    sum->re += re;
    sum->im += im;
    sum->magnitude += COMPLEX ? sqrtl(re * re + im * im) : fabsl(re);
    sum->terms++;
}

int64_t faults;

void report(int64_t row, int64_t column, const char *what) {
    printf("WRONG: (%lld, %lld) %s\n", (long long)row + 1, (long long)column + 1, what);
    if (++faults == 10)
        exit(1);
}

// Any order of summation stays within k u sum|a||b|, or sqrt(2) (k + 2) u sum|a||b| if complex.
void check_value(int64_t row, int64_t column, Value got, Sum sum) {
    const long double unit = SINGLE ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
    const long double count = COMPLEX ? sqrtl(2) * (sum.terms + 2) : sum.terms;
    const long double bound =
        1.01L * count * unit * (sum.magnitude + 4.0L * (SINGLE ? FLT_MIN : DBL_MIN));
    const long double error = hypotl(got.part[0] - sum.re, IMAGINARY(got) - sum.im);
    if (!(sum.magnitude < (SINGLE ? FLT_MAX : DBL_MAX)) || error <= bound)
        return;
    char text[160];
    snprintf(text, sizeof text, "is %.17g%+gi, should be %.17Lg%+Lgi", (double)got.part[0],
             (double)IMAGINARY(got), sum.re, sum.im);
    report(row, column, text);
}

void check_same_entries(Matrix got, Matrix expected) {
    for (int64_t i = 0; i < expected.entries; i++) {
        const Index row = expected.row[i];
        const int in_row =
            got.row ? got.row[i] == row : got.offsets[row] <= i && i < got.offsets[row + 1];
        if (!in_row || got.column[i] != expected.column[i] ||
            memcmp(&got.value[i], &expected.value[i], sizeof(Value)) != 0)
            report(row, expected.column[i], "is not in its place");
    }
}

int finish(void) {
    if (!faults)
        puts("RIGHT");
    return faults > 0;
}
