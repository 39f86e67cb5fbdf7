package dalvik.system;

import java.io.File;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import patchproof.Api;
import patchproof.builtin.Host;

public class BaseDexClassLoader extends ClassLoader {
    private final DexPathList pathList;

    public BaseDexClassLoader(String dexPath, File optimizedDirectory, String libraryPath, ClassLoader parent) {
        super(parent);
        pathList = new DexPathList(this, dexPath, libraryPath, Host.api() >= 26 ? null : optimizedDirectory);
        if (Host.api() >= 31) {
            DexFile.verifyInBackground(this);
        }
    }

    @Api(from = 27)
    public BaseDexClassLoader(ByteBuffer[] dexFiles, ClassLoader parent) {
        super(parent);
        pathList = new DexPathList(this, dexFiles);
        if (Host.api() >= 29) {
            DexFile.verifyInBackground(this);
        }
    }

    protected Class<?> findClass(String name) throws ClassNotFoundException {
        List<Throwable> suppressed = new ArrayList<>();
        Class<?> found = pathList.findClass(name, suppressed);
        if (found != null) {
            return found;
        }
        ClassNotFoundException missing =
                new ClassNotFoundException("Didn't find class \"" + name + "\" on path: " + pathList);
        for (Throwable reason : suppressed) {
            missing.addSuppressed(reason);
        }
        throw missing;
    }

    @Api(from = 24)
    public void addDexPath(String dexPath) {
        pathList.addDexPath(dexPath, null);
    }

    protected URL findResource(String name) { return pathList.findResource(name); }

    protected Enumeration<URL> findResources(String name) { return pathList.findResources(name); }

    public String findLibrary(String name) { return pathList.findLibrary(name); }

    public String toString() { return getClass().getName() + "[" + pathList + "]"; }
}
