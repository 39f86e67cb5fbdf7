package dalvik.system;

import java.net.URL;
import patchproof.Api;
import patchproof.builtin.Host;

@Api(from = 27)
public final class DelegateLastClassLoader extends PathClassLoader {
    public DelegateLastClassLoader(String dexPath, ClassLoader parent) { super(dexPath, parent); }

    public DelegateLastClassLoader(String dexPath, String libraryPath, ClassLoader parent) {
        super(dexPath, libraryPath, parent);
    }

    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> found = findLoadedClass(name);
        if (found == null) {
            found = Host.bootClass(name);
        }
        try {
            return found != null ? found : findClass(name);
        } catch (ClassNotFoundException own) {
            try {
                return getParent().loadClass(name);
            } catch (ClassNotFoundException ignored) {
                throw own;
            }
        }
    }

    public URL getResource(String name) {
        URL found = findResource(name);
        return found != null || getParent() == null ? found : getParent().getResource(name);
    }
}
