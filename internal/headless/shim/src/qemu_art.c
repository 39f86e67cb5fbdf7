/* Where qemu-arm 7.2 breaks ART. */
#include "shim.h"

struct pthread_attr {
    unsigned flags, stack_base, stack_size, guard_size;
};

void *dlopen(const char *name, int flags);
void *dlsym(void *library, const char *name);
void *fopen(const char *path, const char *mode);
char *fgets(char *line, int size, void *file);
int fclose(void *file);
char *strstr(const char *text, const char *part);
int sscanf(const char *text, const char *format, ...);
long pthread_self(void);
int pthread_attr_init(struct pthread_attr *attributes);

/* Words of siginfo_t and of ucontext_t. */
enum { SI_ADDR = 3, UC_PC = 23, UC_FAULT_ADDRESS = 25 };

static void (*art_handler)(int signal, unsigned *info, unsigned *context);

/* Without this, a NullPointerException or StackOverflowError in compiled code is a native crash.
 * qemu leaves out the fault address by which ART knows an overflow. And ART resumes at a Thumb
 * address with bit 0 set, which Linux ignores and qemu dies of. */
static void handle_fault(int signal, unsigned *info, unsigned *context) {
    context[UC_FAULT_ADDRESS] = info[SI_ADDR];
    art_handler(signal, info, context);
    context[UC_PC] &= ~1u;
}

static void wrap_fault_handler(void) {
    struct kernel_sigaction action;
    if (art_handler || kernel_sigaction(SIGSEGV, 0, &action) < 0 || !(action.flags & SA_SIGINFO)) return;
    art_handler = action.handler;
    action.handler = handle_fault;
    kernel_sigaction(SIGSEGV, &action, 0);
}

static void *from_libc(const char *name) { return dlsym(dlopen("libc.so", 0), name); }

/* Hides the wrapper. After an app with a targetSdk up to 21 loads a library, libsigchain would
 * take it for the app's handler and put it behind ART's. The handler is the struct's first word. */
int sigaction(int signal, const void *action, void **old) {
    static int (*real)(int, const void *, void **);
    if (!real) real = from_libc("sigaction");
    int result = real(signal, action, old);
    if (result == 0 && old && *old == handle_fault) *old = art_handler;
    return result;
}

struct iovec {
    void *base;
    size_t size;
};

/* qemu lacks this call, with which ART 8 and 9 read memory that may not be mapped. A pipe fails
 * on such memory too. ART reads a few bytes of its own process, into one buffer. */
long process_vm_readv(int pid, const struct iovec *to, size_t to_count, const struct iovec *from, size_t count) {
    int ends[2];
    if (pid != syscall(SYS_getpid) || to_count != 1 || syscall(SYS_pipe2, ends, O_CLOEXEC | O_NONBLOCK) < 0) return -1;
    for (size_t i = 0; i < count && syscall(SYS_write, ends[1], from[i].base, from[i].size) == (long)from[i].size; i++) {}
    long size = syscall(SYS_read, ends[0], to->base, to->size);
    syscall(SYS_close, ends[0]);
    syscall(SYS_close, ends[1]);
    return size;
}

/* Up to Android 6, bionic looks in /proc/self/task/PID/maps, which qemu does not translate. */
static int find_main_stack(struct pthread_attr *attributes) {
    static unsigned low, high; /* read once: ART's guard page later splits the mapping */
    if (!high) {
        void *maps = fopen("/proc/self/maps", "re");
        if (!maps) return errno;
        char line[512];
        while (!high && fgets(line, sizeof line, maps)) {
            if (strstr(line, "[stack]")) sscanf(line, "%x-%x", &low, &high);
        }
        fclose(maps);
    }
    pthread_attr_init(attributes);
    attributes->stack_base = low;
    attributes->stack_size = high - low;
    attributes->guard_size = 0;
    return high ? 0 : 2 /* ENOENT */;
}

/* ART calls this as it attaches each thread, which is after it has installed its fault handler. */
int pthread_getattr_np(long thread, struct pthread_attr *attributes) {
    wrap_fault_handler();
    if (thread == pthread_self() && syscall(SYS_gettid) == syscall(SYS_getpid)) return find_main_stack(attributes);
    static int (*real)(long, struct pthread_attr *);
    if (!real) real = from_libc("pthread_getattr_np");
    return real(thread, attributes);
}
