package java.io;

import patchproof.builtin.Files;

public final class FileDescriptor {
    public static final FileDescriptor in = Files.standard(0), out = Files.standard(1), err = Files.standard(2);

    public boolean valid() { return Files.isOpen(this); }

    public void sync() throws SyncFailedException {
        if (!valid()) {
            throw new SyncFailedException("fsync failed: EBADF (Bad file number)");
        }
    }
}
