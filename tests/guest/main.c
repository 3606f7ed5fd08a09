/* Runs the steps, and has those that load modules and call tchol. */
#include "guest.h"

#include <dlfcn.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *module;

void require(bool holds, const char *format, ...) {
    if (holds) return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _Exit(1);
}

void *find(const char *name) {
    void *function = module ? dlsym(module, name) : NULL;
    if (!function) function = dlsym(RTLD_DEFAULT, name);
    require(function, "there is no %s", name);
    return function;
}

/* Loads a module privately, as Python does. One `close` unloads it, however often it was used. */
void step_use(const char *path) {
    module = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (module)
        dlclose(module);
    else
        module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module) require(false, "%s", dlerror());
}

void step_close(const char *unused) {
    (void)unused;
    require(module && dlclose(module) == 0, "dlclose failed");
    module = NULL;
}

/* Sets a thread count to 1 by that function. */
void step_one(const char *setter) { ((void (*)(int))find(setter))(1); }

double *new_matrix(void) {
    double *a = malloc(sizeof *a * ORDER * ORDER);
    if (!a) abort();
    return a;
}

/* The factor of min(i, j) is all ones. */
void factor_in(double *a) {
    const int n = ORDER;
    int info = -1;
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++) a[i + j * n] = j + 1;
    ((potrf_routine *)find("dpotrf_"))("L", &n, a, &n, &info);
    require(info == 0, "dpotrf gave info %d", info);
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++) require(fabs(a[i + j * n] - 1) < 1e-9, "the factor is wrong at (%d, %d)", i, j);
}

void step_factor(const char *unused) {
    (void)unused;
    double *a = new_matrix();
    factor_in(a);
    free(a);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        char name[64], *value = argv[i];
        snprintf(name, sizeof name, "step_%s", strsep(&value, "="));
        ((void (*)(const char *))find(name))(value);
    }
    return 0;
}
