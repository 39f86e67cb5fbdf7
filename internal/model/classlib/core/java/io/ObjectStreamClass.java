package java.io;

/** The argument of ObjectInputStream.resolveClass. */
public class ObjectStreamClass {
    private final String name;

    ObjectStreamClass(String name) {
        this.name = name;
    }

    public String getName() { return name; }
}
