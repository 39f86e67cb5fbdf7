package java.lang;

public final class Float extends Number implements Comparable<Float> {
    public static final Class<Float> TYPE = Class.primitive('F');
    public static final float MIN_VALUE = 1.4e-45f, MAX_VALUE = 3.4028235e38f;
    public static final int SIZE = 32;
    public static final float NaN = 0f / 0, POSITIVE_INFINITY = 1f / 0, NEGATIVE_INFINITY = -1f / 0;
    private final float value;

    public Float(float value) { this.value = value; }

    public Float(double value) { this((float) value); }

    public Float(String text) { this(parseFloat(text)); }

    public static native Float valueOf(float value);

    public static Float valueOf(String text) { return valueOf(parseFloat(text)); }

    public static native float parseFloat(String text);
    public static native String toString(float value);
    public static native int floatToRawIntBits(float value);
    public static native float intBitsToFloat(int bits);

    public static int floatToIntBits(float value) { return isNaN(value) ? 0x7fc00000 : floatToRawIntBits(value); }

    public static boolean isNaN(float value) { return value != value; }

    public static boolean isInfinite(float value) { return Math.abs(value) == POSITIVE_INFINITY; }

    public static int compare(float a, float b) {
        return a < b ? -1 : a > b ? 1 : Integer.compare(floatToIntBits(a), floatToIntBits(b));
    }

    public boolean isNaN() { return isNaN(value); }

    public boolean isInfinite() { return isInfinite(value); }

    public int intValue() { return (int) value; }

    public long longValue() { return (long) value; }

    public float floatValue() { return value; }

    public double doubleValue() { return value; }

    public int compareTo(Float other) { return compare(value, other.value); }

    public boolean equals(Object other) { return other instanceof Float && compareTo((Float) other) == 0; }

    public int hashCode() { return floatToIntBits(value); }

    public String toString() { return toString(value); }
}
