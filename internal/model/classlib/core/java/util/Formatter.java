package java.util;

import java.io.Closeable;
import patchproof.builtin.Host;

/** A format that this does not understand, well formed or not, is a lack. */
public final class Formatter implements Closeable {
    private final StringBuilder out = new StringBuilder();
    private String format;
    private int at;

    private static native String digits(double value, char conversion, int precision);

    public Formatter format(String format, Object... arguments) {
        this.format = format;
        int next = 0, percent;
        for (at = 0; (percent = format.indexOf('%', at)) >= 0;) {
            out.append(format, at, percent);
            at = percent + 1;
            int position = number();
            if (!skip('$')) {
                position = -1;
                at = percent + 1;
            }
            int start = at;
            while (at < format.length() && "-+0,#".indexOf(format.charAt(at)) >= 0) {
                at++;
            }
            String flags = format.substring(start, at);
            int width = number(), precision = skip('.') ? number() : -1;
            char conversion = at < format.length() ? format.charAt(at++) : 0;
            if (conversion == '%' || conversion == 'n') {
                out.append(conversion == 'n' ? '\n' : '%');
                continue;
            }
            int index = position > 0 ? position - 1 : next++;
            if (arguments != null && index >= arguments.length) {
                throw unknown();
            }
            String text = convert(
                    arguments == null ? null : arguments[index], Character.toLowerCase(conversion), flags, precision);
            pad(Character.isUpperCase(conversion) ? text.toUpperCase() : text, flags, width);
        }
        out.append(format.substring(at));
        return this;
    }

    private boolean skip(char c) { return at < format.length() && format.charAt(at) == c && ++at > 0; }

    private int number() {
        int start = at;
        while (at < format.length() && Character.isDigit(format.charAt(at))) {
            at++;
        }
        return at == start ? -1 : Integer.parseInt(format.substring(start, at));
    }

    private Error unknown() { return Host.lacks("java.util.Formatter for \"" + format + "\" with these arguments"); }

    private String convert(Object value, char conversion, String flags, int precision) {
        if (conversion == 'b') {
            return String.valueOf(value != null && !value.equals(false));
        }
        if (conversion == 's' || value == null) {
            String text = String.valueOf(value);
            return precision >= 0 && precision < text.length() ? text.substring(0, precision) : text;
        }
        int bits = value instanceof Long   ? 64
                : value instanceof Integer ? 32
                : value instanceof Short   ? 16
                : value instanceof Byte    ? 8
                                           : 0;
        if (conversion == 'c' && value instanceof Character) {
            return value.toString();
        }
        if (conversion == 'c' && bits > 0) {
            return new String(Character.toChars(((Number) value).intValue()));
        }
        if (conversion == 'd' && bits > 0) {
            return decorate(value.toString(), flags);
        }
        if ((conversion == 'x' || conversion == 'o') && bits > 0) {
            long unsigned = ((Number) value).longValue() & -1L >>> 64 - bits;
            String prefix = !flags.contains("#") ? "" : conversion == 'x' ? "0x" : "0";
            return prefix + (conversion == 'x' ? Long.toHexString(unsigned) : Long.toOctalString(unsigned));
        }
        if ((conversion != 'f' && conversion != 'e') || !(value instanceof Double || value instanceof Float)) {
            throw unknown();
        }
        double real = ((Number) value).doubleValue();
        return Double.isNaN(real) || Double.isInfinite(real)
                ? value.toString()
                : decorate(digits(real, conversion, precision < 0 ? 6 : precision), flags);
    }

    private static String decorate(String number, String flags) {
        StringBuilder text = new StringBuilder(number);
        int first = number.startsWith("-") ? 1 : 0;
        for (int i = (number + '.').indexOf('.') - 3; flags.contains(",") && i > first; i -= 3) {
            text.insert(i, ',');
        }
        return (first == 0 && flags.contains("+") ? "+" : "") + text;
    }

    private void pad(String text, String flags, int width) {
        boolean zeroes = flags.contains("0");
        int sign = text.startsWith("-") || text.startsWith("+") ? 1 : text.regionMatches(true, 0, "0x", 0, 2) ? 2 : 0;
        int split = flags.contains("-") ? text.length() : zeroes ? sign : 0;
        out.append(text, 0, split);
        for (int i = text.length(); i < width; i++) {
            out.append(zeroes ? '0' : ' ');
        }
        out.append(text.substring(split));
    }

    public void close() {}

    public String toString() { return out.toString(); }
}
