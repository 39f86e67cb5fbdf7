package java.lang;

/** The text of a StringBuilder or StringBuffer, which the runtime holds. */
abstract class AbstractStringBuilder {
    public native int length();
    public native char charAt(int index);
    public native String toString();
    public native void setLength(int length);
    /** Replaces the text from start to end, or to the last character if that comes first. */
    final native void splice(int start, int end, String text);
    final native void reverseText();

    public void setCharAt(int index, char c) {
        charAt(index);
        splice(index, index + 1, String.valueOf(c));
    }

    public String substring(int start) { return toString().substring(start); }

    public String substring(int start, int end) { return toString().substring(start, end); }

    public CharSequence subSequence(int start, int end) { return substring(start, end); }

    public int indexOf(String text) { return toString().indexOf(text); }

    public int indexOf(String text, int from) { return toString().indexOf(text, from); }

    public int lastIndexOf(String text) { return toString().lastIndexOf(text); }

    public void getChars(int start, int end, char[] into, int at) { toString().getChars(start, end, into, at); }

    public void ensureCapacity(int capacity) {}

    public void trimToSize() {}
}
