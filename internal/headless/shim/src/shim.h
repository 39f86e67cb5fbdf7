/* What the shims need of bionic and of the kernel, so that they build without a sysroot.
 * Both machines are 32-bit, and the calls used here have the same numbers unless noted. */
typedef unsigned int size_t;

long syscall(long number, ...);
int *__errno(void);
#define errno (*__errno())

int __android_log_write(int priority, const char *tag, const char *message);

enum {
    SYS_read = 3,
    SYS_write = 4,
    SYS_open = 5,
    SYS_close = 6,
    SYS_getpid = 20,
    SYS_kill = 37,
    SYS_ftruncate = 93,
    SYS_wait4 = 114,
    SYS_mprotect = 125,
    SYS_rt_sigaction = 174,
    SYS_rt_sigsuspend = 179,
    SYS_gettid = 224,
#ifdef __arm__
    SYS_pipe2 = 359,
    SYS_memfd_create = 385,
#else
    SYS_memfd_create = 356,
#endif
};

enum { O_RDWR = 2, O_NONBLOCK = 04000, O_CLOEXEC = 02000000, EINTR = 4 };
enum { SIGILL = 4, SIGTRAP = 5, SIGABRT = 6, SIGBUS = 7, SIGFPE = 8, SIGKILL = 9, SIGSEGV = 11 };
enum { SA_SIGINFO = 4, SA_ONSTACK = 0x08000000 };

struct kernel_sigaction {
    void *handler;
    unsigned long flags;
    void *restorer;
    unsigned long mask[2];
};

/* Goes past libsigchain and bionic, whose struct differs between releases. */
static inline long kernel_sigaction(int signal, const struct kernel_sigaction *set, struct kernel_sigaction *old) {
    return syscall(SYS_rt_sigaction, signal, set, old, 8);
}
