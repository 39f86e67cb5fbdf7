package android.content;

import android.os.Bundle;
import android.os.Parcel;
import android.os.Parcelable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import patchproof.guest.Fields;

/** A request to start a component. */
public class Intent implements Parcelable {
    public static final Creator<Intent> CREATOR = new Creator<Intent>() {
        @Override
        public Intent createFromParcel(Parcel source) {
            Intent intent = new Intent(source.readString()).setPackage(source.readString());
            String className = source.readString();
            if (className != null) {
                intent.setClassName(source.readString(), className);
            }
            intent.mFlags = source.readInt();
            intent.mExtras = source.readBundle();
            return intent;
        }

        @Override
        public Intent[] newArray(int size) {
            return new Intent[size];
        }
    };

    private String mAction;
    private String mPackage;
    private ComponentName mComponent;
    private int mFlags;
    private Bundle mExtras;

    public Intent() {}

    public Intent(String action) {
        mAction = action;
    }

    public Intent(Context context, Class<?> type) {
        setClass(context, type);
    }

    public Intent(Intent other) {
        mAction = other.mAction;
        mPackage = other.mPackage;
        mComponent = other.mComponent;
        mFlags = other.mFlags;
        mExtras = other.getExtras();
    }

    /** Reads the rest of a delivery from the guest. */
    public Intent(Fields fields) {
        mAction = fields.next();
        mComponent = new ComponentName(fields.next(), fields.next());
        mFlags = fields.nextInt();
        mExtras = fields.hasNext() ? new Bundle(fields) : null;
    }

    public void writeTo(List<Object> fields) {
        fields.add(mAction);
        fields.add(mComponent != null ? mComponent.getPackageName() : mPackage);
        fields.add(mComponent != null ? mComponent.getClassName() : null);
        fields.add(mFlags);
        if (mExtras != null) {
            mExtras.writeTo(fields);
        }
    }

    @Override
    public void writeToParcel(Parcel destination, int flags) {
        destination.writeString(mAction);
        destination.writeString(mPackage);
        destination.writeString(mComponent != null ? mComponent.getClassName() : null);
        if (mComponent != null) {
            destination.writeString(mComponent.getPackageName());
        }
        destination.writeInt(mFlags);
        destination.writeBundle(mExtras);
    }

    @Override
    public int describeContents() {
        return 0;
    }

    public String getAction() {
        return mAction;
    }

    public Intent setAction(String value) {
        mAction = value;
        return this;
    }

    public String getPackage() {
        return mPackage;
    }

    public Intent setPackage(String value) {
        mPackage = value;
        return this;
    }

    public ComponentName getComponent() {
        return mComponent;
    }

    public Intent setComponent(ComponentName value) {
        mComponent = value;
        return this;
    }

    public int getFlags() {
        return mFlags;
    }

    public Intent setFlags(int value) {
        mFlags = value;
        return this;
    }

    public Intent addFlags(int flags) {
        return setFlags(mFlags | flags);
    }

    public Intent setClass(Context context, Class<?> type) {
        return setComponent(new ComponentName(context, type));
    }

    public Intent setClassName(Context context, String name) {
        return setComponent(new ComponentName(context, name));
    }

    public Intent setClassName(String packageName, String name) {
        return setComponent(new ComponentName(packageName, name));
    }

    public Bundle getExtras() {
        return mExtras == null ? null : new Bundle(mExtras);
    }

    public void setExtrasClassLoader(ClassLoader loader) {
        if (mExtras != null) {
            mExtras.setClassLoader(loader);
        }
    }

    public boolean hasExtra(String name) {
        return mExtras != null && mExtras.containsKey(name);
    }

    public String getStringExtra(String name) {
        return mExtras == null ? null : mExtras.getString(name);
    }

    public Serializable getSerializableExtra(String name) {
        return mExtras == null ? null : mExtras.getSerializable(name);
    }

