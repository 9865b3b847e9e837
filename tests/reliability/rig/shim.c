/* Preloaded into a process, this asks the test before each call that changes a file under SHIM_UNDER.
 * It sits below both Python and SQLite. The answer is 0 to go on, an errno to fail with, or -1 to die. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static int path_fails(const char *call, const char *path) {
    const char *under = getenv("SHIM_UNDER");
    if (!under || strncmp(path, under, strlen(under)) != 0) return 0;
    char question[PATH_MAX + 32];
    int length = snprintf(question, sizeof question, "%s %s", call, path);
    int channel = atoi(getenv("SHIM_CHANNEL")), answer;
    if (send(channel, question, length, 0) != length) abort();
    if (recv(channel, &answer, sizeof answer, 0) != sizeof answer || answer < 0) raise(SIGKILL);
    if (answer) errno = answer;
    return answer;
}

static int descriptor_fails(const char *call, int descriptor) {
    char link[32], path[PATH_MAX] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && path_fails(call, path);
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define WRAP(type, name, parameters, arguments, fails) \
    type name parameters { return fails ? -1 : REAL(name) arguments; }

WRAP(ssize_t, write, (int d, const void *b, size_t n), (d, b, n), descriptor_fails("write", d))
WRAP(ssize_t, pwrite, (int d, const void *b, size_t n, off_t at), (d, b, n, at), descriptor_fails("write", d))
WRAP(ssize_t, pwrite64, (int d, const void *b, size_t n, off64_t at), (d, b, n, at), descriptor_fails("write", d))
WRAP(int, ftruncate, (int d, off_t n), (d, n), descriptor_fails("truncate", d))
WRAP(int, ftruncate64, (int d, off64_t n), (d, n), descriptor_fails("truncate", d))
WRAP(int, fsync, (int d), (d), descriptor_fails("sync", d))
WRAP(int, fdatasync, (int d), (d), descriptor_fails("sync", d))
WRAP(int, fchmod, (int d, mode_t m), (d, m), descriptor_fails("chmod", d))
WRAP(int, chmod, (const char *p, mode_t m), (p, m), path_fails("chmod", p))
WRAP(int, mkdir, (const char *p, mode_t m), (p, m), access(p, F_OK) && path_fails("mkdir", p))
WRAP(int, rmdir, (const char *p), (p), path_fails("rmdir", p))
WRAP(int, unlink, (const char *p), (p), path_fails("unlink", p))
WRAP(int, symlink, (const char *to, const char *p), (to, p), path_fails("symlink", p))
WRAP(int, link, (const char *from, const char *p), (from, p), path_fails("link", p))
WRAP(int, rename, (const char *from, const char *p), (from, p), path_fails("rename", p))

#define WRAP_OPEN(name)                                                                    \
    int name(const char *path, int flags, ...) {                                           \
        va_list rest;                                                                      \
        va_start(rest, flags);                                                             \
        mode_t mode = va_arg(rest, mode_t);                                                \
        va_end(rest);                                                                      \
        if (flags & O_CREAT && access(path, F_OK) && path_fails("create", path)) return -1; \
        return REAL(name)(path, flags, mode);                                              \
    }

WRAP_OPEN(open)
WRAP_OPEN(open64)
