// The host's side of running kernels: errors, memory, launches and dispatch by type.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

// These headers overload their names in C++, so they cannot have C linkage.
#include "matrix/jacobi.h"
#include "matrix/selection.h"

extern "C" {
#include "backend/backend.h"
#include "backend/device.h"
}

// NULL for success.
Error *cuda_error(cudaError_t status, const char *call);

#define CUDA_TRY(function, ...) TRY(cuda_error(function(__VA_ARGS__), #function))

struct DeviceLimits {
    int multiprocessors;
    size_t shared_bytes; // that a block may ask for at its launch
    bool starts_early;   // see Grid
};

const DeviceLimits &device_limits();

// Fails if the card cannot run this build of the kernel. Otherwise, kernels may start early if the
// code that was loaded for it can wait.
Error *device_check_code(void (*kernel)());

// The largest block, by halving, whose arrays fit the card. bytes_of takes a number of threads.
template <typename BytesOf>
int threads_that_fit(int threads, BytesOf bytes_of) {
    while (bytes_of(threads) > device_limits().shared_bytes)
        threads /= 2;
    return threads;
}

template <typename T>
class DeviceArray {
  public:
    DeviceArray() = default;
    DeviceArray(const DeviceArray &) = delete;
    DeviceArray &operator=(const DeviceArray &) = delete;
    ~DeviceArray() {
        release();
    }

    Error *allocate(int64_t count) {
        release();
        return device_space.allocate(&data, count, sizeof(T));
    }

    Error *allocate_zeroed(int64_t count) {
        TRY(allocate(count));
        return device_zero(data, count * sizeof(T));
    }

    void release() {
        if (data)
            device_space.release(std::exchange(data, nullptr));
    }

    void swap(DeviceArray &other) {
        std::swap(data, other.data);
    }

    T *get() const {
        return data;
    }

  private:
    T *data = nullptr;
};

// The mailbox is pinned host memory for the few bytes that steer the next launch. A kernel that
// writes them there itself saves a copy.
constexpr size_t MAILBOX_BYTES = 256;
void *mailbox_address();

template <typename T>
T *mailbox() {
    static_assert(sizeof(T) <= MAILBOX_BYTES);
    return static_cast<T *>(mailbox_address());
}

// Both wait for the work that is queued.
Error *read_mailbox(void *host, size_t bytes);
Error *fetch_bytes(void *host, const void *device, size_t bytes);

// Waits for that work too, but only as long as the mailbox's first int is zero.
Error *wait_unless_posted();

template <typename T>
Error *fetch(T *host, const T *device, int64_t count = 1) {
    return fetch_bytes(host, device, count * sizeof(T));
}

template <typename T>
Error *copy_on_device(T *to, const T *from, int64_t count) {
    return device_copy(to, from, count * sizeof(T));
}

struct Grid {
    int64_t blocks;
    int threads;
    size_t shared_bytes = 0;
    cudaStream_t stream = nullptr;
    // From sm_90 on, the kernel may start while the one before it ends, up to its call of
    // wait_for_earlier_kernel.
    bool starts_early = false;
};

// A thread for each item.
inline Grid item_grid(int64_t items) {
    constexpr int threads = 256;
    return {divide_up(items, threads), threads};
}

// Fails if the card has less than that and the kernel's static arrays together.
Error *ask_for_shared_memory(const void *kernel, size_t dynamic_bytes);

template <typename... Parameters, typename... Arguments>
Error *launch(void (*kernel)(Parameters...), Grid grid, Arguments... arguments) {
    constexpr size_t shared_without_asking = 32 << 10; // it leaves room for static arrays
    if (!grid.blocks)
        return nullptr;
    if (grid.shared_bytes > shared_without_asking)
        TRY(ask_for_shared_memory(reinterpret_cast<const void *>(kernel), grid.shared_bytes));
    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {unsigned(grid.blocks),
                                       unsigned(grid.threads),
                                       grid.shared_bytes,
                                       grid.stream,
                                       &early,
                                       grid.starts_early && device_limits().starts_early};
    return cuda_error(cudaLaunchKernelEx(&config, kernel, arguments...), "a kernel launch");
}

// Lets kernels run side by side, so that one's last blocks do not hold up the rest. The first
// stream is the default one. Each starts after the work queued before `begin`; the default stream
// goes on after them all.
class Fork {
  public:
    Error *begin();
    Error *next(cudaStream_t *stream);
    ~Fork();

  private:
    int taken = 0;
};

// A plan or product, which a back end's table hands out as a pointer to void.
template <typename State, typename... Arguments>
Error *create(void **handle, State **state, Arguments... arguments) {
    *handle = *state = new (std::nothrow) State{arguments...};
    return *state ? nullptr : error_new(ERROR_MACHINE, "out of memory");
}

template <typename State>
void destroy(void *handle) {
    delete static_cast<State *>(handle);
}

// Calls visit(Scalar()) for the working type.
template <typename Visit>
auto with_scalar(ValueType type, Visit visit) {
    switch (type) {
    case TYPE_S:
        return visit(float());
    case TYPE_D:
        return visit(double());
    case TYPE_C:
        return visit(ComplexFloat());
    default:
        return visit(ComplexDouble());
    }
}

template <typename Scalar>
Scalar scalar_of(const Value *value) {
    Scalar scalar;
    memcpy(&scalar, value, sizeof scalar);
    return scalar;
}

struct NoValue {};

template <typename Value>
constexpr bool has_bytes = !std::is_same_v<Value, NoValue>;

// Calls visit(Opaque()) for a type of the right size, for code that only moves values.
template <typename Visit>
auto with_opaque(ValueType type, Visit visit) {
    switch (type_size(type)) {
    case 0:
        return visit(NoValue());
    case 4:
        return visit(uint32_t());
    case 8:
        return visit(uint64_t());
    default:
        return visit(ComplexDouble());
    }
}

// Calls visit(std::integral_constant<int, value>()), for a value in [First, Last].
template <int First, int Last, typename Visit>
Error *with_constant(int value, Visit visit) {
    if constexpr (First < Last)
        if (value != First)
            return with_constant<First + 1, Last>(value, visit);
    return visit(std::integral_constant<int, First>());
}
