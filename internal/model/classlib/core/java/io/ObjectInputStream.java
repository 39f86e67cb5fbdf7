package java.io;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import patchproof.builtin.Host;

/** See SerialForm. */
@SuppressWarnings({"unchecked", "rawtypes"})
public class ObjectInputStream extends DataInputStream {
    private final List<Object> seen = new ArrayList<>();

    public ObjectInputStream(InputStream in) throws IOException {
        super(in);
        if (readInt() != SerialForm.MAGIC) {
            throw Host.lacks("Java's serialization format");
        }
    }

    /** The loader of the nearest caller that is not a boot class. */
    private static native ClassLoader callersLoader();

    public final Object readObject() throws IOException, ClassNotFoundException {
        int kind = readUnsignedByte();
        if (kind == SerialForm.NULL || kind == SerialForm.SEEN) {
            int index = readInt();
            return kind == SerialForm.NULL ? null : seen.get(index);
        }
        // A subclass of the app may override other hooks, which are not called. The framework's overrides only this.
        if (getClass().getClassLoader() != ObjectInputStream.class.getClassLoader()) {
            throw Host.lacks("java.io.ObjectInputStream.resolveClass");
        }
        Class type = resolveClass(new ObjectStreamClass(readUTF()));
        if (kind == SerialForm.FIELDS || kind == SerialForm.CLASS) {
            SerialVersion.check(this, type);
        }
        switch (kind) {
            case SerialForm.CLASS: return keep(type);
            case SerialForm.BITS: return keep(SerialForm.box(type, readLong()));
            case SerialForm.TEXT: return keep(readText());
            case SerialForm.ENUM: return keep(Enum.valueOf(type, readText()));
            default: try { return readParts(kind, type, readInt());
                } catch (InstantiationException | IllegalAccessException e) {
                    throw new IOException(e);
                }
        }
    }

    protected Class<?> resolveClass(ObjectStreamClass type) throws IOException, ClassNotFoundException {
        return Class.forName(type.getName(), false, callersLoader());
    }

    private Object keep(Object value) {
        seen.add(value);
        return value;
    }

    private String readText() throws IOException {
        char[] chars = new char[readInt()];
        for (int i = 0; i < chars.length; i++) {
            chars[i] = readChar();
        }
        return new String(chars);
    }

    private Object readParts(int kind, Class<?> type, int count)
            throws IOException, ClassNotFoundException, InstantiationException, IllegalAccessException {
        if (kind == SerialForm.ARRAY) {
            Object array = keep(Array.newInstance(type.getComponentType(), count));
            for (int i = 0; i < count; i++) {
                Array.set(array, i, readObject());
            }
            return array;
        }
        if (kind == SerialForm.FIELDS) {
            List<Field> fields = SerialForm.fields(type);
            Object object = keep(SerialForm.allocate(type));
            // The evolution of a class whose serialVersionUID is unchanged is not modeled.
            if (count != 2 * fields.size()) {
                throw SerialForm.lacks(type);
            }
            for (Field field : fields) {
                if (!field.toString().equals(readObject())) {
                    throw SerialForm.lacks(type);
                }
                field.set(object, readObject());
            }
            return object;
        }
        Object container = keep(type.newInstance());
        for (int i = 0; i < count; i += kind == SerialForm.MAP ? 2 : 1) {
            if (kind == SerialForm.MAP) {
                ((Map) container).put(readObject(), readObject());
            } else {
                ((Collection) container).add(readObject());
            }
        }
        return container;
    }
}
