/* Makes a fatal signal kill the process with that signal. The linker's own handlers call a
 * debuggerd that is not there, exit with 1 on Android 9, and trip an assertion in qemu. SIG_DFL
 * will not do: libsigchain turns a fault that ART passes on to it into an abort. */
#include "shim.h"

static void die(int signal, const int *info, void *context) {
    (void)context;
    static const struct kernel_sigaction fatal;
    kernel_sigaction(signal, &fatal, 0);
    /* A fault happens again on return; a signal that was sent (si_code <= 0) does not. */
    if (info[2] <= 0 || signal == SIGTRAP) syscall(SYS_kill, syscall(SYS_getpid), signal);
}

__attribute__((constructor)) static void install(void) {
    static const struct kernel_sigaction action = {.handler = die, .flags = SA_SIGINFO | SA_ONSTACK};
    static const int signals[] = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) kernel_sigaction(signals[i], &action, 0);
}
