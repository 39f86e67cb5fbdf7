package libcore.io;

import patchproof.Api;

public interface Os {
    String getenv(String name);
    void setenv(String name, String value, boolean overwrite);
    @Api(to = 20)
    StructStat lstat(String path) throws ErrnoException;
    void unsetenv(String name);
}
