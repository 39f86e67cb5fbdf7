package java.text;

import java.util.Locale;
import java.util.Objects;

/** Formats numeric fields and English names, and parses numeric fields. */
public class SimpleDateFormat extends DateFormat {
    private final String pattern;
    private final boolean isEnglish;

    public SimpleDateFormat(String pattern) { this(pattern, Locale.getDefault()); }

    public SimpleDateFormat(String pattern, Locale locale) {
        this.pattern = Objects.requireNonNull(pattern);
        isEnglish = locale.getLanguage().equals("en");
        checkPattern();
    }

    private native void checkPattern();

    native String formatLocalTime(long localMillis, int offsetMillis);

    native long parseLocalTime(String text) throws ParseException;

    public String toPattern() { return pattern; }
}
