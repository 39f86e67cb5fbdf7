package patchproof.guest;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One message between the process and the guest: a row of strings, written and read in order. */
public final class Fields {
    private static final String NULL = "\\0";

    private final String[] escaped;
    private int position;

    /** Wraps fields that are still escaped, such as the program's arguments. */
    public Fields(String[] escaped) {
        this.escaped = escaped;
    }

    /** Splits a line at its tabs. */
    public static Fields parse(String line) {
        ArrayList<String> fields = new ArrayList<String>();
        int start = 0;
        for (int tab; (tab = line.indexOf('\t', start)) >= 0; start = tab + 1) {
            fields.add(line.substring(start, tab));
        }
        fields.add(line.substring(start));
        return new Fields(fields.toArray(new String[fields.size()]));
    }

    /** Joins the values into a line of ASCII, with tabs between them and a final newline. */
    public static byte[] line(Object[] values) {
        StringBuilder joined = new StringBuilder();
        for (int i = 0; i < values.length; i++) {
            joined.append(values[i] == null ? NULL : escapeSeparators(values[i].toString()));
            joined.append(i + 1 < values.length ? '\t' : '\n');
        }
        String line = joined.toString();
        byte[] bytes = line.getBytes();
        // An unpaired surrogate is encoded as one byte, a question mark.
        boolean isAscii = bytes.length == line.length() && line.equals(new String(bytes));
        return isAscii ? bytes : escapeNonAscii(line).getBytes();
    }

    private static String escapeSeparators(String text) {
        if (text.indexOf('\\') < 0 && text.indexOf('\t') < 0 && text.indexOf('\n') < 0 && text.indexOf('\r') < 0) {
            return text;
        }
        return text.replace("\\", "\\u005c").replace("\t", "\\u0009").replace("\n", "\\u000a").replace("\r", "\\u000d");
    }

    private static String escapeNonAscii(String line) {
        StringBuilder escaped = new StringBuilder();
        for (char c : line.toCharArray()) {
            if (c <= 0x7f) {
                escaped.append(c);
            } else {
                escaped.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
            }
        }
        return escaped.toString();
    }

    public boolean hasNext() {
        return position < escaped.length;
    }

    public String next() {
        String field = escaped[position++];
        if (field.indexOf('\\') < 0) {
            return field;
        }
        if (field.equals(NULL)) {
            return null;
        }
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < field.length(); i++) {
            char c = field.charAt(i);
            if (c == '\\') {
                c = (char) Integer.parseInt(field.substring(i + 2, i + 6), 16);
                i += 5;
            }
            text.append(c);
        }
        return text.toString();
    }

    /** Returns the next field without consuming it. */
    public String peek() {
        String field = next();
        position--;
        return field;
    }

    public int nextInt() {
        return Integer.parseInt(next());
    }

    public long nextLong() {
        return Long.parseLong(next());
    }

    /** Reads the remaining fields as triples of type, key and value. */
    public void readValues(Map<String, Object> values) {
        while (hasNext()) {
            char type = next().charAt(0);
            String key = next();
            values.put(key, nextValue(type));
        }
    }

    private Object nextValue(char type) {
        switch (type) {
            case 'i':
                return Integer.valueOf(nextInt());
            case 'l':
                return Long.valueOf(nextLong());
            case 'f':
                return Float.valueOf(next());
            case 'z':
                return Boolean.valueOf(next().equals("true"));
            case 'o':
                return new MarshalledValue(next());
            case 'S':
                Fields members = parse(next());
                Set<String> set = new HashSet<String>();
                for (int count = members.nextInt(); count > 0; count--) {
                    set.add(members.next());
                }
                return set;
            default:
                return next();
        }
    }

    /** Appends triples of type, key and value. */
    public static void writeValues(Map<String, Object> values, List<Object> out) {
        for (Map.Entry<String, Object> entry : values.entrySet()) {
            Object value = entry.getValue();
            String type = typeOf(value);
            if (type.equals("o")) {
                value = MarshalledValue.marshal(value);
            }
            out.add(type);
            out.add(entry.getKey());
            out.add(value instanceof Set ? join((Set<?>) value) : value);
        }
    }

    private static String join(Set<?> set) {
        List<Object> members = new ArrayList<Object>();
        members.add(Integer.valueOf(set.size()));
        members.addAll(set);
        byte[] line = line(members.toArray());
        return new String(line, 0, line.length - 1);
    }

    private static String typeOf(Object value) {
        if (value instanceof Integer) {
            return "i";
        } else if (value instanceof Long) {
            return "l";
        } else if (value instanceof Float) {
            return "f";
        } else if (value instanceof Boolean) {
            return "z";
        } else if (value instanceof Set) {
            return "S";
        }
        return value == null || value instanceof String ? "s" : "o";
    }
}
