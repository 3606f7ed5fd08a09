/* The harness's threads, folders and mappings, on Windows. The tests that are tagged `process` cannot run there. */
#define WIN32_LEAN_AND_MEAN
#define NOMINMAX
#include <windows.h>

#include "harness.h"

#include "lapack/host.h"

#include <sys/mman.h>
#include <tlhelp32.h>

const command_result *run_command(UNUSED const char *format, ...) {
    ck_abort_msg("Windows has no sh");
    return NULL;
}

void assert_in_child(UNUSED bool (*body)(void)) { ck_abort_msg("Windows has no fork"); }

int thread_count(void) {
    HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    int count = 0;
    for (bool more = Thread32First(threads, &thread); more; more = Thread32Next(threads, &thread))
        count += thread.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(threads);
    return count;
}

const char *begin_run(UNUSED const char *program) {
    /* GCC allocates thread storage at its first use, and aborts if a test has made that fail. */
    host_blas_threads(&(lapack_caller){.address = begin_run});
    static char scratch[MAX_PATH + 32];
    const DWORD length = GetTempPathA(MAX_PATH, scratch);
    snprintf(scratch + length, sizeof scratch - length, "tchol-test-%llu", GetTickCount64());
    return CreateDirectoryA(scratch, NULL) ? scratch : NULL;
}

void end_run(const char *scratch) {
    char command[2 * MAX_PATH];
    snprintf(command, sizeof command, "rmdir /s /q \"%s\"", scratch);
    system(command);
}

static DWORD protection(int access) {
    return access & PROT_WRITE ? PAGE_READWRITE : access & PROT_READ ? PAGE_READONLY : PAGE_NOACCESS;
}

void *mmap(void *hint, size_t bytes, int access, UNUSED int flags, UNUSED int file, UNUSED long offset) {
    return VirtualAlloc(hint, bytes, MEM_RESERVE | (access == PROT_NONE ? 0 : MEM_COMMIT), protection(access));
}

int mprotect(void *start, size_t bytes, int access) {
    DWORD before;
    const bool committed = VirtualAlloc(start, bytes, MEM_COMMIT, protection(access));
    return committed && VirtualProtect(start, bytes, protection(access), &before) ? 0 : -1;
}

int munmap(void *start, UNUSED size_t bytes) { return VirtualFree(start, 0, MEM_RELEASE) ? 0 : -1; }

int getpagesize(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return (int)system.dwPageSize;
}
