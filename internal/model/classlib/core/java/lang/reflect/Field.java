package java.lang.reflect;

import patchproof.builtin.Generics;

public final class Field extends AccessibleObject implements Member {
    private Field() {}

    public native Class<?> getDeclaringClass();
    public native String getName();
    public native int getModifiers();
    public native Class<?> getType();
    public native boolean equals(Object other);
    public native Object get(Object object) throws IllegalAccessException;
    public native boolean getBoolean(Object object) throws IllegalAccessException;
    public native byte getByte(Object object) throws IllegalAccessException;
    public native char getChar(Object object) throws IllegalAccessException;
    public native short getShort(Object object) throws IllegalAccessException;
    public native int getInt(Object object) throws IllegalAccessException;
    public native long getLong(Object object) throws IllegalAccessException;
    public native float getFloat(Object object) throws IllegalAccessException;
    public native double getDouble(Object object) throws IllegalAccessException;
    public native void set(Object object, Object value) throws IllegalAccessException;
    public native void setBoolean(Object object, boolean value) throws IllegalAccessException;
    public native void setByte(Object object, byte value) throws IllegalAccessException;
    public native void setChar(Object object, char value) throws IllegalAccessException;
    public native void setShort(Object object, short value) throws IllegalAccessException;
    public native void setInt(Object object, int value) throws IllegalAccessException;
    public native void setLong(Object object, long value) throws IllegalAccessException;
    public native void setFloat(Object object, float value) throws IllegalAccessException;
    public native void setDouble(Object object, double value) throws IllegalAccessException;

    public Type getGenericType() { return new Generics(this).type(0, getType()); }

    public boolean isSynthetic() { return (getModifiers() & 0x1000) != 0; }

    public boolean isEnumConstant() { return (getModifiers() & 0x4000) != 0; }

    public int hashCode() { return getDeclaringClass().getName().hashCode() ^ getName().hashCode(); }

    public String toString() {
        return prefix(getModifiers() & 0xdf) + typeName(getType()) + ' ' + getDeclaringClass().getName() + '.'
                + getName();
    }
}
