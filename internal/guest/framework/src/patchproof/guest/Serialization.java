package patchproof.guest;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;

/** Java serialization for Parcel. */
public final class Serialization {
    private Serialization() {}

    public static byte[] writeObject(Serializable value) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            ObjectOutputStream out = new ObjectOutputStream(bytes);
            out.writeObject(value);
            out.close();
            return bytes.toByteArray();
        } catch (IOException e) {
            throw new RuntimeException("Parcelable encountered IOException writing serializable object", e);
        }
    }

    /** If loader is null, classes come from the loader of the nearest caller that is not a boot class. */
    public static Serializable readObject(byte[] bytes, final ClassLoader loader) {
        try {
            return (Serializable) new ObjectInputStream(new ByteArrayInputStream(bytes)) {
                @Override
                protected Class<?> resolveClass(ObjectStreamClass type) throws IOException, ClassNotFoundException {
                    return loader == null ? super.resolveClass(type) : Class.forName(type.getName(), false, loader);
                }
            }.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new RuntimeException("Parcelable encountered an exception reading a Serializable object", e);
        }
    }
}
