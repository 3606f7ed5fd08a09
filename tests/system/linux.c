/* The harness's processes and folders, on Linux. */
#include "harness.h"

#include <dirent.h>
#include <libgen.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

const command_result *run_command(const char *format, ...) {
    static command_result result;
    char command[4096] = "exec 2>&1; ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command + strlen(command), sizeof command - strlen(command), format, arguments);
    va_end(arguments);
    FILE *pipe = popen(command, "r");
    result.output[fread(result.output, 1, sizeof result.output - 1, pipe)] = 0;
    const int status = pclose(pipe);
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return &result;
}

void assert_in_child(bool (*body)(void)) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!body());
    }
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
}

int thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = -2; /* . and .. */
    while (tasks && readdir(tasks)) count++;
    if (tasks) closedir(tasks);
    return count;
}

const char *begin_run(const char *program) {
    static char scratch[] = "/tmp/tchol-test-XXXXXX";
    char *path = realpath(program, NULL);
    setenv("BUILD", dirname(path), 1);
    free(path);
    return mkdtemp(scratch);
}

void end_run(const char *scratch) { run_command("rm -r %s", scratch); }
