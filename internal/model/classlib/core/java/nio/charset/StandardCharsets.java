package java.nio.charset;

public final class StandardCharsets {
    public static final Charset UTF_8 = Charset.forName("UTF-8"), US_ASCII = Charset.forName("US-ASCII"),
                                ISO_8859_1 = Charset.forName("ISO-8859-1");
    public static final Charset UTF_16 = Charset.forName("UTF-16"), UTF_16BE = Charset.forName("UTF-16BE"),
                                UTF_16LE = Charset.forName("UTF-16LE");

    private StandardCharsets() {}
}
