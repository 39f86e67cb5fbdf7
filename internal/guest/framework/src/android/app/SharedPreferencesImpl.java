package android.app;

import android.content.Context;
import android.content.SharedPreferences;
import android.util.Log;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import patchproof.guest.Channel;
import patchproof.guest.Fields;
import patchproof.guest.LineReader;

/** Preferences in a file that has the real name, but holds one line of fields rather than XML. */
@SuppressWarnings("unchecked")
final class SharedPreferencesImpl implements SharedPreferences {
    private static Map<String, SharedPreferencesImpl> sOpen;

    private final File mFile;
    private final int mMode;
    private final Map<String, Object> mMap = new HashMap<String, Object>();

    private SharedPreferencesImpl(File file, int mode) {
        mFile = file;
        mMode = mode;
        load();
    }

    static synchronized SharedPreferences open(File file, int mode) {
        if (sOpen == null) {
            sOpen = new HashMap<String, SharedPreferencesImpl>();
        }
        SharedPreferencesImpl preferences = sOpen.get(file.getPath());
        if (preferences == null) {
            preferences = new SharedPreferencesImpl(file, mode);
            sOpen.put(file.getPath(), preferences);
        } else if ((mode & Context.MODE_MULTI_PROCESS) != 0) {
            preferences.load();
        }
        return preferences;
    }

    private synchronized void load() {
        mMap.clear();
        if (!mFile.exists()) {
            return;
        }
        try {
            InputStream in = new FileInputStream(mFile);
            Fields fields = new LineReader(in).readFields();
            in.close();
            if (fields != null && fields.next().equals("map")) {
                fields.readValues(mMap);
            }
        } catch (IOException e) {
            Log.w("SharedPreferencesImpl", "Cannot read " + mFile, e);
        }
    }

    private synchronized boolean store(boolean clear, Map<String, Object> changes) {
        if (clear) {
            mMap.clear();
        }
        for (Map.Entry<String, Object> change : changes.entrySet()) {
            if (change.getValue() == null) {
                mMap.remove(change.getKey());
            } else {
                mMap.put(change.getKey(), change.getValue());
            }
        }
        List<Object> fields = new ArrayList<Object>();
        fields.add("map");
        Fields.writeValues(mMap, fields);
        File next = new File(mFile.getPath() + "." + Channel.pid);
        try {
            OutputStream out = new FileOutputStream(next);
            out.write(Fields.line(fields.toArray()));
            out.close();
        } catch (IOException e) {
            Log.w("SharedPreferencesImpl", "Cannot write " + mFile, e);
            return false;
        }
        ContextImpl.setPermissionsFromMode(next, mMode);
        return next.renameTo(mFile);
    }

    private synchronized Object get(String key, Object fallback) {
        Object value = mMap.get(key);
        return value != null ? value : fallback;
    }

    @Override
    public int getInt(String key, int fallback) {
        return (Integer) get(key, fallback);
    }

    @Override
    public long getLong(String key, long fallback) {
        return (Long) get(key, fallback);
    }

    @Override
    public float getFloat(String key, float fallback) {
        return (Float) get(key, fallback);
    }

    @Override
    public boolean getBoolean(String key, boolean fallback) {
        return (Boolean) get(key, fallback);
    }

    @Override
    public String getString(String key, String fallback) {
        return (String) get(key, fallback);
    }

    @Override
    public Set<String> getStringSet(String key, Set<String> fallback) {
        return (Set<String>) get(key, fallback);
    }

    @Override
    public synchronized Map<String, ?> getAll() {
        return new HashMap<String, Object>(mMap);
    }

    @Override
    public boolean contains(String key) {
        return get(key, null) != null;
    }

    @Override
    public Editor edit() {
        return new EditorImpl();
    }

    private final class EditorImpl implements Editor {
        private final Map<String, Object> mModified = new HashMap<String, Object>();
        private boolean mClear;

        private synchronized Editor put(String key, Object value) {
            mModified.put(key, value);
            return this;
        }

        @Override
        public Editor putInt(String key, int value) {
            return put(key, value);
        }

        @Override
        public Editor putLong(String key, long value) {
            return put(key, value);
        }

        @Override
        public Editor putFloat(String key, float value) {
            return put(key, value);
        }

        @Override
        public Editor putBoolean(String key, boolean value) {
            return put(key, value);
        }

        @Override
        public Editor putString(String key, String value) {
            return put(key, value);
        }

        @Override
        public Editor putStringSet(String key, Set<String> value) {
            return put(key, value);
        }

        @Override
        public Editor remove(String key) {
            return put(key, null);
        }

        @Override
        public synchronized Editor clear() {
            mClear = true;
            return this;
        }

        @Override
        public synchronized boolean commit() {
            boolean stored = store(mClear, mModified);
            mClear = false;
            mModified.clear();
            return stored;
        }

        @Override
        public void apply() {
            commit();
        }
    }
}
