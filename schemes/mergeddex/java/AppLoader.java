package patchproof.loader;

import android.content.Context;
import dalvik.system.PathClassLoader;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.util.Enumeration;
import java.util.Set;
import patchproof.probe.DexElements;

/**
 * A loader with an empty class table, of the type that apps expect. It defines the classes of the merged dex files and
 * of the splits, which refer to them. All other classes, and the Java resources, come from the original loader.
 */
final class AppLoader extends PathClassLoader {
    private final ClassLoader original;
    private final Set<String> sharedLibraryClasses;

    /** A PathClassLoader cannot be told where compiled code is, so donor has opened the merged dex files. */
    AppLoader(Context base, ClassLoader donor, File libraries) throws ReflectiveOperationException {
        super(getSplitPath(base), Libraries.getSearchPath(base.getClassLoader(), libraries),
                base.getClassLoader().getParent());
        original = base.getClassLoader();
        sharedLibraryClasses = SharedLibraries.listClassNames(base, original);
        DexElements.prepend(this, donor);
    }

    static String getSplitPath(Context base) {
        String[] splits = base.getApplicationInfo().splitSourceDirs;
        StringBuilder path = new StringBuilder();
        for (int i = 0; splits != null && i < splits.length; i++) {
            path.append(i == 0 ? "" : ":").append(splits[i]);
        }
        return path.toString();
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (sharedLibraryClasses.contains(name)) {
            return original.loadClass(name);
        }
        try {
            return super.findClass(name);
        } catch (ClassNotFoundException notMerged) {
            return original.loadClass(name);
        }
    }

    @Override
    public URL getResource(String name) {
        return original.getResource(name);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        return original.getResources(name);
    }
}
