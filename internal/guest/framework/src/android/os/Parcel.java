package android.os;

import java.io.Serializable;
import java.util.Arrays;
import patchproof.guest.Channel;
import patchproof.guest.Serialization;

/** A sequence of 32-bit words. Like Android's, it records no types, and returns 0 for a read past its end. */
public final class Parcel {
    private static final int NULL = -1, STRING = 0, INTEGER = 1, BUNDLE = 3, PARCELABLE = 4, LONG = 6, FLOAT = 7,
            BOOLEAN = 9, BINDER = 15, SERIALIZABLE = 21;
    private static final int WORD_SIZE = 4;

    private byte[] mData = new byte[0];
    private int mSize;
    private int mPosition;

    private Parcel() {}

    public static Parcel obtain() {
        return new Parcel();
    }

    /** Decodes the result of encodeField. */
    public static Parcel decodeField(String field) {
        Parcel parcel = new Parcel();
        parcel.loadField(field);
        return parcel;
    }

    void loadField(String field) {
        mSize = field.length();
        mData = new byte[mSize];
        mPosition = 0;
        for (int i = 0; i < mSize; i++) {
            mData[i] = (byte) field.charAt(i);
        }
    }

    /** Returns the content as a field of a message to the guest, one char to a byte. */
    public String encodeField() {
        char[] chars = new char[mSize];
        for (int i = 0; i < mSize; i++) {
            chars[i] = (char) (mData[i] & 0xff);
        }
        return new String(chars);
    }

    /** There is no pool to return it to. */
    public void recycle() {}

    public byte[] marshall() {
        return Arrays.copyOf(mData, mSize);
    }

    public void unmarshall(byte[] data, int offset, int length) {
        mData = new byte[length];
        System.arraycopy(data, offset, mData, 0, length);
        mSize = mPosition = length;
    }

    public int dataSize() {
        return mSize;
    }

    public int dataPosition() {
        return mPosition;
    }

    public void setDataPosition(int position) {
        mPosition = position;
    }

    /** Advances the position past byteCount bytes and their padding, and returns their offset. */
    private int reserveBytes(int byteCount) {
        int offset = mPosition;
        mPosition += padToWord(byteCount);
        if (mPosition > mData.length) {
            mData = Arrays.copyOf(mData, 2 * mPosition);
        }
        mSize = Math.max(mSize, mPosition);
        return offset;
    }

    private static int padToWord(int byteCount) {
        return (byteCount + WORD_SIZE - 1) & -WORD_SIZE;
    }

    public void writeInt(int value) {
        int offset = reserveBytes(WORD_SIZE);
        for (int i = 0; i < WORD_SIZE; i++) {
            mData[offset + i] = (byte) (value >> 8 * i);
        }
    }

    public int readInt() {
        if (mPosition + WORD_SIZE > mSize) {
            return 0;
        }
        int value = 0;
        for (int i = 0; i < WORD_SIZE; i++) {
            value |= (mData[mPosition++] & 0xff) << 8 * i;
        }
        return value;
    }

    public void writeByte(byte value) {
        writeInt(value);
    }

    public byte readByte() {
        return (byte) readInt();
    }

    public void writeLong(long value) {
        writeInt((int) value);
        writeInt((int) (value >> 32));
    }

    public long readLong() {
        return readInt() & 0xffffffffL | (long) readInt() << 32;
    }

    public void writeFloat(float value) {
        writeInt(Float.floatToIntBits(value));
    }

    public float readFloat() {
        return Float.intBitsToFloat(readInt());
    }

    public void writeDouble(double value) {
        writeLong(Double.doubleToLongBits(value));
    }

    public double readDouble() {
        return Double.longBitsToDouble(readLong());
    }

    public void writeByteArray(byte[] bytes) {
        writeInt(bytes == null ? NULL : bytes.length);
        if (bytes != null) {
            int offset = reserveBytes(bytes.length);
            System.arraycopy(bytes, 0, mData, offset, bytes.length);
        }
    }

    public byte[] createByteArray() {
        int length = readInt();
        if (length < 0 || length > mSize - mPosition) {
            return null;
        }
        byte[] bytes = new byte[length];
        System.arraycopy(mData, mPosition, bytes, 0, length);
        mPosition += padToWord(length);
        return bytes;
    }

    public void writeString(String text) {
        writeInt(text == null ? NULL : text.length());
        for (int i = 0; text != null && i < text.length(); i++) {
            writeInt(text.charAt(i));
        }
    }

