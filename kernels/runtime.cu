#include "runtime.cuh"

extern "C" {
#include "base/environment.h"
#include "base/machine.h"
}

#include <cstdio>
#include <cstdlib>

namespace {

constexpr int SIDE_STREAMS = 3;
// Kept back for the static arrays of a kernel that sizes its blocks by the limit.
constexpr int STATIC_SHARED_BYTES = 1024;

struct {
    bool ready;
    DeviceLimits limits;
    cudaMemPool_t pool;  // NULL on a card that has none
    int64_t share_bytes; // of the card's memory, for this one of the ranks that use it
    void *mailbox;       // pinned
    cudaStream_t side_streams[SIDE_STREAMS];
    cudaEvent_t forked, joined;
    struct {
        char *memory;
        size_t bytes;
        cudaEvent_t copied;
    } slots[PINNED_SLOTS];
} state;

// The driver sets up 8 queues to the card by default, and takes them down at the exit. With one, a
// command takes 0.13 s less on an H100.
__attribute__((constructor)) void ask_for_one_queue() {
    environment_set_default("CUDA_DEVICE_MAX_CONNECTIONS", "1");
}

// It is 0 without a pool.
int64_t pool_bytes(cudaMemPoolAttr attribute) {
    uint64_t bytes = 0;
    if (state.pool)
        cudaMemPoolGetAttribute(state.pool, attribute, &bytes);
    return int64_t(bytes);
}

int64_t free_bytes() {
    size_t free = 0, total = 0;
    cudaMemGetInfo(&free, &total);
    return int64_t(free);
}

int64_t available_bytes() {
    return smaller(free_bytes() + pool_bytes(cudaMemPoolAttrReservedMemCurrent),
                   state.share_bytes) -
           pool_bytes(cudaMemPoolAttrUsedMemCurrent);
}

double take_peak_bytes() {
    if (!state.pool)
        return NAN;
    const int64_t peak = pool_bytes(cudaMemPoolAttrUsedMemHigh);
    uint64_t reset = 0;
    cudaMemPoolSetAttribute(state.pool, cudaMemPoolAttrUsedMemHigh, &reset);
    return double(peak);
}

cudaError_t allocate_bytes(void **array, size_t bytes) {
    return state.pool ? cudaMallocAsync(array, bytes, nullptr) : cudaMalloc(array, bytes);
}

Error *allocate(void *pointer, int64_t count, size_t size) {
    size_t bytes = 0;
    void *array = nullptr;
    const cudaError_t status = __builtin_mul_overflow(count, size, &bytes)
                                   ? cudaErrorMemoryAllocation
                                   : allocate_bytes(&array, std::max<size_t>(bytes, 1));
    if (status == cudaErrorMemoryAllocation) {
        cudaGetLastError(); // the device is still sound, so later calls must not see this
        return error_new(ERROR_MACHINE, "out of GPU memory: %.0f MiB were needed, %.0f MiB free",
                         std::ceil(double(count) * double(size) / 0x1p20),
                         double(available_bytes()) / 0x1p20);
    }
    memcpy(pointer, &array, sizeof array);
    return cuda_error(status, "allocating on the GPU");
}

// Without a pool, it waits for the work that is queued.
void release(void *array) {
    state.pool ? cudaFreeAsync(array, nullptr) : cudaFree(array);
}

Error *copy(void *to, const void *from, size_t bytes) {
    return cuda_error(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "cudaMemcpy");
}

Error *wait_for_work() {
    return cuda_error(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");
}

Error *acquire_slot(int number, size_t bytes, char **memory) {
    auto &slot = state.slots[number];
    if (!slot.copied)
        CUDA_TRY(cudaEventCreateWithFlags, &slot.copied, cudaEventDisableTiming);
    CUDA_TRY(cudaEventSynchronize, slot.copied);
    if (slot.bytes < bytes) {
        slot.bytes = 0;
        CUDA_TRY(cudaFreeHost, std::exchange(slot.memory, nullptr));
        CUDA_TRY(cudaMallocHost, &slot.memory, bytes);
        slot.bytes = bytes;
    }
    *memory = slot.memory;
    return nullptr;
}

// On the default stream, so that the device's side may be freed or overwritten straight away.
Error *queue_slot_copy(int number, void *to, const void *from, size_t bytes) {
    CUDA_TRY(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault);
    CUDA_TRY(cudaEventRecord, state.slots[number].copied);
    return nullptr;
}

const PinnedRing pinned_ring = {acquire_slot, queue_slot_copy};

// A test can make any card seem a smaller one, or one without pools.
int lowered_by_test(const char *variable, int value) {
    const char *const lower = getenv(variable);
    return lower ? int(smaller(value, strtol(lower, nullptr, 10))) : value;
}

Error *set_up_pool(int device) {
    int has_pools = 0;
    CUDA_TRY(cudaDeviceGetAttribute, &has_pools, cudaDevAttrMemoryPoolsSupported, device);
    if (!lowered_by_test("SPGPU_TEST_POOLS", has_pools))
        return nullptr;
    uint64_t keep_everything = UINT64_MAX;
    CUDA_TRY(cudaDeviceGetDefaultMemPool, &state.pool, device);
    CUDA_TRY(cudaMemPoolSetAttribute, state.pool, cudaMemPoolAttrReleaseThreshold,
             &keep_everything);
    return nullptr;
}

Error *set_up(int device, int64_t ranks) {
    int shared_bytes = 0;
    CUDA_TRY(cudaDeviceGetAttribute, &state.limits.multiprocessors, cudaDevAttrMultiProcessorCount,
             device);
    CUDA_TRY(cudaDeviceGetAttribute, &shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
             device);
    state.limits.shared_bytes =
        lowered_by_test("SPGPU_TEST_SHARED_BYTES", shared_bytes) - STATIC_SHARED_BYTES;
    CUDA_TRY(cudaMallocHost, &state.mailbox, MAILBOX_BYTES);
    TRY(set_up_pool(device));
    state.share_bytes = ranks > 1 ? free_bytes() / ranks : INT64_MAX;
    for (cudaStream_t &stream : state.side_streams)
        CUDA_TRY(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
    CUDA_TRY(cudaEventCreateWithFlags, &state.forked, cudaEventDisableTiming);
    CUDA_TRY(cudaEventCreateWithFlags, &state.joined, cudaEventDisableTiming);
    state.ready = true;
    return nullptr;
}

} // namespace

const Space device_space = {sizeof(int64_t), sizeof(int32_t), allocate,        release,     copy,
                            wait_for_work,   available_bytes, take_peak_bytes, &pinned_ring};

Error *device_start(int device) {
    int count = 0, driver = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess) {
        cudaDriverGetVersion(&driver);
        return error_new(ERROR_MACHINE, "no usable GPU: %s",
                         driver ? cudaGetErrorString(status) : "no NVIDIA driver is installed");
    }
    const MachineShare share = machine_share();
    const int64_t ranks = device == ANY_DEVICE ? divide_up(share.ranks, count) : share.ranks;
    if (device == ANY_DEVICE)
        device = share.place % count;
    if (device >= count)
        return error_new(ERROR_MACHINE, "there is no GPU %d; this machine has %d, numbered from 0",
                         device, count);
    CUDA_TRY(cudaSetDevice, device);
    return state.ready ? nullptr : set_up(device, ranks);
}

Error *device_check_code(void (*kernel)()) {
    cudaFuncAttributes attributes = {};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
    state.limits.starts_early = attributes.ptxVersion >= 90;
    if (status == cudaSuccess)
        return nullptr;
    cudaGetLastError(); // cuSPARSE may still use the card
    return error_new(ERROR_MACHINE,
                     "this build has no code that the GPU and its driver can run: %s",
                     cudaGetErrorString(status));
}

bool device_describe(int device, char *text, size_t size) {
    int count = 0, driver = 0, runtime = 0;
    cudaDeviceProp properties = {};
    cudaGetDeviceCount(&count);
    if (device >= count)
        return false;
    if (device == ANY_DEVICE)
        cudaGetDevice(&device);
    cudaGetDeviceProperties(&properties, device);
    cudaDriverGetVersion(&driver);
    cudaRuntimeGetVersion(&runtime);
    snprintf(text, size, "%s (sm_%d%d, %zu MiB), CUDA runtime %d.%d, driver for CUDA %d.%d",
             properties.name, properties.major, properties.minor, properties.totalGlobalMem >> 20,
             runtime / 1000, runtime % 1000 / 10, driver / 1000, driver % 1000 / 10);
    return true;
}

// The kernels are bound by the multiprocessors' rate of instructions, or by that of their units for
// double precision, of which a gaming card has a 64th as many as for single. A warp keeps those
// busy with every lane, though sparse rows fill only about a third.
double device_estimate(double reference_seconds, double double_operations) {
    constexpr double H100_CYCLES_PER_SECOND = 132 * 1.98e9, SINGLE_LANES = 128,
                     FILLED_LANES = 1.0 / 3;
    int device = 0, kilohertz = 1, singles_per_double = 1;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, device);
    cudaDeviceGetAttribute(&singles_per_double, cudaDevAttrSingleToDoublePrecisionPerfRatio,
                           device);
    const double cycles_per_second = 1e3 * kilohertz * state.limits.multiprocessors;
    return std::max(reference_seconds * H100_CYCLES_PER_SECOND,
                    double_operations * singles_per_double / SINGLE_LANES / FILLED_LANES) /
           cycles_per_second;
}

