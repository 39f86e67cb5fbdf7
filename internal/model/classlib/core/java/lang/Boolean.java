package java.lang;

import java.io.Serializable;

public final class Boolean implements Serializable, Comparable<Boolean> {
    public static final Class<Boolean> TYPE = Class.primitive('Z');
    public static final Boolean TRUE = new Boolean(true), FALSE = new Boolean(false);
    private final boolean value;

    public Boolean(boolean value) { this.value = value; }

    public Boolean(String text) { this(parseBoolean(text)); }

    public static Boolean valueOf(boolean value) { return value ? TRUE : FALSE; }

    public static Boolean valueOf(String text) { return valueOf(parseBoolean(text)); }

    public static boolean parseBoolean(String text) { return "true".equalsIgnoreCase(text); }

    public static boolean getBoolean(String property) {
        return property != null && !property.isEmpty() && parseBoolean(System.getProperty(property));
    }

    public static String toString(boolean value) { return String.valueOf(value); }

    public static int compare(boolean a, boolean b) { return a == b ? 0 : a ? 1 : -1; }

    public boolean booleanValue() { return value; }

    public int compareTo(Boolean other) { return compare(value, other.value); }

    public boolean equals(Object other) { return other instanceof Boolean && ((Boolean) other).value == value; }

    public int hashCode() { return value ? 1231 : 1237; }

    public String toString() { return toString(value); }
}
