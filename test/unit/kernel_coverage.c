// Which kernels the tests have launched. The linker sends two of the CUDA runtime's calls here: the
// one that registers each kernel when the program starts, and the one that launches it.
#include "support.h"

#include <stdio.h>

enum { MOST_KERNELS = 2048 };

static struct {
    const void *function;
    const char *mangled_name;
    bool launched;
} kernels[MOST_KERNELS];
static int kernel_count;

// Weak, because a build without CUDA has neither.
__attribute__((weak)) void real_register(void **module, const void *function, char *device_function,
                                         const char *name, int thread_limit, void *thread,
                                         void *block, void *block_size, void *grid_size,
                                         int *warp_size) __asm__("__real___cudaRegisterFunction");
__attribute__((weak)) int real_launch(const void *config, const void *function,
                                      void **arguments) __asm__("__real_cudaLaunchKernelExC");
__typeof__(real_register) note_kernel __asm__("__wrap___cudaRegisterFunction");
__typeof__(real_launch) note_launch __asm__("__wrap_cudaLaunchKernelExC");

void note_kernel(void **module, const void *function, char *device_function, const char *name,
                 int thread_limit, void *thread, void *block, void *block_size, void *grid_size,
                 int *warp_size) {
    if (kernel_count == MOST_KERNELS)
        abort();
    if (strncmp(name, "_ZN3cub", strlen("_ZN3cub")) != 0 && !strstr(name, "code_probe")) {
        kernels[kernel_count].function = function;
        kernels[kernel_count++].mangled_name = name;
    }
    real_register(module, function, device_function, name, thread_limit, thread, block, block_size,
                  grid_size, warp_size);
}

int note_launch(const void *config, const void *function, void **arguments) {
    for (int i = 0; i < kernel_count; i++)
        kernels[i].launched |= kernels[i].function == function;
    return real_launch(config, function, arguments);
}

// Each instance of a template counts as a kernel. c++filt spells out the names.
static void the_tests_before_this_one_launch_each_kernel(void **state) {
    engine_of(state);
    int missed = 0;
    for (int i = 0; i < kernel_count; i++) {
        if (!kernels[i].launched)
            printf("never launched: %s\n", kernels[i].mangled_name);
        missed += !kernels[i].launched;
    }
    assert_true(kernel_count > 0);
    assert_int_equal(missed, 0);
}

SUITE(kernel_coverage, ON_BACKEND(the_tests_before_this_one_launch_each_kernel, gpu));
