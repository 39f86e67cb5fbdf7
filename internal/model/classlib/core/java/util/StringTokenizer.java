package java.util;

public class StringTokenizer implements Enumeration<Object> {
    private final LinkedList<String> tokens = new LinkedList<>();

    public StringTokenizer(String text) { this(text, " \t\n\r\f"); }

    public StringTokenizer(String text, String delimiters) { this(text, delimiters, false); }

    public StringTokenizer(String text, String delimiters, boolean keepDelimiters) {
        for (int start = 0, i = 0; i <= text.length(); i++) {
            if (i < text.length() && delimiters.indexOf(text.charAt(i)) < 0) {
                continue;
            }
            if (i > start) {
                tokens.add(text.substring(start, i));
            }
            if (keepDelimiters && i < text.length()) {
                tokens.add(text.substring(i, i + 1));
            }
            start = i + 1;
        }
    }

    public int countTokens() { return tokens.size(); }

    public boolean hasMoreTokens() { return !tokens.isEmpty(); }

    public String nextToken() { return tokens.remove(); }

    public boolean hasMoreElements() { return hasMoreTokens(); }

    public Object nextElement() { return nextToken(); }
}
