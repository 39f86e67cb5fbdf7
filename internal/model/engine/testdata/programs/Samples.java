import java.io.*;
import java.lang.reflect.Array;
import java.math.*;
import java.nio.*;
import java.nio.charset.Charset;
import java.text.*;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.regex.*;
import org.json.*;

/** Creates the receivers and arguments of Sweep. The same sequence of calls gives equal values on every VM. */
@SuppressWarnings({"unchecked", "rawtypes"})
class Samples {
    private static final long[] INDEXES = {0, 1, 2, 3, 0, 1, 2, 5, 10, 16, -1};
    private static final long[] NUMBERS = {0, 1, -1, 2, 7, 16, 36, 97, -128, 255, 1000003, Integer.MAX_VALUE,
        Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final long[] TIMES = {0, 86400000L, 951782400123L, 1706745599999L, 1483228800000L, -1234567890L};
    private static final double[] REALS = {0, -0.0, 1, 0.5, -2.5, 2.345, 1234567.891, 1e-4, 1e21, Double.NaN, 1 / 0.0};
    private static final int[] SIZES = {0, 1, 2, 4, 4, 7, 13, 27};
    private static final Object[] ELEMENTS = {"k0", "k1", "k2", "k3", "k11", "k6", "absent", "a", null, 7};
    private static final String[] TEXTS = {"", "a", "abc", "a,b,,c,", " Ab c ", "b", ",", "abcabc", "\u00e9\ud83d\ude00"};
    private static final String[] NUMERALS = {"0", "12", "-7", "+5", "1.50", "0x1F", "1e3", "010", "", " 1", "x",
        "2147483648", "-0.0001", "true"};
    private static final String[] JSON = {"{}", "[]", "{\"a\":1,\"b\":[true,null,2.5],\"c\":{\"d\":\"\\u00e9/\\n\"}}",
        "[1,\"2\",3.5e1,\"true\",{},[],null,9007199254740993]", "{b:'x';a=>0x1F /* c */}", "[,010,,]", "{\"a\"}", "[1",
        "a", "b", "c", "a", "b", "c"};
    private static final String[] URIS = {"shop://x/y?id=5&id=a+b%21&flag", "https://u@h.example:80/a%20b//c/?q=#f",
        "mailto:a@b", "/p/q", "file:///d/f.txt", "", "id", "flag", "a b/\u00e9", "x%41+"};
    private static final String[] DATE_TEXTS = {"yyyy-MM-dd", "yyyyMMddHHmmss", "HH:mm:ss.SSS", "yy/M/d h a Z",
        "EEE, d MMM yyyy 'at' H", "EEEE MMMM D", "2024-02-30", "20010203040506", "23:59:01.250", "never"};
    private static final String[] DECIMAL_PATTERNS = {"0.00", "#,##0.0#", "#.##", "#", "000", "$#,###.00 each"};
    private static final String[] EXPRESSIONS = {"a", "(a)(b)?", ",", "\\s*", "[a-c]+$", "b*", "(", "^|c", "$1\\$"};
    private static final String[] FORMATS = {"%s %s", "%5s|%-5s|", "%2$s %1$S", "%d", "%05d %x", "%.2f", "%,d%%", "%b%n"};
    private static final String[] ZONES = {"UTC", "GMT", "GMT+8", "GMT-03:30"};

    private final String owner, method;
    private int seed;

    /** owner and method name the method under test, and select the kind of text and number. */
    Samples(String owner, String method, int seed) {
        this.owner = owner;
        this.method = method;
        this.seed = seed;
    }

    private int nextIndex(int count) {
        seed = seed * 1103515245 + 12345;
        return (seed >>> 12) % count;
    }

    private <T> T pick(T[] values) { return values[nextIndex(values.length)]; }

    private long pick(long[] values) { return values[nextIndex(values.length)]; }

    private boolean isNumberClass() {
        return Arrays.asList("Integer", "Long", "Short", "Byte", "Double", "Float", "Boolean", "Math", "TimeUnit")
                .contains(owner);
    }

    private String pickText() {
        if (owner.startsWith("JSON")) {
            return pick(JSON);
        } else if (owner.startsWith("Uri") || owner.startsWith("URL")) {
            return owner.startsWith("URL") && nextIndex(2) == 0 ? "UTF-8" : pick(URIS);
        } else if (owner.equals("Pattern") || owner.equals("Matcher")) {
            return pick(nextIndex(2) == 0 ? EXPRESSIONS : TEXTS);
        }
        return pick(method.equals("format") ? FORMATS : owner.endsWith("DateFormat") ? DATE_TEXTS
                : owner.equals("DecimalFormat") ? DECIMAL_PATTERNS : owner.equals("TimeZone") ? ZONES
                : isNumberClass() || owner.startsWith("Big") ? NUMERALS : TEXTS);
    }

    private Object createPrimitive(Class<?> type) {
        boolean isTime = owner.endsWith("Calendar") || owner.equals("Date");
        long number = pick(isNumberClass() ? NUMBERS : type == long.class && isTime ? TIMES : INDEXES);
        if (type == int.class) {
            return (int) (owner.equals("Character") && nextIndex(3) > 0 ? pickChar() : number);
        } else if (type == double.class || type == float.class) {
            double real = REALS[nextIndex(REALS.length)];
            return type == float.class ? (Object) (float) real : (Object) real;
        }
        return type == long.class ? (Object) number : type == char.class ? (Object) pickChar()
                : type == byte.class ? (Object) (byte) number : type == short.class ? (Object) (short) number
                : (Object) (number % 2 == 0);
    }

    private char pickChar() { return "aZb7 ,\n\u00e9\u00a0\u4e2d".charAt(nextIndex(10)); }

    Object create(Class<?> type) throws Exception {
        if (type.isPrimitive()) {
            return createPrimitive(type);
        } else if (type == String.class || type == CharSequence.class) {
            return pickText();
        } else if (type == Object.class) {
            return method.equals("format") ? create(nextIndex(2) == 0 ? int.class : double.class) : pick(ELEMENTS);
        } else if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), SIZES[nextIndex(7)]);
            for (int i = 0; i < Array.getLength(array); i++) {
                Array.set(array, i, create(type.getComponentType()));
            }
            return array;
        } else if (type.isEnum() || type == Enum.class) {
            return pick(type == Enum.class ? TimeUnit.values() : type.getEnumConstants());
        } else if (Map.class.isAssignableFrom(type) || Collection.class.isAssignableFrom(type)) {
            return createContainer(type);
        }
        return createValue(type, type.getSimpleName());
    }

    private Object createContainer(Class<?> type) throws Exception {
        boolean hasEnumKeys = owner.startsWith("Enum");
        Object container = type == EnumSet.class ? EnumSet.noneOf(TimeUnit.class)
                : type == EnumMap.class ? new EnumMap(TimeUnit.class)
                : type == SortedMap.class ? new TreeMap() : type == SortedSet.class ? new TreeSet()
                : type == Map.class ? new LinkedHashMap() : type == Set.class ? new LinkedHashSet()
                : type.isInterface() ? new ArrayList()
                : type.getSimpleName().equals("ArrayBlockingQueue") ? type.getConstructor(int.class).newInstance(27)
                : type.newInstance();
        for (int count = SIZES[nextIndex(SIZES.length)], i = 0; i < count; i++) {
            Object key = hasEnumKeys ? create(Enum.class) : "k" + i * 5 % (count + 2);
            if (container instanceof Map) {
                ((Map) container).put(key, ELEMENTS[i % 4]);
            } else {
                ((Collection) container).add(key);
            }
        }
        return container;
    }

    private Object createValue(Class<?> type, String name) throws Exception {
        switch (name) {
            case "Class": return TimeUnit.class;
            case "Comparator": return nextIndex(2) == 0 ? null : Collections.reverseOrder();
            case "Iterable": return create(List.class);
            case "Enumeration": return Collections.enumeration((List) create(List.class));
            case "Entry": return new AbstractMap.SimpleEntry(pick(ELEMENTS), pick(ELEMENTS));
            case "ByteOrder": return nextIndex(2) == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
            case "Locale": return Locale.US;
            case "Charset": return Charset.forName(pick(new String[] {"UTF-8", "ISO-8859-1", "UTF-16BE"}));
            case "Number": case "Double": return create(double.class);
            case "Integer": return create(int.class);
            case "Long": return create(long.class);
            case "Short": return create(short.class);
            case "Byte": return create(byte.class);
            case "Float": return create(float.class);
            case "Boolean": return create(boolean.class);
            case "Character": return create(char.class);
            case "BigInteger": return BigInteger.valueOf(pick(NUMBERS) % 100000);
            case "BigDecimal": return BigDecimal.valueOf(pick(NUMBERS) % 1000 * 25, nextIndex(5) - 1);
            case "Random": return new Random(pick(NUMBERS));
            case "UUID": return new UUID(pick(NUMBERS), pick(NUMBERS));
            case "Date": return new Date(pick(TIMES));
            case "TimeZone": return TimeZone.getTimeZone(pick(ZONES));
            case "Calendar": case "GregorianCalendar": return createCalendar();
            case "SimpleDateFormat": return new SimpleDateFormat(DATE_TEXTS[nextIndex(6)], Locale.US);
            case "DecimalFormat": return new DecimalFormat(pick(DECIMAL_PATTERNS));
            case "Pattern": return Pattern.compile(EXPRESSIONS[nextIndex(6)]);
            case "Matcher": return createMatcher();
            case "StringTokenizer": return new StringTokenizer(pick(TEXTS), ", ");
            case "StringBuilder": case "StringBuffer": case "StringReader": case "File":
                return type.getConstructor(String.class).newInstance(name.equals("File") ? pick(URIS) : pick(TEXTS));
            case "Reader": return create(StringReader.class);
            case "BufferedReader": return new BufferedReader(new StringReader("a\r\nbc\n\nd".substring(nextIndex(8))));
            case "InputStream": case "ByteArrayInputStream": return new ByteArrayInputStream((byte[]) create(byte[].class));
            case "DataInputStream": case "BufferedInputStream":
                return type.getConstructor(InputStream.class).newInstance(create(InputStream.class));
            case "Writer": return new StringWriter();
            case "OutputStream": return new ByteArrayOutputStream();
            case "ByteBuffer": return createBuffer();
            case "BitSet": return createBitSet();
            case "JSONObject": return new JSONObject(JSON[2 * nextIndex(3)]);
            case "JSONArray": return new JSONArray(JSON[1 + 2 * nextIndex(3)]);
            case "JSONTokener": return new JSONTokener(pick(JSON));
            case "Uri": return type.getMethod("parse", String.class).invoke(null, URIS[nextIndex(6)]);
            case "Pair": return type.getConstructors()[0].newInstance(pick(ELEMENTS), pick(ELEMENTS));
            default: return fillByPut(type, name);
        }
    }

    private Calendar createCalendar() {
        Calendar calendar = Calendar.getInstance(TimeZone.getTimeZone(pick(ZONES)));
        calendar.setTimeInMillis(pick(TIMES));
        return calendar;
    }

    private Matcher createMatcher() throws Exception {
        Matcher matcher = ((Pattern) create(Pattern.class)).matcher(pick(TEXTS));
        for (int i = nextIndex(3); i > 0 && matcher.find(); i--) {
            continue;
        }
        return matcher;
    }

    private ByteBuffer createBuffer() throws Exception {
        ByteBuffer buffer = ByteBuffer.wrap((byte[]) create(byte[].class));
        buffer.position(nextIndex(buffer.limit() / 2 + 1));
        return buffer;
    }

    private BitSet createBitSet() {
        BitSet bits = new BitSet();
        for (int i = nextIndex(6); i > 0; i--) {
            bits.set(nextIndex(i * 20));
        }
        return bits;
    }

    /** Creates a sparse array or a cache with some entries, or any other class in its initial state. */
    private Object fillByPut(Class<?> type, String name) throws Exception {
        Object target = name.equals("LruCache") ? type.getConstructor(int.class).newInstance(3) : type.newInstance();
        if (name.contains("Sparse") || name.equals("LruCache")) {
            Class<?> key = name.startsWith("Long") ? long.class : name.startsWith("Sparse") ? int.class : Object.class;
            Class<?> value = name.contains("Int") ? int.class : name.contains("Boolean") ? boolean.class
                    : name.contains("eLong") ? long.class : Object.class;
            for (int i = nextIndex(6); i > 0; i--) {
                type.getMethod("put", key, value).invoke(target, key == Object.class ? ELEMENTS[nextIndex(6)] : create(key),
                        value == Object.class ? ELEMENTS[i] : create(value));
            }
        }
        return target;
    }
}
