package java.io;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import patchproof.builtin.Host;

/**
 * The model's own stream format, for objects that are written and read on the same device. A class
 * that customises its serial form is a lack, and so is a stream in Java's format.
 */
final class SerialForm {
    static final int MAGIC = 0xaced7070;
    static final int NULL = 0, SEEN = 1, TEXT = 2, CLASS = 3, ENUM = 4, ARRAY = 5, COLLECTION = 6, MAP = 7, FIELDS = 8,
                     BITS = 9;
    private static final List<String> HOOKS =
            Arrays.asList("writeObject", "readObject", "writeReplace", "readResolve", "writeExternal");

    private SerialForm() {}

    /** Makes an instance with the constructor of its first superclass that is not Serializable. */
    static native Object allocate(Class<?> type);
    /** The bits of a box. */
    static native long bits(Object box);
    static native Object box(Class<?> type, long bits);

    static int kindOf(Object value) {
        Class<?> type = value.getClass();
        if (value instanceof String || value instanceof Class) {
            return value instanceof String ? TEXT : CLASS;
        }
        if (value instanceof Enum || type.isArray()) {
            return type.isArray() ? ARRAY : ENUM;
        }
        if (value instanceof Throwable || value instanceof StackTraceElement || value instanceof File
                || !isBoot(type)) {
            return FIELDS;
        }
        if (type.getName().startsWith("java.lang.")
                && (value instanceof Number || value instanceof Boolean || value instanceof Character)) {
            return BITS;
        }
        if (value instanceof HashMap) {
            return MAP;
        }
        if (value instanceof ArrayList || value instanceof LinkedList || value instanceof HashSet) {
            return COLLECTION;
        }
        throw lacks(type);
    }

    static List<Field> fields(Class<?> type) {
        List<Field> all = new ArrayList<>();
        for (Class<?> c = type; Serializable.class.isAssignableFrom(c); c = c.getSuperclass()) {
            if (isBoot(c) && !Throwable.class.isAssignableFrom(c) && c != type) {
                throw lacks(type);
            }
            for (Method method : isBoot(c) ? new Method[0] : c.getDeclaredMethods()) {
                if (HOOKS.contains(method.getName())) {
                    throw lacks(type);
                }
            }
            for (Field field : c.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) != 0) {
                    continue;
                }
                field.setAccessible(true);
                all.add(field);
            }
        }
        return all;
    }

    static boolean isBoot(Class<?> type) { return type.getClassLoader() == Object.class.getClassLoader(); }

    static Error lacks(Class<?> type) { return Host.lacks("the serial form of " + type.getName()); }
}