    public String readString() {
        int length = readInt();
        if (length < 0 || length > (mSize - mPosition) / WORD_SIZE) {
            return null;
        }
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) {
            chars[i] = (char) readInt();
        }
        return new String(chars);
    }

    public void writeBundle(Bundle bundle) {
        if (bundle == null) {
            writeInt(NULL);
        } else {
            bundle.writeToParcel(this, 0);
        }
    }

    public Bundle readBundle() {
        return readBundle(null);
    }

    public Bundle readBundle(ClassLoader loader) {
        int size = readInt();
        return size == NULL ? null : new Bundle(this, size, loader);
    }

    public void writeParcelable(Parcelable value, int flags) {
        writeString(value == null ? null : value.getClass().getName());
        if (value != null) {
            value.writeToParcel(this, flags);
        }
    }

    /** If loader is null, only the framework's own classes are found. */
    @SuppressWarnings("unchecked")
    public <T extends Parcelable> T readParcelable(ClassLoader loader) {
        String className = readString();
        if (className == null) {
            return null;
        }
        Object creator;
        try {
            Class<?> type = Class.forName(className, true, loader != null ? loader : Parcel.class.getClassLoader());
            creator = type.getField("CREATOR").get(null);
        } catch (ReflectiveOperationException e) {
            throw new BadParcelableException(e.getClass().getSimpleName() + " when unmarshalling: " + className);
        }
        if (creator instanceof Parcelable.ClassLoaderCreator) {
            return ((Parcelable.ClassLoaderCreator<T>) creator).createFromParcel(this, loader);
        }
        return ((Parcelable.Creator<T>) creator).createFromParcel(this);
    }

    public void writeSerializable(Serializable value) {
        writeByteArray(value == null ? null : Serialization.writeObject(value));
    }

    public Serializable readSerializable() {
        return readSerializable(null);
    }

    private Serializable readSerializable(ClassLoader loader) {
        byte[] bytes = createByteArray();
        // Before Android 5, a Parcel ignores loader here.
        return bytes == null ? null : Serialization.readObject(bytes, Channel.api >= Channel.LOLLIPOP ? loader : null);
    }

    public void writeStrongBinder(IBinder binder) {
        BinderProxy.writeReference(binder, this);
    }

    public IBinder readStrongBinder() {
        return BinderProxy.readReference(this);
    }

    public void writeInterfaceToken(String descriptor) {
        writeString(descriptor);
    }

    public void enforceInterface(String descriptor) {
        if (!descriptor.equals(readString())) {
            throw new SecurityException("Binder invocation to an incorrect interface");
        }
    }

    public void writeNoException() {
        writeInt(0);
    }

    /** BinderProxy never writes an exception to a reply. */
    public void readException() {
        readInt();
    }

    public void writeValue(Object value) {
        if (value == null) {
            writeInt(NULL);
        } else if (value instanceof String) {
            writeInt(STRING);
            writeString((String) value);
        } else if (value instanceof Integer) {
            writeInt(INTEGER);
            writeInt((Integer) value);
        } else if (value instanceof Long) {
            writeInt(LONG);
            writeLong((Long) value);
        } else if (value instanceof Float) {
            writeInt(FLOAT);
            writeFloat((Float) value);
        } else if (value instanceof Boolean) {
            writeInt(BOOLEAN);
            writeInt((Boolean) value ? 1 : 0);
        } else if (value instanceof Bundle) {
            writeInt(BUNDLE);
            writeBundle((Bundle) value);
        } else if (value instanceof Parcelable) {
            writeInt(PARCELABLE);
            writeParcelable((Parcelable) value, 0);
        } else if (value instanceof IBinder) {
            writeInt(BINDER);
            writeStrongBinder((IBinder) value);
        } else if (value instanceof Serializable) {
            writeInt(SERIALIZABLE);
            writeSerializable((Serializable) value);
        } else {
            throw new RuntimeException("Parcel: unable to marshal value " + value);
        }
    }

    public Object readValue(ClassLoader loader) {
        int type = readInt();
        switch (type) {
            case NULL:
                return null;
            case STRING:
                return readString();
            case INTEGER:
                return Integer.valueOf(readInt());
            case LONG:
                return Long.valueOf(readLong());
            case FLOAT:
                return Float.valueOf(readFloat());
            case BOOLEAN:
                return Boolean.valueOf(readInt() == 1);
            case BUNDLE:
                return readBundle(loader);
            case PARCELABLE:
                return readParcelable(loader);
            case BINDER:
                return readStrongBinder();
            case SERIALIZABLE:
                return readSerializable(loader);
            default:
                throw new RuntimeException("Parcel: Unmarshalling unknown type code " + type);
        }
    }
}
