import java.math.BigInteger;
import java.util.*;
import java.util.regex.*;

class Texts extends Program {
    static void showSearch() {
        String s = "hot fix, hot patch";
        p(s.indexOf("hot", 1), s.indexOf(""), s.indexOf("", 99), s.indexOf('x', -3), s.lastIndexOf("hot"),
                s.lastIndexOf('h', 8), s.lastIndexOf("", -1));
        p(s.startsWith("fix", 4), s.endsWith(s + "!"), s.contains("x, h"), s.regionMatches(true, 4, "FIX", 0, 3),
                s.hashCode(), s.compareTo("hot"), "a".compareTo("c"));
        p("a\ud83d\ude00".indexOf(0x1f600), "a\ud83d\ude00".codePointAt(1), "Ab".equalsIgnoreCase("aB"),
                "a".compareToIgnoreCase("B"));
    }

    static void showEdit() {
        p(" \tx y\n".trim(), "aXbX".replace('X', '.'), "aaa".replace("aa", "b"), "ab".replace("", "-"),
                "Hot".toUpperCase(), "Hot".toLowerCase(Locale.US));
        p("a:b::".split(":"), ":a".split(":"), "".split(":"), ":".split(":").length, "a:b::".split(":", -1),
                "a:b:c".split(":", 2), "a.b".split("\\."), "a  b".split("\\s+"));
        p(new String("x").intern() == "x", new String(new char[] {'a', 'b', 'c'}, 1, 2), String.valueOf((Object) null));
    }

    static void showBadIndex() { "abc".substring(2, 1); }

    static void showBuilder() {
        StringBuilder b = new StringBuilder("n=").append(1).append(2L).append('c').append(1.5f).append(true).append(
                (String) null);
        p(b.toString(), b.insert(0, 7).deleteCharAt(1).replace(1, 3, "xyz").delete(8, 99).toString(),
                b.reverse().toString(), b.indexOf("z"));
        b.setLength(2);
        b.setCharAt(0, '!');
        b.setLength(3);
        p(b, new StringBuffer("a\ud83d\ude00b").reverse());
    }

    static void showCharsets() throws Exception {
        String s = "a\u00e9\u20ac\ud83d\ude00";
        p(s.getBytes("UTF-8"), "a\u00e9\u20ac".getBytes("ISO-8859-1"), "a\u00e9".getBytes("US-ASCII"),
                "a\u20ac".getBytes("UTF-16BE"));
        p(new String(s.getBytes("UTF-8"), "UTF-8"), new String(new byte[] {65, -23}, "ISO-8859-1"),
                new String(new byte[] {65, -1}, "UTF-8"));
    }

    static void showIntegers() {
        p(Integer.parseInt("-80000000", 16), Long.parseLong("9223372036854775807"), Integer.decode("0x1F"),
                Integer.decode("-017"), Byte.parseByte("-128"));
        p(Integer.toHexString(-2), Long.toHexString(-2), Integer.toString(-255, 16), Integer.toBinaryString(10),
                Long.valueOf(-1).hashCode());
        p(Integer.reverseBytes(0x01020380), Integer.rotateRight(1, 1), Integer.highestOneBit(100),
                Integer.numberOfLeadingZeros(0), Integer.numberOfTrailingZeros(0), Integer.reverse(6),
                Integer.bitCount(-1));
        p(Integer.valueOf(127) == Integer.valueOf(127), Integer.valueOf(1000) == Integer.valueOf(1000),
                Character.digit('f', 16), Character.forDigit(11, 16));
    }

    static void showIntegerTooLarge() { Integer.parseInt("2147483648"); }

    static void showReals() {
        p(1.0, -0.0, 1e7, 9999999.0, 0.001, 0.0001, 1.0f / 3, 1e21, Double.MIN_VALUE, Float.MAX_VALUE, 0.0 / 0,
                -1 / 0.0, 100f);
        p(Double.parseDouble(" 1e3d"), Float.parseFloat("-Infinity"), Double.valueOf(1.5).hashCode(),
                Double.compare(0.0, -0.0), Float.floatToIntBits(0f / 0));
        p(Math.round(-2.5), Math.round(2.5f), Math.min(0.0, -0.0), Math.max(1, Double.NaN), Math.rint(2.5),
                Math.pow(2, 10), Math.abs(Integer.MIN_VALUE));
    }

    static void showRealMalformed() { Double.parseDouble("inf"); }

    static void showFormat() {
        p(String.format(
                "%s|%5d|%-5d|%05d|%x|%02X|%c|%b|%%|%2$s|%.2s", "s", 42, 42, -42, (byte) -1, 10, 'c', null, "long"));
    }

    static void showPatterns() {
        Matcher m = Pattern.compile("classes(\\d*)\\.(dex)?").matcher("\u20ac classes2.dex classes.");
        while (m.find()) {
            p(m.group(), m.group(1), m.group(2), m.start(), m.end(1));
        }
        p("ab".matches("a|ab"), "ab".matches("a"), "a1b22".replaceAll("(\\d+)", "<$1>"),
                "a.a".replaceFirst(Pattern.quote("."), "\\$"));
    }

    static void showBigIntegers() {
        BigInteger n = new BigInteger(1, new byte[] {-1, 0, 3, 9, 9, 9, 9, 9, 9}),
                   minus = new BigInteger(new byte[] {-128});
        p(n, n.bitLength(), n.toByteArray(), n.longValue(), minus.bitLength(), minus.toByteArray(),
                BigInteger.valueOf(7).modPow(BigInteger.valueOf(65537), n).toString(16));
        p(minus.mod(BigInteger.TEN), minus.remainder(BigInteger.TEN), minus.shiftRight(9), n.compareTo(minus),
                n.equals(new BigInteger(n.toString(16), 16)));
    }
}
