package java.lang;

public final class Long extends Number implements Comparable<Long> {
    public static final Class<Long> TYPE = Class.primitive('J');
    public static final long MIN_VALUE = 1L << 63, MAX_VALUE = ~MIN_VALUE;
    public static final int SIZE = 64;
    private final long value;

    public Long(long value) { this.value = value; }

    public Long(String text) { this(parseLong(text)); }

    public static native Long valueOf(long value);

    public static Long valueOf(String text) { return valueOf(parseLong(text)); }

    /** Parses a number that must fit in so many bits. */
    static native long parse(String text, int radix, int size);
    public static native String toString(long value, int radix);
    private static native String toUnsigned(long value, int radix);
    public static native int bitCount(long value);
    public static native int numberOfLeadingZeros(long value);
    public static native int numberOfTrailingZeros(long value);
    public static native long reverse(long value);
    public static native long reverseBytes(long value);

    public static long parseLong(String text, int radix) { return parse(text, radix, SIZE); }

    public static Long decode(String text) { return valueOf(decode(text, SIZE)); }

    static long decode(String text, int size) {
        String sign = text.startsWith("-") ? "-" : "", digits = text.substring(sign.length());
        int hex = digits.startsWith("#") ? 1 : digits.regionMatches(true, 0, "0x", 0, 2) ? 2 : 0;
        return parse(sign + digits.substring(hex), hex > 0 ? 16 : digits.startsWith("0") ? 8 : 10, size);
    }

    public static String toHexString(long value) { return toUnsigned(value, 16); }

    public static String toOctalString(long value) { return toUnsigned(value, 8); }

    public static String toBinaryString(long value) { return toUnsigned(value, 2); }

    public static int signum(long value) { return compare(value, 0); }

    public static long rotateLeft(long value, int by) { return value << by | value >>> -by; }

    public static long rotateRight(long value, int by) { return value >>> by | value << -by; }

    public static long parseLong(String text) { return parseLong(text, 10); }

    public static Long valueOf(String text, int radix) { return valueOf(parseLong(text, radix)); }

    public static String toString(long value) { return toString(value, 10); }

    public static int compare(long a, long b) { return a < b ? -1 : a > b ? 1 : 0; }

    public int intValue() { return (int) value; }

    public long longValue() { return value; }

    public float floatValue() { return value; }

    public double doubleValue() { return value; }

    public int compareTo(Long other) { return compare(value, other.value); }

    public boolean equals(Object other) { return other instanceof Long && ((Long) other).value == value; }

    public int hashCode() { return (int) (value ^ value >>> 32); }

    public String toString() { return toString(value); }
}
