package java.util.regex;

import dalvik.system.VMRuntime;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import patchproof.builtin.Host;

public final class Pattern implements Serializable {
    public static final int CASE_INSENSITIVE = 2, MULTILINE = 8, DOTALL = 32;
    static final int ANYWHERE = 0, AT_START = 1, WHOLE = 2;
    final int groups;
    private final String source;

    private Pattern(String source, int flags) {
        this.source = source;
        groups = prepare(source, flags);
    }

    private native int prepare(String source, int flags);
    /** The start and end of each group, match after match. */
    native int[] search(String text, int anchoring);

    public static Pattern compile(String source) { return new Pattern(source, 0); }

    public static Pattern compile(String source, int flags) { return new Pattern(source, flags); }

    public static boolean matches(String source, CharSequence text) { return compile(source).matcher(text).matches(); }

    public static String quote(String text) { return "\\Q" + text.replace("\\E", "\\E\\\\E\\Q") + "\\E"; }

    public Matcher matcher(CharSequence text) { return new Matcher(this, text.toString()); }

    public String pattern() { return source; }

    public String toString() { return source; }

    public String[] split(CharSequence text) { return split(text, 0); }

    public String[] split(CharSequence text, int limit) {
        String whole = text.toString();
        List<String> parts = new ArrayList<>();
        int done = 0;
        for (Matcher m = matcher(whole); parts.size() + 1 != limit && m.find(); done = m.end()) {
            if (m.end() > 0 || keepsEmptyPrefix()) {
                parts.add(whole.substring(done, m.start()));
            }
        }
        parts.add(whole.substring(done));
        while (limit == 0 && !whole.isEmpty() && !parts.isEmpty() && parts.get(parts.size() - 1).isEmpty()) {
            parts.remove(parts.size() - 1);
        }
        return parts.toArray(new String[0]);
    }

    /** Whether split returns "" before a zero-width match at the start. dalvikvm has the targetSdk 0 in the model. */
    private static boolean keepsEmptyPrefix() {
        if (Host.api() < 29) {
            return true;
        }
        int targetSdk = VMRuntime.getRuntime().getTargetSdkVersion();
        return targetSdk != 0 && targetSdk < 29;
    }
}
