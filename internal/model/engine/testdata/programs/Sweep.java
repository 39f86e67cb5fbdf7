import java.io.*;
import java.lang.reflect.*;
import java.nio.ByteBuffer;
import java.util.*;

/**
 * Sweep LIST CALLS FIRST calls each method of the file LIST CALLS times with Samples, the first method from call
 * FIRST on. A line of LIST has a class, a method and its parameter types. The output has one line for each call.
 */
public class Sweep {
    /** The output of a call that needs ICU data or a native library that a system tree lacks. */
    private static final String UNAVAILABLE = "unavailable";
    private static final Class<?>[] PRIMITIVES = {int.class, long.class, char.class, byte.class, short.class,
        boolean.class, float.class, double.class};

    private static Class<?> findType(String name) throws ClassNotFoundException {
        return name.length() == 1 ? PRIMITIVES["IJCBSZFD".indexOf(name)] : Class.forName(name);
    }

    /** Formats value without what is arbitrary or private: identity hash codes, and the names of internal classes. */
    private static String describe(Object value) throws IOException {
        if (value == null || value instanceof String || value instanceof Collection || value instanceof Map) {
            boolean hasDefaultText = value instanceof Collection && !value.toString().startsWith("[");
            return hasDefaultText ? describe(((Collection<?>) value).iterator()) : String.valueOf(value);
        }
        List<String> parts = new ArrayList<>();
        if (value instanceof Iterator) {
            for (Iterator<?> iterator = (Iterator<?>) value; iterator.hasNext();) {
                parts.add(describe(iterator.next()));
            }
        } else if (value instanceof Enumeration) {
            return Collections.list((Enumeration<?>) value).toString();
        } else if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                parts.add(describe(Array.get(value, i)));
            }
        } else {
            return describeObject(value);
        }
        return parts.toString();
    }

    private static String describeObject(Object value) throws IOException {
        if (value instanceof Calendar) {
            return "time " + ((Calendar) value).getTimeInMillis();
        } else if (value instanceof TimeZone) {
            return ((TimeZone) value).getID();
        } else if (value instanceof Date) {
            return "time " + ((Date) value).getTime();
        } else if (value instanceof ByteBuffer) {
            ByteBuffer buffer = (ByteBuffer) value;
            return buffer.position() + ".." + buffer.limit() + describe(buffer.array());
        } else if (value instanceof ByteArrayOutputStream) {
            return describe(((ByteArrayOutputStream) value).toByteArray());
        } else if (value instanceof java.text.Format || value instanceof java.util.regex.Matcher
                || value instanceof java.nio.charset.Charset || value instanceof Comparator) {
            return "object";
        }
        String text = value.toString();
        return text != null && text.startsWith(value.getClass().getName() + "@") ? "object" : text;
    }

    /** Releases differ in which subclass of IndexOutOfBoundsException they throw. */
    private static String describeException(Throwable exception) {
        return "throws " + (exception instanceof IndexOutOfBoundsException ? IndexOutOfBoundsException.class
                : exception.getClass()).getSimpleName();
    }

    private static String call(Class<?> owner, Member member, Class<?>[] types, int seed) throws Exception {
        String ownerName = owner.getName().substring(owner.getName().lastIndexOf('.') + 1);
        Samples samples = new Samples(ownerName, member instanceof Method ? member.getName() : "", seed);
        boolean hasReceiver = member instanceof Method && !Modifier.isStatic(member.getModifiers());
        Object[] inputs = new Object[1 + types.length];
        inputs[0] = hasReceiver ? samples.create(owner) : null;
        for (int i = 0; i < types.length; i++) {
            inputs[1 + i] = samples.create(types[i]);
        }
        String before = describeInputs(inputs);
        Object[] arguments = Arrays.copyOfRange(inputs, 1, inputs.length);
        Object result;
        try {
            result = member instanceof Method ? ((Method) member).invoke(inputs[0], arguments)
                    : ((Constructor<?>) member).newInstance(arguments);
        } catch (InvocationTargetException e) {
            boolean isUnavailable = e.getCause() instanceof LinkageError
                    || e.getCause() instanceof MissingResourceException;
            return isUnavailable ? UNAVAILABLE : before + " " + describeException(e.getCause());
        }
        if (hasReceiver && member.getName().equals("hashCode") && result.equals(System.identityHashCode(inputs[0]))) {
            result = "identity";
        } else if (owner == Math.class && result instanceof Double && !((Double) result).isInfinite()) {
            result = (float) (double) (Double) result; // the last bit differs between devices too
        }
        String outcome = describe(result), after = describeInputs(inputs);
        return before + " returns " + outcome + (after.equals(before) ? "" : " leaves " + after);
    }

    private static String describeInputs(Object[] inputs) throws IOException {
        Object[] reusable = inputs.clone();
        for (int i = 0; i < inputs.length; i++) {
            reusable[i] = inputs[i] instanceof Enumeration ? "enumeration" : inputs[i];
        }
        return describe(reusable);
    }

    public static void main(String[] args) throws Exception {
        BufferedReader list = new BufferedReader(new FileReader(args[0]));
        int callCount = Integer.parseInt(args[1]), first = Integer.parseInt(args[2]);
        for (String line; (line = list.readLine()) != null; first = 0) {
            String[] words = line.split(" ");
            Class<?> owner = Class.forName(words[0]);
            Class<?>[] types = new Class<?>[words.length - 2];
            for (int i = 0; i < types.length; i++) {
                types[i] = findType(words[2 + i]);
            }
            Member member = words[1].equals("<init>") ? owner.getConstructor(types) : owner.getMethod(words[1], types);
            ((AccessibleObject) member).setAccessible(true);
            for (int i = first; i < callCount; i++) {
                String text;
                try {
                    text = call(owner, member, types, words[1].hashCode() + 7919 * i + types.length);
                } catch (LinkageError | MissingResourceException e) {
                    text = UNAVAILABLE;
                } catch (Exception e) { // from a sample, or from formatting a lazy result
                    text = "then " + describeException(e);
                }
                System.out.println(text.replace("\n", "\\n").replace("\r", "\\r"));
            }
        }
        System.out.flush();
        Runtime.getRuntime().halt(0);
    }
}
