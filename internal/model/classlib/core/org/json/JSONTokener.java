package org.json;

import patchproof.builtin.Host;

/** As lenient as Android's: it accepts comments, unquoted and single-quoted strings, and other separators. */
public class JSONTokener {
    private static final int END = -1;

    private final String input;
    private int position;

    public JSONTokener(String input) {
        this.input = input != null && input.startsWith("\ufeff") ? input.substring(1) : input;
    }

    public JSONException syntaxError(String message) { return new JSONException(message + this); }

    public String toString() { return " at character " + position + " of " + input; }

    public boolean more() { return position < input.length(); }

    public Object nextValue() throws JSONException {
        int c = readSignificantChar();
        if (c == END) {
            throw syntaxError("End of input");
        } else if (c == '{' || c == '[') {
            return c == '{' ? readObject() : readArray();
        } else if (c == '\'' || c == '"') {
            return nextString((char) c);
        }
        position--;
        return readLiteral();
    }

    private int readSignificantChar() throws JSONException {
        while (more()) {
            char c = input.charAt(position++);
            if (c == '/' && input.startsWith("*", position)) {
                int end = input.indexOf("*/", ++position);
                if (end < 0) {
                    throw syntaxError("Unterminated comment");
                }
                position = end + 2;
            } else if (c == '#' || c == '/' && input.startsWith("/", position)) {
                readUntil("");
            } else if (" \t\n\r".indexOf(c) < 0) {
                return c;
            }
        }
        return END;
    }

    /** Stops at a line break or at one of delimiters. */
    private String readUntil(String delimiters) {
        int start = position;
        while (more() && "\r\n".concat(delimiters).indexOf(input.charAt(position)) < 0) {
            position++;
        }
        return input.substring(start, position);
    }

    public String nextString(char quote) throws JSONException {
        StringBuilder text = new StringBuilder();
        while (more()) {
            char c = input.charAt(position++);
            if (c == quote) {
                return text.toString();
            }
            text.append(c == '\\' ? readEscape() : c);
        }
        throw syntaxError("Unterminated string");
    }

    private char readEscape() throws JSONException {
        if (!more() || input.charAt(position) == 'u' && ++position + 4 > input.length()) {
            throw syntaxError("Unterminated escape sequence");
        } else if (input.charAt(position - 1) == '\\') {
            char c = input.charAt(position++);
            return "tbnrf".indexOf(c) < 0 ? c : "\t\b\n\r\f".charAt("tbnrf".indexOf(c));
        }
        position += 4;
        try {
            return (char) Integer.parseInt(input.substring(position - 4, position), 16);
        } catch (NumberFormatException e) {
            throw Host.lacks("org.json with an invalid escape, which releases report differently");
        }
    }

    private Object readLiteral() throws JSONException {
        String literal = readUntil("{}[]/\\:,=;# \t\f");
        if (literal.isEmpty()) {
            throw syntaxError("Expected literal value");
        } else if (literal.equalsIgnoreCase("null")) {
            return JSONObject.NULL;
        }
        Object value = JSON.toBoolean(literal);
        value = value != null ? value : parseInteger(literal);
        value = value != null ? value : JSON.toDouble(literal);
        return value != null ? value : literal;
    }

    private static Object parseInteger(String literal) {
        int radix = literal.regionMatches(true, 0, "0x", 0, 2) ? 16
                : literal.startsWith("0") && literal.length() > 1 ? 8 : 10;
        try {
            long value = Long.parseLong(literal.substring(radix == 16 ? 2 : radix == 8 ? 1 : 0), radix);
            return value == (int) value ? (Object) (int) value : (Object) value;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    private JSONObject readObject() throws JSONException {
        JSONObject object = new JSONObject();
        int c = readSignificantChar();
        position -= c == '}' || c == END ? 0 : 1;
        while (c != '}') {
            Object name = nextValue();
            if (!(name instanceof String)) {
                throw syntaxError("Names must be strings, but " + name + " is of type " + name.getClass().getName());
            }
            c = readSignificantChar();
            if (c != ':' && c != '=') {
                throw syntaxError("Expected ':' after " + name);
            }
            position += input.startsWith(">", position) ? 1 : 0;
            object.put((String) name, nextValue());
            c = readSignificantChar();
            if (c != '}' && c != ',' && c != ';') {
                throw syntaxError("Unterminated object");
            }
        }
        return object;
    }

    /** A separator without a value before or after it stands for null. */
    private JSONArray readArray() throws JSONException {
        JSONArray array = new JSONArray();
        for (boolean isAfterSeparator = false;; isAfterSeparator = true) {
            int c = readSignificantChar();
            if (c == ',' || c == ';' || c == ']' && isAfterSeparator) {
                array.put(null);
            } else if (c != ']' && c != END) {
                position--;
                array.put(nextValue());
                c = readSignificantChar();
            }
            if (c == ']') {
                return array;
            } else if (c != ',' && c != ';') {
                throw syntaxError("Unterminated array");
            }
        }
    }
}
