/* Windows, with MinGW-w64's POSIX threads. A library's name is that of its file, without the folder. */
#include "base/system.h"

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <fcntl.h>
#include <io.h>
#include <psapi.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A thread has a mask for one processor group, of at most 64 cores. */
void system_affinity(core_set *cores) {
    GROUP_AFFINITY group;
    *cores = (core_set){{GetThreadGroupAffinity(GetCurrentThread(), &group) ? group.Mask : 1}};
}

void system_set_affinity(const core_set *cores) { SetThreadAffinityMask(GetCurrentThread(), cores->words[0]); }
int system_quota(void) { return INT32_MAX; }
int system_core(void) { return -1; }
void system_settle_beside(UNUSED int thread, UNUSED int core) {}

/* NULL if no library holds that address. */
static HMODULE library_at(const void *address, DWORD how) {
    HMODULE library;
    return address && GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | how, address, &library) ? library
                                                                                                          : NULL;
}

static void stay_loaded(void) { library_at(system_cuda_files, GET_MODULE_HANDLE_EX_FLAG_PIN); }

int system_thread(void) { return (int)GetCurrentThreadId(); }

bool system_start_thread(pthread_t *thread, size_t stack_bytes, void *(*body)(void *), void *argument) {
    stay_loaded();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const bool started = pthread_create(thread, &attributes, body, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

int system_thread_count(void) { return 0; }
void system_name_thread(const char *name) { pthread_setname_np(pthread_self(), name); }
size_t system_stack_overhead(void) { return 0; }
void system_at_fork(UNUSED void (*before)(void), UNUSED void (*in_parent)(void), UNUSED void (*in_child)(void)) {}
bool system_was_forked(void) { return false; }

void *system_allocate(size_t alignment, size_t bytes) { return _aligned_malloc(bytes, alignment); }
void system_free(void *memory, UNUSED size_t alignment, UNUSED size_t bytes) { _aligned_free(memory); }

/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
static HANDLE handle_of(int descriptor) { return (HANDLE)_get_osfhandle(descriptor); }

FILE *system_open_locked(const char *path, bool create) {
    const int descriptor =
        _open(path, _O_RDWR | _O_BINARY | _O_NOINHERIT | (create ? _O_CREAT : 0), _S_IREAD | _S_IWRITE);
    if (descriptor < 0) return NULL;
    const bool locked =
        LockFileEx(handle_of(descriptor), LOCKFILE_EXCLUSIVE_LOCK, 0, MAXDWORD, MAXDWORD, &(OVERLAPPED){0});
    FILE *file = locked ? _fdopen(descriptor, "r+b") : NULL;
    if (!file) _close(descriptor);
    return file;
}

bool system_close_locked(FILE *file) {
    const bool written = fflush(file) == 0;
    UnlockFileEx(handle_of(_fileno(file)), 0, MAXDWORD, MAXDWORD, &(OVERLAPPED){0});
    return fclose(file) == 0 && written;
}

char *system_full_path(const char *path) { return _fullpath(NULL, path, 0); }
const char *system_variable(const char *name) { return getenv(name); }

/* MSYS2 and OpenBLAS's own releases have the first name; conda and vcpkg, the second. */
const char *const system_openblas_files[] = {"libopenblas.dll", "openblas.dll", NULL};
const char *const system_cuda_files[] = {NULL};

void *system_load(const char *file) { return LoadLibraryA(file); }

void *system_hold(const char *name) {
    HMODULE library;
    return GetModuleHandleExA(0, *name ? name : NULL, &library) ? library : NULL;
}

void system_let_go(void *library) { FreeLibrary(library); }

/* GetProcAddress looks in one library alone, so this goes on through its table of imports. */
void *system_symbol(void *library, const char *name) {
    char *base = library ? library : GetModuleHandleA(NULL);
    void *found = (void *)GetProcAddress((HMODULE)base, name);
    const IMAGE_NT_HEADERS *headers = (const IMAGE_NT_HEADERS *)(base + ((const IMAGE_DOS_HEADER *)base)->e_lfanew);
    const DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    if (!table) return found;
    for (const IMAGE_IMPORT_DESCRIPTOR *i = (const IMAGE_IMPORT_DESCRIPTOR *)(base + table); i->Name && !found; i++) {
        HMODULE imported = GetModuleHandleA(base + i->Name);
        if (imported) found = (void *)GetProcAddress(imported, name);
    }
    return found;
}

static HMODULE owner_of(const void *address) {
    return library_at(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
}

bool system_share_a_library(const void *a, const void *b) { return owner_of(a) && owner_of(a) == owner_of(b); }

static _Atomic uint64_t changes = 1;

typedef void CALLBACK notification(ULONG reason, const void *library, void *context);

static void CALLBACK count_change(UNUSED ULONG reason, UNUSED const void *library, UNUSED void *context) { changes++; }

/* That function is documented, but is in no header. */
static void watch_libraries(void) {
    LONG(NTAPI * subscribe)
    (ULONG flags, notification * function, void *context, void **cookie) =
        system_symbol(GetModuleHandleA("ntdll.dll"), "LdrRegisterDllNotification");
    void *cookie;
    stay_loaded();
    if (subscribe) subscribe(0, count_change, NULL, &cookie);
}

uint64_t system_libraries(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_libraries);
    return changes;
}

bool system_each_library(library_visitor *visit, void *context) {
    HMODULE libraries[1024];
    DWORD bytes;
    if (!EnumProcessModules(GetCurrentProcess(), libraries, sizeof libraries, &bytes)) return false;
    for (int64_t i = 0; i < min(bytes, sizeof libraries) / (int64_t)sizeof(HMODULE); i++) {
        char name[MAX_PATH];
        if (GetModuleBaseNameA(GetCurrentProcess(), libraries[i], name, sizeof name) && visit(name, context))
            return true;
    }
    return false;
}

void system_find_segment(const void *address, segment *found) {
    HMODULE library = owner_of(address);
    MODULEINFO image;
    if (!library || !GetModuleInformation(GetCurrentProcess(), library, &image, sizeof image)) return;
    found->start = (uintptr_t)image.lpBaseOfDll;
    found->end = found->start + image.SizeOfImage;
    GetModuleBaseNameA(GetCurrentProcess(), library, found->library, sizeof found->library);
}
