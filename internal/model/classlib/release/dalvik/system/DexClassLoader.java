package dalvik.system;

import java.io.File;
import patchproof.builtin.Host;

public class DexClassLoader extends BaseDexClassLoader {
    public DexClassLoader(String dexPath, String optimizedDirectory, String libraryPath, ClassLoader parent) {
        super(dexPath, Host.api() >= 26 ? null : new File(optimizedDirectory), libraryPath, parent);
    }
}
