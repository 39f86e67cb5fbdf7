package java.io;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Detects a changed serialVersionUID. For a class that declares none, the stream contains the inputs of the default
 * one (Java Object Serialization Specification, 4.6) in place of their hash.
 */
final class SerialVersion {
    private static final String DECLARED = "serialVersionUID ";
    private static final int CLASS_MODIFIERS = Modifier.PUBLIC | Modifier.FINAL | Modifier.INTERFACE | Modifier.ABSTRACT;
    private static final int FIELD_MODIFIERS = 0xdf, METHOD_MODIFIERS = 0xd3f;

    private SerialVersion() {}

    private static native boolean hasStaticInitializer(Class<?> type);

    static void write(DataOutputStream out, Class<?> type) throws IOException {
        List<Class<?>> classes = listVersionedClasses(type);
        out.writeUTF(classes.toString());
        for (Class<?> c : classes) {
            byte[] version = describeVersion(c).getBytes("UTF-8");
            out.writeInt(version.length);
            out.write(version);
            out.writeUTF(describeInitializers(c));
        }
    }

    /** Reads the output of write, and throws if a device would reject it for type. */
    static void check(DataInputStream in, Class<?> type) throws IOException {
        List<Class<?>> classes = listVersionedClasses(type);
        if (!in.readUTF().equals(classes.toString())) {
            throw SerialForm.lacks(type);
        }
        for (Class<?> c : classes) {
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            String stored = new String(bytes, "UTF-8"), actual = describeVersion(c), storedInitializers = in.readUTF();
            // A declared value may equal the default one.
            if (stored.startsWith(DECLARED) != actual.startsWith(DECLARED)) {
                throw SerialForm.lacks(c);
            }
            if (!stored.equals(actual)) {
                throw new InvalidClassException(c.getName(), "local class incompatible: its serialVersionUID differs");
            }
            // Whether an inherited static initializer counts depends on the API level and the target SDK.
            if (!actual.startsWith(DECLARED) && !storedInitializers.equals(describeInitializers(c))) {
                throw SerialForm.lacks(c);
            }
        }
    }

    /** Returns type and its superclasses, as far as they are the app's and have a serialVersionUID that can change. */
    private static List<Class<?>> listVersionedClasses(Class<?> type) {
        List<Class<?>> classes = new ArrayList<>();
        if (type.isArray() || Enum.class.isAssignableFrom(type)) {
            return classes;
        }
        for (Class<?> c = type; c != null && Serializable.class.isAssignableFrom(c) && !SerialForm.isBoot(c);
                c = c.getSuperclass()) {
            classes.add(c);
        }
        return classes;
    }

    private static String describeInitializers(Class<?> type) {
        StringBuilder flags = new StringBuilder();
        for (Class<?> c = type; c != null; c = c.getSuperclass()) {
            flags.append(hasStaticInitializer(c) ? 'y' : 'n');
        }
        return flags.toString();
    }

    private static String describeVersion(Class<?> type) throws IOException {
        List<String> inputs = new ArrayList<>();
        for (Field field : type.getDeclaredFields()) {
            int modifiers = field.getModifiers();
            if (field.getName().equals("serialVersionUID") && Modifier.isStatic(modifiers)) {
                return DECLARED + readDeclaredVersion(field);
            }
            if (!Modifier.isPrivate(modifiers) || (modifiers & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                inputs.add((modifiers & FIELD_MODIFIERS) + " " + field.getType() + " " + field.getName());
            }
        }
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            addMethod(inputs, constructor.getModifiers(), "<init>", constructor.getParameterTypes());
        }
        for (Method method : type.getDeclaredMethods()) {
            addMethod(inputs, method.getModifiers(), method.getReturnType() + " " + method.getName(),
                    method.getParameterTypes());
        }
        for (Class<?> implemented : type.getInterfaces()) {
            inputs.add(implemented.toString());
        }
        Collections.sort(inputs);
        return (type.getModifiers() & CLASS_MODIFIERS) + " " + inputs;
    }

    private static long readDeclaredVersion(Field field) throws IOException {
        // Dalvik's library and OpenJDK's treat any other declaration differently.
        if (field.getType() != long.class || !Modifier.isFinal(field.getModifiers())) {
            throw SerialForm.lacks(field.getDeclaringClass());
        }
        field.setAccessible(true);
        try {
            return field.getLong(null);
        } catch (IllegalAccessException e) {
            throw new IOException(e);
        }
    }

    private static void addMethod(List<String> inputs, int modifiers, String name, Class<?>[] parameters) {
        if (!Modifier.isPrivate(modifiers)) {
            inputs.add((modifiers & METHOD_MODIFIERS) + " " + name + Arrays.toString(parameters));
        }
    }
}