void *mailbox_address() {
    return state.mailbox;
}

Error *read_mailbox(void *host, size_t bytes) {
    TRY(wait_for_work());
    memcpy(host, state.mailbox, bytes);
    return nullptr;
}

Error *wait_unless_posted() {
    while (!*static_cast<volatile int *>(state.mailbox)) {
        const cudaError_t status = cudaStreamQuery(nullptr);
        if (status != cudaErrorNotReady)
            return cuda_error(status, "cudaStreamQuery");
        cudaGetLastError(); // which CUB would take for its own
    }
    return nullptr;
}

static __global__ void post(const char *from, char *to) {
    to[threadIdx.x] = from[threadIdx.x];
}

// A kernel brings them about 5 microseconds sooner than cudaMemcpyAsync does.
Error *fetch_bytes(void *host, const void *device, size_t bytes) {
    if (bytes > MAILBOX_BYTES || !bytes)
        return copy(host, device, bytes);
    TRY(launch(post, {1, int(bytes)}, static_cast<const char *>(device), mailbox<char>()));
    return read_mailbox(host, bytes);
}

Error *device_copy(void *to, const void *from, size_t bytes) {
    CUDA_TRY(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDeviceToDevice);
    return nullptr;
}

Error *device_zero(void *array, size_t bytes) {
    CUDA_TRY(cudaMemsetAsync, array, 0, bytes);
    return nullptr;
}

