package java.lang;

import patchproof.builtin.Host;

public final class Short extends Number implements Comparable<Short> {
    public static final Class<Short> TYPE = Class.primitive('S');
    public static final short MIN_VALUE = -32768, MAX_VALUE = 32767;
    public static final int SIZE = 16;
    private final short value;

    public Short(short value) { this.value = value; }

    public Short(String text) { this(parseShort(text)); }

    public static native Short valueOf(short value);

    public static Short valueOf(String text) { return valueOf(parseShort(text)); }

    public static short parseShort(String text, int radix) { return (short) Long.parse(text, radix, SIZE); }

    public static short reverseBytes(short value) { return (short) (value << 8 | value >> 8 & 0xff); }

    public static short parseShort(String text) { return parseShort(text, 10); }

    public static Short valueOf(String text, int radix) { return valueOf(parseShort(text, radix)); }

    public static String toString(short value) { return Long.toString(value, 10); }

    public static int compare(short a, short b) { return Host.api() < 24 ? Integer.signum(a - b) : a - b; }

    public int intValue() { return value; }

    public long longValue() { return value; }

    public float floatValue() { return value; }

    public double doubleValue() { return value; }

    public int compareTo(Short other) { return compare(value, other.value); }

    public boolean equals(Object other) { return other instanceof Short && ((Short) other).value == value; }

    public int hashCode() { return value; }

    public String toString() { return toString(value); }
}
