package java.nio.charset;

public abstract class Charset implements Comparable<Charset> {
    private final String name;

    protected Charset(String name, String[] aliases) { this.name = name; }

    private static native String canonical(String name);

    public static Charset forName(String name) {
        return new Charset(canonical(name), null) {};
    }

    public static Charset defaultCharset() { return StandardCharsets.UTF_8; }

    public final String name() { return name; }

    public String displayName() { return name; }

    public final int compareTo(Charset other) { return name.compareToIgnoreCase(other.name); }

    public final boolean equals(Object other) {
        return other instanceof Charset && name.equals(((Charset) other).name);
    }

    public final int hashCode() { return name.hashCode(); }

    public final String toString() { return name; }
}