    public <T extends Parcelable> T getParcelableExtra(String name) {
        return mExtras == null ? null : mExtras.<T>getParcelable(name);
    }

    public Bundle getBundleExtra(String name) {
        return mExtras == null ? null : mExtras.getBundle(name);
    }

    public int getIntExtra(String name, int fallback) {
        return mExtras == null ? fallback : mExtras.getInt(name, fallback);
    }

    public long getLongExtra(String name, long fallback) {
        return mExtras == null ? fallback : mExtras.getLong(name, fallback);
    }

    public float getFloatExtra(String name, float fallback) {
        return mExtras == null ? fallback : mExtras.getFloat(name, fallback);
    }

    public boolean getBooleanExtra(String name, boolean fallback) {
        return mExtras == null ? fallback : mExtras.getBoolean(name, fallback);
    }

    public Intent putExtra(String name, int value) {
        extras().putInt(name, value);
        return this;
    }

    public Intent putExtra(String name, long value) {
        extras().putLong(name, value);
        return this;
    }

    public Intent putExtra(String name, float value) {
        extras().putFloat(name, value);
        return this;
    }

    public Intent putExtra(String name, boolean value) {
        extras().putBoolean(name, value);
        return this;
    }

    public Intent putExtra(String name, String value) {
        extras().putString(name, value);
        return this;
    }

    public Intent putExtra(String name, Serializable value) {
        extras().putSerializable(name, value);
        return this;
    }

    public Intent putExtra(String name, Parcelable value) {
        extras().putParcelable(name, value);
        return this;
    }

    public Intent putExtra(String name, Bundle value) {
        extras().putBundle(name, value);
        return this;
    }

    public Intent putExtras(Bundle extras) {
        extras().putAll(extras);
        return this;
    }

    public Intent putExtras(Intent other) {
        return other.mExtras == null ? this : putExtras(other.mExtras);
    }

    public void removeExtra(String name) {
        extras().remove(name);
    }

    private Bundle extras() {
        if (mExtras == null) {
            mExtras = new Bundle();
        }
        return mExtras;
    }

    @Override
    public String toString() {
        return "Intent {" + (mAction == null ? "" : " act=" + mAction)
                + (mFlags == 0 ? "" : " flg=0x" + Integer.toHexString(mFlags))
                + (mComponent == null ? "" : " cmp=" + mComponent.flattenToShortString())
                + (mExtras == null ? " }" : " (has extras) }");
    }

    public Intent putExtra(String name, double value) {
        return putExtra(name, (Serializable) Double.valueOf(value));
    }

    public double getDoubleExtra(String name, double fallback) {
        return mExtras == null ? fallback : mExtras.getDouble(name, fallback);
    }

    public Intent putExtra(String name, String[] value) {
        return putExtra(name, (Serializable) value);
    }

    public String[] getStringArrayExtra(String name) {
        return mExtras == null ? null : mExtras.getStringArray(name);
    }

    public Intent putExtra(String name, int[] value) {
        return putExtra(name, (Serializable) value);
    }

    public int[] getIntArrayExtra(String name) {
        return mExtras == null ? null : mExtras.getIntArray(name);
    }

    public Intent putExtra(String name, long[] value) {
        return putExtra(name, (Serializable) value);
    }

    public long[] getLongArrayExtra(String name) {
        return mExtras == null ? null : mExtras.getLongArray(name);
    }

    public Intent putExtra(String name, byte[] value) {
        return putExtra(name, (Serializable) value);
    }

    public byte[] getByteArrayExtra(String name) {
        return mExtras == null ? null : mExtras.getByteArray(name);
    }

    public Intent putStringArrayListExtra(String name, ArrayList<String> value) {
        return putExtra(name, (Serializable) value);
    }

    public ArrayList<String> getStringArrayListExtra(String name) {
        return mExtras == null ? null : mExtras.getStringArrayList(name);
    }
}
