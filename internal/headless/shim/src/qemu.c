/* Where qemu-arm 7.2 differs from Linux, on any release. */
#include "shim.h"

/* qemu refuses a length of 0, and the collector of Android 9 aborts. */
int mprotect(void *address, size_t length, int protection) {
    return length ? syscall(SYS_mprotect, address, length, protection) : 0;
}

/* qemu takes the mask of the old sigsuspend call from another argument than bionic passes it in,
 * and the shell then waits for a finished child for ever. */
int sigsuspend(const unsigned long *mask) {
    unsigned long wide[2] = {*mask, 0};
    return syscall(SYS_rt_sigsuspend, wide, sizeof wide);
}
