package patchproof.guest;

import android.os.Parcel;

/** A value of a Bundle that has passed through the system. It is unmarshalled once the class loader is known. */
public final class MarshalledValue {
    private final String field;

    public MarshalledValue(String field) {
        this.field = field;
    }

    /** Returns value itself if it is still marshalled. */
    public static MarshalledValue marshal(Object value) {
        if (value instanceof MarshalledValue) {
            return (MarshalledValue) value;
        }
        Parcel parcel = Parcel.obtain();
        parcel.writeValue(value);
        return new MarshalledValue(parcel.encodeField());
    }

    public Object unmarshal(ClassLoader loader) {
        return Parcel.decodeField(field).readValue(loader);
    }

    @Override
    public String toString() {
        return field;
    }
}
