package java.lang;

import java.lang.annotation.Annotation;

public class Package {
    private final String name;

    private final ClassLoader loader;

    Package(String name, ClassLoader loader) {
        this.name = name;
        this.loader = loader;
    }

    public Annotation[] getAnnotations() {
        try {
            return loader.loadClass(name + ".package-info").getAnnotations();
        } catch (ClassNotFoundException e) {
            return new Annotation[0];
        }
    }

    public Annotation[] getDeclaredAnnotations() { return getAnnotations(); }

    public String getName() { return name; }

    public int hashCode() { return name.hashCode(); }

    public boolean equals(Object other) { return other instanceof Package && name.equals(((Package) other).name); }

    public String toString() { return "package " + name; }
}
