package android.os;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import patchproof.guest.Fields;
import patchproof.guest.MarshalledValue;

/** Values by name. One that has passed through the system unmarshals all of them at its first use. */
public final class Bundle implements Parcelable {
    public static final Creator<Bundle> CREATOR = new Creator<Bundle>() {
        @Override
        public Bundle createFromParcel(Parcel source) {
            return source.readBundle();
        }

        @Override
        public Bundle[] newArray(int size) {
            return new Bundle[size];
        }
    };

    private final Map<String, Object> mMap = new HashMap<String, Object>();
    private ClassLoader mClassLoader;
    private boolean mParcelled;

    public Bundle() {}

    public Bundle(ClassLoader loader) {
        mClassLoader = loader;
    }

    public Bundle(Bundle other) {
        mMap.putAll(other.mMap);
        mClassLoader = other.mClassLoader;
        mParcelled = other.mParcelled;
    }

    /** Reads the rest of a message from the guest. */
    public Bundle(Fields fields) {
        fields.readValues(mMap);
        mParcelled = true;
    }

    Bundle(Parcel source, int size, ClassLoader loader) {
        for (int i = 0; i < size; i++) {
            mMap.put(source.readString(), new MarshalledValue(source.readString()));
        }
        mClassLoader = loader;
        mParcelled = true;
    }

    public void writeTo(List<Object> fields) {
        Fields.writeValues(mMap, fields);
    }

    @Override
    public void writeToParcel(Parcel destination, int flags) {
        destination.writeInt(mMap.size());
        for (Map.Entry<String, Object> entry : mMap.entrySet()) {
            destination.writeString(entry.getKey());
            destination.writeString(MarshalledValue.marshal(entry.getValue()).toString());
        }
    }

    @Override
    public int describeContents() {
        return 0;
    }

    public void setClassLoader(ClassLoader loader) {
        mClassLoader = loader;
    }

    public ClassLoader getClassLoader() {
        return mClassLoader;
    }

    private synchronized Map<String, Object> unparcel() {
        if (mParcelled) {
            for (Map.Entry<String, Object> entry : mMap.entrySet()) {
                if (entry.getValue() instanceof MarshalledValue) {
                    entry.setValue(((MarshalledValue) entry.getValue()).unmarshal(mClassLoader));
                }
            }
            mParcelled = false;
        }
        return mMap;
    }

    public Object get(String key) {
        return unparcel().get(key);
    }

    public boolean containsKey(String key) {
        return unparcel().containsKey(key);
    }

    public Set<String> keySet() {
        return unparcel().keySet();
    }

    public int size() {
        return unparcel().size();
    }

    public boolean isEmpty() {
        return unparcel().isEmpty();
    }

    public void remove(String key) {
        unparcel().remove(key);
    }

    public void putAll(Bundle other) {
        unparcel().putAll(other.unparcel());
    }

    public void putInt(String key, int value) {
        unparcel().put(key, value);
    }

    public int getInt(String key) {
        return getInt(key, 0);
    }

    public int getInt(String key, int fallback) {
        Object value = unparcel().get(key);
        return value instanceof Integer ? (Integer) value : fallback;
    }

    public void putLong(String key, long value) {
        unparcel().put(key, value);
    }

    public long getLong(String key) {
        return getLong(key, 0L);
    }

    public long getLong(String key, long fallback) {
        Object value = unparcel().get(key);
        return value instanceof Long ? (Long) value : fallback;
    }

    public void putFloat(String key, float value) {
        unparcel().put(key, value);
    }

    public float getFloat(String key) {
        return getFloat(key, 0f);
    }

    public float getFloat(String key, float fallback) {
        Object value = unparcel().get(key);
        return value instanceof Float ? (Float) value : fallback;
    }

    public void putBoolean(String key, boolean value) {
        unparcel().put(key, value);
    }

    public boolean getBoolean(String key) {
        return getBoolean(key, false);
    }

    public boolean getBoolean(String key, boolean fallback) {
        Object value = unparcel().get(key);
        return value instanceof Boolean ? (Boolean) value : fallback;
    }

