#include "base/shared_library.h"

#include <dlfcn.h>
#include <string.h>

Error *shared_library_open(const char *name, void **library) {
    *library = dlopen(name, RTLD_LAZY);
    return *library ? NULL : error_new(ERROR_MACHINE, "%s", dlerror());
}

bool shared_library_look_up(void *library, const char *function, void *pointer) {
    void *found = dlsym(library, function);
    memcpy(pointer, &found, sizeof found);
    return found;
}

Error *shared_library_find(const char *name, const char *function, void *pointer) {
    void *library = NULL;
    TRY(shared_library_open(name, &library));
    return shared_library_look_up(library, function, pointer)
               ? NULL
               : error_new(ERROR_MACHINE, "%s", dlerror());
}
