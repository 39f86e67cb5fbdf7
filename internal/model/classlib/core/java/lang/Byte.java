package java.lang;

import patchproof.builtin.Host;

public final class Byte extends Number implements Comparable<Byte> {
    public static final Class<Byte> TYPE = Class.primitive('B');
    public static final byte MIN_VALUE = -128, MAX_VALUE = 127;
    public static final int SIZE = 8;
    private final byte value;

    public Byte(byte value) { this.value = value; }

    public Byte(String text) { this(parseByte(text)); }

    public static native Byte valueOf(byte value);

    public static Byte valueOf(String text) { return valueOf(parseByte(text)); }

    public static byte parseByte(String text, int radix) { return (byte) Long.parse(text, radix, SIZE); }

    public static byte parseByte(String text) { return parseByte(text, 10); }

    public static Byte valueOf(String text, int radix) { return valueOf(parseByte(text, radix)); }

    public static String toString(byte value) { return Long.toString(value, 10); }

    public static int compare(byte a, byte b) { return Host.api() < 24 ? Integer.signum(a - b) : a - b; }

    public int intValue() { return value; }

    public long longValue() { return value; }

    public float floatValue() { return value; }

    public double doubleValue() { return value; }

    public int compareTo(Byte other) { return compare(value, other.value); }

    public boolean equals(Object other) { return other instanceof Byte && ((Byte) other).value == value; }

    public int hashCode() { return value; }

    public String toString() { return toString(value); }
}
