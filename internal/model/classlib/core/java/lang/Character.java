package java.lang;

import java.io.Serializable;
import patchproof.builtin.Host;

public final class Character implements Serializable, Comparable<Character> {
    public static final Class<Character> TYPE = Class.primitive('C');
    public static final char MIN_VALUE = 0, MAX_VALUE = 0xffff;
    public static final int MIN_RADIX = 2, MAX_RADIX = 36, SIZE = 16;
    private final char value;

    public Character(char value) { this.value = value; }

    public static native Character valueOf(char value);
    public static native boolean isDigit(int c);
    public static native boolean isLetter(int c);
    public static native boolean isUpperCase(int c);
    public static native boolean isLowerCase(int c);
    public static native boolean isWhitespace(int c);
    public static native int toUpperCase(int c);
    public static native int toLowerCase(int c);

    public static boolean isDigit(char c) { return isDigit((int) c); }

    public static boolean isLetter(char c) { return isLetter((int) c); }

    public static boolean isLetterOrDigit(char c) { return isLetter(c) || isDigit(c); }

    public static boolean isUpperCase(char c) { return isUpperCase((int) c); }

    public static boolean isLowerCase(char c) { return isLowerCase((int) c); }

    public static boolean isWhitespace(char c) { return isWhitespace((int) c); }

    public static boolean isISOControl(char c) { return c < 0x20 || c >= 0x7f && c <= 0x9f; }

    public static char toUpperCase(char c) { return (char) toUpperCase((int) c); }

    public static char toLowerCase(char c) { return (char) toLowerCase((int) c); }

    public static boolean isHighSurrogate(char c) { return (c & 0xfc00) == 0xd800; }

    public static boolean isLowSurrogate(char c) { return (c & 0xfc00) == 0xdc00; }

    public static int toCodePoint(char high, char low) {
        return 0x10000 + (Host.api() < 24 ? (high & 0x3ff) << 10 | low & 0x3ff : (high - 0xd800 << 10) + low - 0xdc00);
    }

    public static int charCount(int c) { return c >= 0x10000 ? 2 : 1; }

    public static char[] toChars(int c) {
        if (c < 0 || c > 0x10ffff) {
            throw new IllegalArgumentException("Invalid code point: " + c);
        }
        return c < 0x10000 ? new char[] {(char) c}
                           : new char[] {(char) (0xd7c0 + (c >> 10)), (char) (0xdc00 | c & 0x3ff)};
    }

    public static int digit(char c, int radix) {
        if (c > 0x7f && isLetterOrDigit(c)) {
            throw Host.lacks("java.lang.Character.digit outside ASCII");
        }
        int lower = c | 0x20,
            digit = c >= '0' && c <= '9'       ? c - '0'
                : lower >= 'a' && lower <= 'z' ? lower - 'a' + 10
                                               : -1;
        return radix >= MIN_RADIX && radix <= MAX_RADIX && digit < radix ? digit : -1;
    }

    public static char forDigit(int digit, int radix) {
        if (radix < MIN_RADIX || radix > MAX_RADIX || digit < 0 || digit >= radix) {
            return 0;
        }
        return (char) (digit < 10 ? '0' + digit : 'a' + digit - 10);
    }

    public static String toString(char value) { return String.valueOf(value); }

    public static int compare(char a, char b) { return a - b; }

    public char charValue() { return value; }

    public int compareTo(Character other) { return value - other.value; }

    public boolean equals(Object other) { return other instanceof Character && ((Character) other).value == value; }

    public int hashCode() { return value; }

    public String toString() { return toString(value); }
}
