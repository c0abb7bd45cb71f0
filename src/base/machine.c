#include "base/machine.h"

#include "base/files.h"

#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// Reads up to two numbers from a cgroup file. "max", -1 and a missing file all give 0: no limit.
static int64_t read_limit(const char *folder, const char *name, int64_t *second) {
    char path[PATH_MAX], line[64] = "";
    if (snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", folder, name) >= (int)sizeof path)
        return 0;
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    if (!fgets(line, sizeof line, file))
        line[0] = '\0';
    fclose(file);
    char *rest = NULL;
    const int64_t first = strtoll(line, &rest, 10);
    if (second)
        *second = strtoll(rest, NULL, 10);
    return larger(first, 0);
}

static int64_t core_limit(const char *folder) {
    int64_t period = 0, quota = read_limit(folder, "cpu.max", &period);
    if (!quota) {
        quota = read_limit(folder, "cpu.cfs_quota_us", NULL);
        period = read_limit(folder, "cpu.cfs_period_us", NULL);
    }
    return period ? divide_up(quota, period) : 0;
}

static int64_t memory_limit(const char *folder) {
    const int64_t limit = read_limit(folder, "memory.max", NULL);
    return limit ? limit : read_limit(folder, "memory.limit_in_bytes", NULL);
}

// Lowers `limit` to the tightest one on this process's cgroup or an ancestor of it.
static int64_t within_cgroup(int64_t limit, const char *controller,
                             int64_t (*limit_of)(const char *)) {
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return limit;
    char line[PATH_MAX], folder[PATH_MAX + 32];
    while (fgets(line, sizeof line, groups)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        if (!controllers || !path || (*controllers && !strstr(controllers, controller)))
            continue;
        snprintf(folder, sizeof folder, "/%s%s", *controllers ? controller : ".", path);
        for (char *slash = NULL; (slash = strrchr(folder, '/')); *slash = '\0') {
            const int64_t found = limit_of(folder);
            if (found)
                limit = smaller(limit, found);
        }
    }
    fclose(groups);
    return limit;
}

static const char SHARE_VARIABLE[] = "SPGPU_SHARE";

MachineShare machine_share(void) {
    char *numbers = getenv(SHARE_VARIABLE);
    if (!numbers)
        return (MachineShare){0, 1, 1};
    const int place = (int)strtol(numbers, &numbers, 10);
    const int sharers = (int)larger(strtol(numbers, &numbers, 10), 1);
    return (MachineShare){place, sharers, (int)larger(strtol(numbers, NULL, 10), 1)};
}

void machine_set_share(MachineShare share) {
    char numbers[48];
    snprintf(numbers, sizeof numbers, "%d %d %d", share.place, share.sharers, share.ranks);
    setenv(SHARE_VARIABLE, numbers, true);
}

int machine_cores(void) {
    const int64_t cores = within_cgroup(omp_get_num_procs(), "cpu", core_limit);
    return (int)larger(cores / machine_share().sharers, 1);
}

int64_t machine_memory(void) {
    return within_cgroup(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), "memory", memory_limit);
}

void machine_describe_processor(char *text, size_t size) {
    SCOPED(close_file) FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256], name[sizeof line] = "a CPU";
    while (file && fgets(line, sizeof line, file) &&
           sscanf(line, "model name : %255[^\n]", name) < 1)
        continue;
    snprintf(text, size, "%s", name);
}

double machine_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
