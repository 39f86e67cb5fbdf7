package java.lang;

import dalvik.system.PathClassLoader;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import patchproof.builtin.Host;

public abstract class ClassLoader {
    private static ClassLoader system;
    private ClassLoader parent;

    protected ClassLoader() { this(getSystemClassLoader()); }

    protected ClassLoader(ClassLoader parent) {
        if (parent == null && Host.api() < 24 && !(this instanceof BootClassLoader)) {
            throw new NullPointerException("parentLoader == null && !nullAllowed");
        }
        this.parent = parent;
    }

    public static ClassLoader getSystemClassLoader() {
        if (system == null) {
            system = new PathClassLoader(System.getProperty("java.class.path", "."), BootClassLoader.getInstance());
        }
        return system;
    }

    public final ClassLoader getParent() { return parent; }

    public Class<?> loadClass(String name) throws ClassNotFoundException { return loadClass(name, false); }

    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> found = findLoadedClass(name);
        if (found != null) {
            return found;
        }
        ClassNotFoundException missed = null;
        if (parent == null || parent instanceof BootClassLoader) {
            found = Host.bootClass(name);
        } else {
            try {
                found = parent.loadClass(name, false);
            } catch (ClassNotFoundException e) {
                missed = e;
            }
        }
        try {
            return found != null ? found : findClass(name);
        } catch (ClassNotFoundException e) {
            if (missed != null && missed != e && Host.api() >= 21 && Host.api() < 24) {
                e.addSuppressed(missed);
            }
            throw e;
        }
    }

    protected Class<?> findClass(String name) throws ClassNotFoundException { throw new ClassNotFoundException(name); }

    protected final native Class<?> findLoadedClass(String name);

    protected final Class<?> findSystemClass(String name) throws ClassNotFoundException {
        return Class.forName(name, false, getSystemClassLoader());
    }

    protected final void resolveClass(Class<?> type) {}

    protected final Class<?> defineClass(String name, byte[] bytes, int offset, int length) {
        throw new UnsupportedOperationException("can't load this type of class file");
    }

    /** Android ignores it. */
    public void setDefaultAssertionStatus(boolean enabled) {}

    protected String findLibrary(String name) { return null; }

    protected URL findResource(String name) { return null; }

    public URL getResource(String name) {
        URL found = parent == null ? null : parent.getResource(name);
        return found != null ? found : findResource(name);
    }

    protected Enumeration<URL> findResources(String name) throws IOException { return Collections.emptyEnumeration(); }

    public Enumeration<URL> getResources(String name) throws IOException {
        List<URL> all = parent == null ? new ArrayList<URL>() : Collections.list(parent.getResources(name));
        all.addAll(Collections.list(findResources(name)));
        return Collections.enumeration(all);
    }

    public InputStream getResourceAsStream(String name) {
        try {
            URL url = getResource(name);
            return url == null ? null : url.openStream();
        } catch (IOException e) {
            return null;
        }
    }
}
