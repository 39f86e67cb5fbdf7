package java.lang;

import java.io.Serializable;
import patchproof.builtin.Host;

public abstract class Enum<E extends Enum<E>> implements Serializable, Comparable<E> {
    private final String name;
    private final int ordinal;

    protected Enum(String name, int ordinal) {
        this.name = name;
        this.ordinal = ordinal;
    }

    public final String name() { return name; }

    public final int ordinal() { return ordinal; }

    public String toString() { return name; }

    public final boolean equals(Object other) { return this == other; }

    public final int hashCode() { return Host.api() < 24 ? ordinal + name.hashCode() : super.hashCode(); }

    public final int compareTo(E other) { return ordinal - other.ordinal(); }

    protected final Object clone() throws CloneNotSupportedException {
        throw new CloneNotSupportedException("Enums may not be cloned");
    }

    @SuppressWarnings("unchecked")
    public final Class<E> getDeclaringClass() {
        return (Class<E>) (getClass().isEnum() ? getClass() : getClass().getSuperclass());
    }

    public static <T extends Enum<T>> T valueOf(Class<T> type, String name) {
        T[] constants = type.getEnumConstants();
        if (constants == null) {
            throw new IllegalArgumentException(type + " is not an enum type");
        }
        for (T constant : constants) {
            if (name.equals(constant.name())) {
                return constant;
            }
        }
        throw new IllegalArgumentException(Host.api() < 24
                        ? name + " is not a constant in " + type.getName()
                        : "No enum constant " + type.getCanonicalName() + "." + name);
    }
}