Error *ask_for_shared_memory(const void *kernel, size_t dynamic_bytes) {
    cudaFuncAttributes attributes = {};
    CUDA_TRY(cudaFuncGetAttributes, &attributes, kernel);
    const size_t needed = attributes.sharedSizeBytes + dynamic_bytes;
    if (needed > state.limits.shared_bytes + STATIC_SHARED_BYTES)
        return error_new(ERROR_MACHINE,
                         "a kernel needs %zu bytes of shared memory, more than the GPU has",
                         needed);
    if (dynamic_bytes > size_t(attributes.maxDynamicSharedSizeBytes))
        CUDA_TRY(cudaFuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                 int(dynamic_bytes));
    return nullptr;
}

const DeviceLimits &device_limits() {
    return state.limits;
}

Error *cuda_error(cudaError_t status, const char *call) {
    if (status == cudaSuccess)
        return nullptr;
    return error_new(ERROR_MACHINE, "%s failed: %s", call, cudaGetErrorString(status));
}

Error *Fork::begin() {
    return cuda_error(cudaEventRecord(state.forked, nullptr), "cudaEventRecord");
}

Error *Fork::next(cudaStream_t *stream) {
    const int turn = taken++ % (SIDE_STREAMS + 1);
    *stream = turn ? state.side_streams[turn - 1] : nullptr;
    if (turn && taken <= SIDE_STREAMS + 1)
        CUDA_TRY(cudaStreamWaitEvent, *stream, state.forked);
    return nullptr;
}

// A failure here is the device's, and the next call reports it too.
Fork::~Fork() {
    for (int side = 0; side < std::min(taken - 1, SIDE_STREAMS); side++) {
        cudaEventRecord(state.joined, state.side_streams[side]);
        cudaStreamWaitEvent(nullptr, state.joined);
    }
}
