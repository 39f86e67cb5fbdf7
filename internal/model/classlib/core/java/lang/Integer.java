package java.lang;

public final class Integer extends Number implements Comparable<Integer> {
    public static final Class<Integer> TYPE = Class.primitive('I');
    public static final int MIN_VALUE = 0x80000000, MAX_VALUE = 0x7fffffff;
    public static final int SIZE = 32;
    private final int value;

    public Integer(int value) { this.value = value; }

    public Integer(String text) { this(parseInt(text)); }

    public static native Integer valueOf(int value);

    public static Integer valueOf(String text) { return valueOf(parseInt(text)); }

    public static int parseInt(String text, int radix) { return (int) Long.parse(text, radix, SIZE); }

    public static Integer decode(String text) { return valueOf((int) Long.decode(text, SIZE)); }

    public static String toString(int value, int radix) { return Long.toString(value, radix); }

    public static String toHexString(int value) { return Long.toString(value & 0xffffffffL, 16); }

    public static String toOctalString(int value) { return Long.toString(value & 0xffffffffL, 8); }

    public static String toBinaryString(int value) { return Long.toString(value & 0xffffffffL, 2); }

    public static Integer getInteger(String property, int fallback) {
        try {
            return decode(System.getProperty(property, ""));
        } catch (NumberFormatException e) {
            return fallback;
        }
    }

    public static int signum(int value) { return compare(value, 0); }

    public static int bitCount(int value) { return Long.bitCount(value & 0xffffffffL); }

    public static int numberOfLeadingZeros(int value) { return Long.numberOfLeadingZeros(value & 0xffffffffL) - 32; }

    public static int numberOfTrailingZeros(int value) { return Long.numberOfTrailingZeros(value | 1L << 32); }

    public static int highestOneBit(int value) { return value & MIN_VALUE >>> numberOfLeadingZeros(value); }

    public static int lowestOneBit(int value) { return value & -value; }

    public static int reverse(int value) { return (int) (Long.reverse(value) >>> 32); }

    public static int reverseBytes(int value) { return (int) (Long.reverseBytes(value) >>> 32); }

    public static int rotateLeft(int value, int by) { return value << by | value >>> -by; }

    public static int rotateRight(int value, int by) { return value >>> by | value << -by; }

    public static int parseInt(String text) { return parseInt(text, 10); }

    public static Integer valueOf(String text, int radix) { return valueOf(parseInt(text, radix)); }

    public static String toString(int value) { return Long.toString(value, 10); }

    public static int compare(int a, int b) { return a < b ? -1 : a > b ? 1 : 0; }

    public int intValue() { return value; }

    public long longValue() { return value; }

    public float floatValue() { return value; }

    public double doubleValue() { return value; }

    public int compareTo(Integer other) { return compare(value, other.value); }

    public boolean equals(Object other) { return other instanceof Integer && ((Integer) other).value == value; }

    public int hashCode() { return value; }

    public String toString() { return toString(value); }
}
