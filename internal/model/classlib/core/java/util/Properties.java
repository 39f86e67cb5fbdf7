package java.util;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;

public class Properties extends Hashtable<Object, Object> {
    private static final String ESCAPED = "\t\n\f\r", ESCAPES = "tnfr";
    protected Properties defaults;

    public Properties() {}

    public Properties(Properties defaults) { this.defaults = defaults; }

    public String getProperty(String name) {
        Object value = get(name);
        return value instanceof String ? (String) value : defaults == null ? null : defaults.getProperty(name);
    }

    public String getProperty(String name, String fallback) { return Objects.toString(getProperty(name), fallback); }

    public Object setProperty(String name, String value) { return put(name, value); }

    public Set<String> stringPropertyNames() {
        Set<String> names = defaults == null ? new HashSet<String>() : defaults.stringPropertyNames();
        for (Map.Entry<Object, Object> entry : entrySet()) {
            if (entry.getKey() instanceof String && entry.getValue() instanceof String) {
                names.add((String) entry.getKey());
            }
        }
        return names;
    }

    public Enumeration<?> propertyNames() { return Collections.enumeration(stringPropertyNames()); }

    public void load(InputStream in) throws IOException { load(new InputStreamReader(in, "ISO-8859-1")); }

    public void load(Reader in) throws IOException {
        BufferedReader lines = new BufferedReader(in);
        for (String line; (line = lines.readLine()) != null;) {
            line = line.substring(skipBlanks(line, 0));
            if (line.isEmpty() || line.charAt(0) == '#' || line.charAt(0) == '!') {
                continue;
            }
            while (continues(line)) {
                String more = Objects.toString(lines.readLine(), "");
                line = line.substring(0, line.length() - 1) + more.substring(skipBlanks(more, 0));
            }
            int end = 0;
            while (end < line.length() && "=: \t\f".indexOf(line.charAt(end)) < 0) {
                end += line.charAt(end) == '\\' ? 2 : 1;
            }
            int start = skipBlanks(line, end);
            if (line.startsWith("=", start) || line.startsWith(":", start)) {
                start = skipBlanks(line, start + 1);
            }
            put(unescape(line.substring(0, end)), unescape(line.substring(start)));
        }
    }

    private static int skipBlanks(String line, int at) {
        while (at < line.length() && " \t\f".indexOf(line.charAt(at)) >= 0) {
            at++;
        }
        return at;
    }

    private static boolean continues(String line) {
        int start = line.length();
        while (start > 0 && line.charAt(start - 1) == '\\') {
            start--;
        }
        return (line.length() - start) % 2 == 1;
    }

    private static String unescape(String text) {
        StringBuilder out = new StringBuilder();
        int done = 0;
        for (int at; (at = text.indexOf('\\', done)) >= 0;) {
            out.append(text, done, at);
            char c = text.charAt(at + 1);
            done = at + (c == 'u' ? 6 : 2);
            if (done > text.length()) {
                throw new IllegalArgumentException("Invalid Unicode sequence");
            }
            int named = ESCAPES.indexOf(c);
            out.append(c == 'u'         ? (char) Integer.parseInt(text.substring(at + 2, done), 16)
                            : named < 0 ? c
                                        : ESCAPED.charAt(named));
        }
        return out.append(text.substring(done)).toString();
    }

    public void store(OutputStream out, String comment) throws IOException {
        store(new OutputStreamWriter(out, "ISO-8859-1"), comment);
    }

    public void store(Writer out, String comment) throws IOException {
        if (comment != null) {
            out.write("#" + comment + "\n");
        }
        out.write("#" + new Date() + "\n");
        for (Map.Entry<Object, Object> entry : entrySet()) {
            out.write(escape((String) entry.getKey(), true) + "=" + escape((String) entry.getValue(), false) + "\n");
        }
        out.flush();
    }

    private static String escape(String text, boolean key) {
        StringBuilder out = new StringBuilder();
        for (char c : text.toCharArray()) {
            if (ESCAPED.indexOf(c) >= 0) {
                out.append('\\').append(ESCAPES.charAt(ESCAPED.indexOf(c)));
            } else if (c < ' ' || c > '~') {
                out.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
            } else {
                out.append("\\#!=:".indexOf(c) >= 0 || c == ' ' && (key || out.length() == 0) ? "\\" : "").append(c);
            }
        }
        return out.toString();
    }
}
