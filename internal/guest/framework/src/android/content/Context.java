package android.content;

import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.res.AssetManager;
import android.content.res.Resources;
import android.os.Looper;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import patchproof.Api;

/** The part of an app's environment that the stand-in framework provides. */
public abstract class Context {
    public static final int MODE_PRIVATE = 0;
    public static final int MODE_WORLD_READABLE = 1;
    public static final int MODE_WORLD_WRITEABLE = 2;
    public static final int MODE_MULTI_PROCESS = 4;
    public static final int MODE_APPEND = 0x8000;
    public static final int BIND_AUTO_CREATE = 1;
    public static final String ACTIVITY_SERVICE = "activity";
    public static final String LAYOUT_INFLATER_SERVICE = "layout_inflater";

    public abstract ClassLoader getClassLoader();

    public abstract Context getApplicationContext();

    public abstract ApplicationInfo getApplicationInfo();

    public abstract String getPackageName();

    public abstract String getPackageCodePath();

    public abstract String getPackageResourcePath();

    public abstract PackageManager getPackageManager();

    public abstract Resources getResources();

    public abstract AssetManager getAssets();

    public abstract Looper getMainLooper();

    public abstract Object getSystemService(String name);

    @Api(from = 24)
    public abstract File getDataDir();

    public abstract File getFilesDir();

    public abstract File getCacheDir();

    @Api(from = 21)
    public abstract File getCodeCacheDir();

    @Api(from = 21)
    public abstract File getNoBackupFilesDir();

    public abstract File getDir(String name, int mode);

    public abstract File getFileStreamPath(String name);

    public abstract FileInputStream openFileInput(String name) throws FileNotFoundException;

    public abstract FileOutputStream openFileOutput(String name, int mode) throws FileNotFoundException;

    public abstract boolean deleteFile(String name);

    public abstract String[] fileList();

    public abstract SharedPreferences getSharedPreferences(String name, int mode);

    public abstract ComponentName startService(Intent intent);

    @Api(from = 26)
    public abstract ComponentName startForegroundService(Intent intent);

    public abstract void sendBroadcast(Intent intent);

    public abstract void startActivity(Intent intent);

    public abstract ContentResolver getContentResolver();

    public abstract boolean bindService(Intent intent, ServiceConnection connection, int flags);

    public abstract void unbindService(ServiceConnection connection);

    public abstract Context createPackageContext(String packageName, int flags)
            throws PackageManager.NameNotFoundException;

    public final CharSequence getText(int id) {
        return getResources().getText(id);
    }

    public final String getString(int id) {
        return getResources().getString(id);
    }

    public final String getString(int id, Object... arguments) {
        return getResources().getString(id, arguments);
    }
}
