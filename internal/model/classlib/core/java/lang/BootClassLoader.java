package java.lang;

import patchproof.builtin.Host;

class BootClassLoader extends ClassLoader {
    private static BootClassLoader instance;

    public BootClassLoader() { super(null); }

    public static BootClassLoader getInstance() {
        if (instance == null) {
            instance = new BootClassLoader();
        }
        return instance;
    }

    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> found = Host.bootClass(name);
        if (found == null) {
            throw new ClassNotFoundException(name);
        }
        return found;
    }
}
