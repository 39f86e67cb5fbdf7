/* Sends the Android log to the FIFO that $PATCHPROOF_LOG names. A record is the priority's
 * letter, the tag, NUL, the message, NUL, in one write of at most PIPE_BUF bytes. */
#include "shim.h"

char *getenv(const char *name);
int snprintf(char *out, size_t size, const char *format, ...);
int vsnprintf(char *out, size_t size, const char *format, __builtin_va_list arguments);

enum { PIPE_BUF = 4096, FORMATTED = 1024 /* liblog's LOG_BUF_SIZE */ };

int __android_log_write(int priority, const char *tag, const char *message) {
    const char *path = getenv("PATCHPROOF_LOG");
    if (!path) return -1;
    int saved = errno;
    char record[PIPE_BUF];
    char letter = priority >= 2 && priority <= 7 ? "VDIWEF"[priority - 2] : 'F';
    int size = snprintf(record, sizeof record, "%c%.128s", letter, tag ? tag : "") + 1;
    while (message && *message && size < PIPE_BUF - 1) record[size++] = *message++;
    record[size++] = 0;
    /* Opened for each record, because Runtime.exec closes what a child inherits. */
    int fd = syscall(SYS_open, path, O_RDWR | O_CLOEXEC, 0);
    if (fd >= 0) {
        while (syscall(SYS_write, fd, record, size) < 0 && errno == EINTR) {}
        syscall(SYS_close, fd);
    }
    errno = saved;
    return size;
}

int __android_log_buf_write(int buffer, int priority, const char *tag, const char *message) {
    (void)buffer;
    return __android_log_write(priority, tag, message);
}

int __android_log_vprint(int priority, const char *tag, const char *format, __builtin_va_list arguments) {
    char message[FORMATTED];
    vsnprintf(message, sizeof message, format, arguments);
    return __android_log_write(priority, tag, message);
}

#define PRINT_REST()                                                   \
    __builtin_va_list arguments;                                       \
    __builtin_va_start(arguments, format);                             \
    int size = __android_log_vprint(priority, tag, format, arguments); \
    __builtin_va_end(arguments);                                       \
    return size

int __android_log_print(int priority, const char *tag, const char *format, ...) { PRINT_REST(); }

int __android_log_buf_print(int buffer, int priority, const char *tag, const char *format, ...) {
    (void)buffer;
    PRINT_REST();
}
