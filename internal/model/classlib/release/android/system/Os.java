package android.system;

import patchproof.Api;
import patchproof.builtin.Files;
import patchproof.builtin.Host;

@Api(from = 21)
public final class Os {
    private Os() {}

    public static String getenv(String name) { return System.getenv(name); }

    public static void setenv(String name, String value, boolean overwrite) {
        libcore.io.Libcore.os.setenv(name, value, overwrite);
    }

    public static StructStat lstat(String path) throws ErrnoException {
        int mode = Files.mode(path);
        if (mode == 0) {
            throw new ErrnoException("lstat failed: ENOENT (No such file or directory)");
        }
        return new StructStat(mode);
    }

    public static void unsetenv(String name) { Host.setenv(name, null); }
}
