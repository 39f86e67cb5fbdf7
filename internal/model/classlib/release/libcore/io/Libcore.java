package libcore.io;

import patchproof.Api;
import patchproof.builtin.Files;
import patchproof.builtin.Host;

public final class Libcore {
    public static Os os = new Os() {
        public String getenv(String name) { return System.getenv(name); }
        public void setenv(String name, String value, boolean overwrite) {
            if (overwrite || getenv(name) == null) {
                Host.setenv(name, value.toString());
            }
        }
        @Api(to = 20)
        public StructStat lstat(String path) throws ErrnoException {
            int mode = Files.mode(path);
            if (mode == 0) {
                throw new ErrnoException("lstat failed: ENOENT (No such file or directory)");
            }
            return new StructStat(mode);
        }
        public void unsetenv(String name) { Host.setenv(name, null); }
    };

    private Libcore() {}
}
