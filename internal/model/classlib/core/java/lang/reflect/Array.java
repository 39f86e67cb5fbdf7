package java.lang.reflect;

public final class Array {
    private Array() {}

    public static native Object newInstance(Class<?> element, int length);
    public static native int getLength(Object array);
    public static native Object get(Object array, int index);
    public static native boolean getBoolean(Object array, int index);
    public static native byte getByte(Object array, int index);
    public static native char getChar(Object array, int index);
    public static native short getShort(Object array, int index);
    public static native int getInt(Object array, int index);
    public static native long getLong(Object array, int index);
    public static native float getFloat(Object array, int index);
    public static native double getDouble(Object array, int index);
    public static native void set(Object array, int index, Object value);
    public static native void setBoolean(Object array, int index, boolean value);
    public static native void setByte(Object array, int index, byte value);
    public static native void setChar(Object array, int index, char value);
    public static native void setShort(Object array, int index, short value);
    public static native void setInt(Object array, int index, int value);
    public static native void setLong(Object array, int index, long value);
    public static native void setFloat(Object array, int index, float value);
    public static native void setDouble(Object array, int index, double value);

    public static Object newInstance(Class<?> element, int... lengths) {
        if (lengths.length == 0 || lengths.length > 255) {
            throw new IllegalArgumentException("Bad number of dimensions: " + lengths.length);
        }
        for (int length : lengths) {
            if (length < 0) {
                throw new NegativeArraySizeException(String.valueOf(length));
            }
        }
        for (int i = 1; i < lengths.length; i++) {
            element = newInstance(element, 0).getClass();
        }
        return nested(element, lengths, 0);
    }

    private static Object nested(Class<?> element, int[] lengths, int depth) {
        Object array = newInstance(element, lengths[depth]);
        for (int i = 0; depth + 1 < lengths.length && i < lengths[depth]; i++) {
            ((Object[]) array)[i] = nested(element.getComponentType(), lengths, depth + 1);
        }
        return array;
    }
}
