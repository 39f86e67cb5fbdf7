/* A host kernel has no /dev/ashmem, where the VMs get their heaps. */
#include "shim.h"

int ashmem_create_region(const char *name, size_t size) {
    (void)name;
    int fd = syscall(SYS_memfd_create, "ashmem", 1 /* MFD_CLOEXEC */);
    if (fd >= 0 && syscall(SYS_ftruncate, fd, size) < 0) {
        syscall(SYS_close, fd);
        return -1;
    }
    return fd;
}

int ashmem_set_prot_region(int fd, int protection) {
    (void)fd, (void)protection;
    return 0;
}
