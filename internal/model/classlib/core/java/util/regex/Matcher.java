package java.util.regex;

import java.util.Objects;

public final class Matcher {
    private final Pattern pattern;
    private String text;
    private int[] bounds;
    private int match, appended;

    Matcher(Pattern pattern, String text) {
        this.pattern = pattern;
        this.text = text;
    }

    private boolean search(int anchoring) {
        bounds = pattern.search(text, anchoring);
        match = 0;
        return bounds.length > 0;
    }

    public boolean matches() { return search(Pattern.WHOLE); }

    public boolean lookingAt() { return search(Pattern.AT_START); }

    public boolean find() {
        return bounds == null ? search(Pattern.ANYWHERE) : (match += 2 * groupCount() + 2) < bounds.length;
    }

    public Matcher reset() { return reset(text); }

    public Matcher reset(CharSequence newText) {
        text = newText.toString();
        bounds = null;
        appended = 0;
        return this;
    }

    private int at(int group) {
        if (bounds == null || match >= bounds.length) {
            throw new IllegalStateException("No successful match so far");
        }
        if (group < 0 || group > groupCount()) {
            throw new ArrayIndexOutOfBoundsException("No group " + group);
        }
        return match + 2 * group;
    }

    public int groupCount() { return pattern.groups; }

    public int start() { return start(0); }

    public int end() { return end(0); }

    public String group() { return group(0); }

    public int start(int group) { return bounds[at(group)]; }

    public int end(int group) { return bounds[at(group) + 1]; }

    public String group(int group) { return start(group) < 0 ? null : text.substring(start(group), end(group)); }

    public static String quoteReplacement(String text) { return text.replace("\\", "\\\\").replace("$", "\\$"); }

    public Matcher appendReplacement(StringBuffer out, String replacement) {
        out.append(text, appended, start());
        for (int i = 0; i < replacement.length(); i++) {
            char c = replacement.charAt(i);
            if (c == '$') {
                out.append(Objects.toString(group(replacement.charAt(++i) - '0'), ""));
            } else {
                out.append(c == '\\' ? replacement.charAt(++i) : c);
            }
        }
        appended = end();
        return this;
    }

    public StringBuffer appendTail(StringBuffer out) { return out.append(text.substring(appended)); }

    public String replaceAll(String replacement) { return replace(replacement, Integer.MAX_VALUE); }

    public String replaceFirst(String replacement) { return replace(replacement, 1); }

    private String replace(String replacement, int times) {
        StringBuffer out = new StringBuffer();
        for (reset(); times > 0 && find(); times--) {
            appendReplacement(out, replacement);
        }
        return appendTail(out).toString();
    }
}
