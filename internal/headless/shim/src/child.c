/* Logs a child that SIGKILL ended, as the host's out-of-memory killer would a compiler. ART words
 * that like any failure to compile, and goes on to interpret the file. */
#include "shim.h"

enum { LOG_WARN = 5 };

int waitpid(int pid, int *status, int options) {
    int own = 0;
    if (!status) status = &own;
    int child = syscall(SYS_wait4, pid, status, options, 0);
    if (child > 0 && (*status & 0x7f) == SIGKILL) __android_log_write(LOG_WARN, "patchproof.killed", "SIGKILL ended a child of the VM");
    return child;
}
