package java.io;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** See SerialForm. */
public class ObjectOutputStream extends DataOutputStream {
    private final Map<Object, Integer> seen = new IdentityHashMap<>();

    public ObjectOutputStream(OutputStream out) throws IOException {
        super(out);
        writeInt(SerialForm.MAGIC);
    }

    public final void writeObject(Object value) throws IOException {
        if (value == null || seen.containsKey(value)) {
            write(value == null ? SerialForm.NULL : SerialForm.SEEN);
            writeInt(value == null ? 0 : seen.get(value));
            return;
        }
        if (!(value instanceof Serializable)) {
            throw new NotSerializableException(value.getClass().getName());
        }
        seen.put(value, seen.size());
        int kind = SerialForm.kindOf(value);
        write(kind);
        writeUTF((kind == SerialForm.CLASS        ? (Class<?>) value
                        : kind == SerialForm.ENUM ? ((Enum<?>) value).getDeclaringClass()
                                                  : value.getClass())
                         .getName());
        if (kind == SerialForm.FIELDS || kind == SerialForm.CLASS) {
            SerialVersion.write(this, kind == SerialForm.CLASS ? (Class<?>) value : value.getClass());
        }
        if (kind == SerialForm.BITS) {
            writeLong(SerialForm.bits(value));
        } else if (kind == SerialForm.TEXT || kind == SerialForm.ENUM) {
            String text = kind == SerialForm.TEXT ? (String) value : ((Enum<?>) value).name();
            writeInt(text.length());
            writeChars(text);
        } else if (kind != SerialForm.CLASS) {
            List<Object> parts = parts(kind, value);
            writeInt(parts.size());
            for (Object part : parts) {
                writeObject(part);
            }
        }
    }

    private static List<Object> parts(int kind, Object value) throws IOException {
        List<Object> parts = new ArrayList<>();
        if (kind == SerialForm.ARRAY) {
            for (int i = 0; i < Array.getLength(value); i++) {
                parts.add(Array.get(value, i));
            }
        } else if (kind == SerialForm.COLLECTION) {
            parts.addAll((Collection<?>) value);
        } else if (kind == SerialForm.MAP) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                Collections.addAll(parts, entry.getKey(), entry.getValue());
            }
        } else {
            if (value instanceof Throwable) {
                ((Throwable) value).setStackTrace(((Throwable) value).getStackTrace());
            }
            try {
                for (Field field : SerialForm.fields(value.getClass())) {
                    Collections.addAll(parts, field.toString(), field.get(value));
                }
            } catch (IllegalAccessException e) {
                throw new IOException(e);
            }
        }
        return parts;
    }
}
