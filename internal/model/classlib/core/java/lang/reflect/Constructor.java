package java.lang.reflect;

public final class Constructor<T> extends Invokable {
    private Constructor() {}

    public native T newInstance(Object... arguments)
            throws InstantiationException, IllegalAccessException, InvocationTargetException;

    public String toString() { return describe(getName()); }
}
