package java.lang.reflect;

import java.lang.annotation.Annotation;
import patchproof.builtin.Generics;

/** What methods and constructors share. Class.getSuperclass never hands it out. */
abstract class Invokable extends AccessibleObject implements GenericDeclaration, Member {
    public native Class<?> getDeclaringClass();
    public native String getName();
    public native int getModifiers();
    public native Class<?>[] getParameterTypes();
    public native Class<?>[] getExceptionTypes();
    public native Annotation[][] getParameterAnnotations();
    public native boolean equals(Object other);

    public TypeVariable<?>[] getTypeParameters() { return new Generics(this).variables(); }

    public Type[] getGenericParameterTypes() { return new Generics(this).types(0, 1, getParameterTypes()); }

    public boolean isSynthetic() { return (getModifiers() & 0x1000) != 0; }

    public boolean isVarArgs() { return (getModifiers() & 0x80) != 0; }

    public int hashCode() { return getDeclaringClass().getName().hashCode() ^ getName().hashCode(); }

    final String describe(String name) {
        String thrown = names(getExceptionTypes());
        return prefix(getModifiers() & 0xd3f) + name + '(' + names(getParameterTypes()) + ')'
                + (thrown.isEmpty() ? "" : " throws " + thrown);
    }

    private static String names(Class<?>[] types) {
        StringBuilder out = new StringBuilder();
        for (Class<?> type : types) {
            out.append(out.length() == 0 ? "" : ",").append(typeName(type));
        }
        return out.toString();
    }
}