    public void putSerializable(String key, Serializable value) {
        unparcel().put(key, value);
    }

    public Serializable getSerializable(String key) {
        Object value = get(key);
        return value instanceof Serializable ? (Serializable) value : null;
    }

    public void putParcelable(String key, Parcelable value) {
        unparcel().put(key, value);
    }

    @SuppressWarnings("unchecked")
    public <T extends Parcelable> T getParcelable(String key) {
        Object value = get(key);
        return value instanceof Parcelable ? (T) value : null;
    }

    public void putBundle(String key, Bundle value) {
        unparcel().put(key, value);
    }

    public Bundle getBundle(String key) {
        Object value = get(key);
        return value instanceof Bundle ? (Bundle) value : null;
    }

    public void putString(String key, String value) {
        unparcel().put(key, value);
    }

    public String getString(String key) {
        return getString(key, null);
    }

    public String getString(String key, String fallback) {
        Object value = unparcel().get(key);
        return value instanceof String ? (String) value : fallback;
    }

    public void putDouble(String key, double value) {
        unparcel().put(key, value);
    }

    public double getDouble(String key) {
        return getDouble(key, (double) 0);
    }

    public double getDouble(String key, double fallback) {
        Object value = get(key);
        return value instanceof Double ? (Double) value : fallback;
    }

    public void putShort(String key, short value) {
        unparcel().put(key, value);
    }

    public short getShort(String key) {
        return getShort(key, (short) 0);
    }

    public short getShort(String key, short fallback) {
        Object value = get(key);
        return value instanceof Short ? (Short) value : fallback;
    }

    public void putChar(String key, char value) {
        unparcel().put(key, value);
    }

    public char getChar(String key) {
        return getChar(key, (char) 0);
    }

    public char getChar(String key, char fallback) {
        Object value = get(key);
        return value instanceof Character ? (Character) value : fallback;
    }

    public void putStringArray(String key, String[] value) {
        unparcel().put(key, value);
    }

    public String[] getStringArray(String key) {
        Object value = get(key);
        return value instanceof String[] ? (String[]) value : null;
    }

    public void putIntArray(String key, int[] value) {
        unparcel().put(key, value);
    }

    public int[] getIntArray(String key) {
        Object value = get(key);
        return value instanceof int[] ? (int[]) value : null;
    }

    public void putLongArray(String key, long[] value) {
        unparcel().put(key, value);
    }

    public long[] getLongArray(String key) {
        Object value = get(key);
        return value instanceof long[] ? (long[]) value : null;
    }

    public void putByteArray(String key, byte[] value) {
        unparcel().put(key, value);
    }

    public byte[] getByteArray(String key) {
        Object value = get(key);
        return value instanceof byte[] ? (byte[]) value : null;
    }

    public void putBooleanArray(String key, boolean[] value) {
        unparcel().put(key, value);
    }

    public boolean[] getBooleanArray(String key) {
        Object value = get(key);
        return value instanceof boolean[] ? (boolean[]) value : null;
    }

    public void putCharSequence(String key, CharSequence value) {
        unparcel().put(key, value);
    }

    public CharSequence getCharSequence(String key) {
        Object value = get(key);
        return value instanceof CharSequence ? (CharSequence) value : null;
    }

    public void putStringArrayList(String key, ArrayList<String> value) {
        unparcel().put(key, value);
    }

    @SuppressWarnings("unchecked")
    public ArrayList<String> getStringArrayList(String key) {
        Object value = get(key);
        return value instanceof ArrayList ? (ArrayList<String>) value : null;
    }

    public void putIntegerArrayList(String key, ArrayList<Integer> value) {
        unparcel().put(key, value);
    }

    @SuppressWarnings("unchecked")
    public ArrayList<Integer> getIntegerArrayList(String key) {
        Object value = get(key);
        return value instanceof ArrayList ? (ArrayList<Integer>) value : null;
    }

    public void clear() {
        unparcel().clear();
    }
}
