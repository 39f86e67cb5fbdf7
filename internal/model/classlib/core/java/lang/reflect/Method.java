package java.lang.reflect;

import patchproof.builtin.Generics;

public final class Method extends Invokable {
    private Method() {}

    public native Class<?> getReturnType();
    public native Object getDefaultValue();
    public native Object invoke(Object receiver, Object... arguments)
            throws IllegalAccessException, InvocationTargetException;

    public Type getGenericReturnType() { return new Generics(this).type(-1, getReturnType()); }

    public boolean isBridge() { return (getModifiers() & 0x40) != 0; }

    public String toString() {
        return describe(typeName(getReturnType()) + ' ' + getDeclaringClass().getName() + '.' + getName());
    }
}
