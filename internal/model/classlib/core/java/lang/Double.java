package java.lang;

public final class Double extends Number implements Comparable<Double> {
    public static final Class<Double> TYPE = Class.primitive('D');
    public static final double MIN_VALUE = 4.9e-324, MAX_VALUE = 1.7976931348623157e308;
    public static final int SIZE = 64;
    public static final double NaN = 0f / 0, POSITIVE_INFINITY = 1f / 0, NEGATIVE_INFINITY = -1f / 0;
    private final double value;

    public Double(double value) { this.value = value; }

    public Double(String text) { this(parseDouble(text)); }

    public static native Double valueOf(double value);

    public static Double valueOf(String text) { return valueOf(parseDouble(text)); }

    public static native double parseDouble(String text);
    public static native String toString(double value);
    public static native long doubleToRawLongBits(double value);
    public static native double longBitsToDouble(long bits);

    public static long doubleToLongBits(double value) {
        return isNaN(value) ? 0x7ff8L << 48 : doubleToRawLongBits(value);
    }

    public static boolean isNaN(double value) { return value != value; }

    public static boolean isInfinite(double value) { return Math.abs(value) == POSITIVE_INFINITY; }

    public static int compare(double a, double b) {
        return a < b ? -1 : a > b ? 1 : Long.compare(doubleToLongBits(a), doubleToLongBits(b));
    }

    public boolean isNaN() { return isNaN(value); }

    public boolean isInfinite() { return isInfinite(value); }

    public int intValue() { return (int) value; }

    public long longValue() { return (long) value; }

    public float floatValue() { return (float) value; }

    public double doubleValue() { return value; }

    public int compareTo(Double other) { return compare(value, other.value); }

    public boolean equals(Object other) { return other instanceof Double && compareTo((Double) other) == 0; }

    public int hashCode() { return Long.valueOf(doubleToLongBits(value)).hashCode(); }

    public String toString() { return toString(value); }
}
