package android.app;

import android.content.ActivityNotFoundException;
import android.content.ComponentName;
import android.content.ContentResolver;
import android.content.Context;
import android.content.Intent;
import android.content.ServiceConnection;
import android.content.SharedPreferences;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.res.AssetManager;
import android.content.res.Resources;
import android.os.Looper;
import android.view.LayoutInflater;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.util.ArrayList;
import java.util.List;
import patchproof.Api;
import patchproof.guest.Channel;
import patchproof.guest.Fields;

/** The base context of every component. */
class ContextImpl extends Context {
    final ActivityThread mMainThread;
    final LoadedApk mPackageInfo;
    /** The component whose base context this is. */
    Context mOuterContext = this;
    @Api(from = 26)
    ClassLoader mClassLoader;
    private Resources mResources;

    ContextImpl(ActivityThread thread, LoadedApk packageInfo) {
        mMainThread = thread;
        mPackageInfo = packageInfo;
    }

    @Override
    public ClassLoader getClassLoader() {
        return Channel.api >= Channel.OREO && mClassLoader != null ? mClassLoader : mPackageInfo.getClassLoader();
    }

    @Override
    public Context getApplicationContext() {
        return mPackageInfo.getApplication();
    }

    @Override
    public ApplicationInfo getApplicationInfo() {
        return mPackageInfo.getApplicationInfo();
    }

    @Override
    public String getPackageName() {
        return mPackageInfo.getPackageName();
    }

    @Override
    public String getPackageCodePath() {
        return mPackageInfo.getAppDir();
    }

    @Override
    public String getPackageResourcePath() {
        return mPackageInfo.getResDir();
    }

    @Override
    public PackageManager getPackageManager() {
        return new ApplicationPackageManager();
    }

    @Override
    public Resources getResources() {
        if (mResources == null) {
            mResources = mPackageInfo.getResources();
        }
        return mResources;
    }

    @Override
    public AssetManager getAssets() {
        return getResources().getAssets();
    }

    @Override
    public Looper getMainLooper() {
        return Looper.getMainLooper();
    }

    @Override
    public Object getSystemService(String name) {
        if (LAYOUT_INFLATER_SERVICE.equals(name)) {
            return new LayoutInflater(mOuterContext);
        }
        if (ACTIVITY_SERVICE.equals(name)) {
            return new ActivityManager();
        }
        throw Channel.exitWithMissingApi("the system service " + name);
    }

    @Override
    public Context createPackageContext(String packageName, int flags) throws PackageManager.NameNotFoundException {
        if (packageName.equals(getPackageName())) {
            return new ContextImpl(mMainThread, mPackageInfo);
        }
        getPackageManager().getApplicationInfo(packageName, 0); // throws unless the package is installed
        throw Channel.exitWithMissingApi("android.content.Context.createPackageContext for another app");
    }

    @Override
    @Api(from = 24)
    public File getDataDir() {
        return new File(getApplicationInfo().dataDir);
    }

    @Override
    public File getFilesDir() {
        return makeDirectory("files");
    }

    @Override
    public File getCacheDir() {
        return makeDirectory("cache");
    }

    @Override
    @Api(from = 21)
    public File getCodeCacheDir() {
        return makeDirectory("code_cache");
    }

    @Override
    @Api(from = 21)
    public File getNoBackupFilesDir() {
        return makeDirectory("no_backup");
    }

    @Override
    public File getDir(String name, int mode) {
        checkMode(mode);
        File directory = new File(getApplicationInfo().dataDir, "app_".concat(name));
        if (directory.mkdirs()) {
            setPermissionsFromMode(directory, mode);
        }
        return directory;
    }

    @Override
    public File getFileStreamPath(String name) {
        if (name.indexOf('/') >= 0) {
            throw new IllegalArgumentException("File " + name + " contains a path separator");
        }
        return new File(getFilesDir(), name);
    }

    @Override
    public FileInputStream openFileInput(String name) throws FileNotFoundException {
        return new FileInputStream(getFileStreamPath(name));
    }

    @Override
    public FileOutputStream openFileOutput(String name, int mode) throws FileNotFoundException {
        checkMode(mode);
        File file = getFileStreamPath(name);
        FileOutputStream out = new FileOutputStream(file, (mode & MODE_APPEND) != 0);
        setPermissionsFromMode(file, mode);
        return out;
    }

    @Override
    public boolean deleteFile(String name) {
        return getFileStreamPath(name).delete();
    }

    @Override
    public String[] fileList() {
        return getFilesDir().list();
    }

    @Override
    public SharedPreferences getSharedPreferences(String name, int mode) {
        checkMode(mode);
        return SharedPreferencesImpl.open(new File(makeDirectory("shared_prefs"), name + ".xml"), mode);
    }

    @Override
    public ComponentName startService(Intent intent) {
        return start("service", intent);
    }

    @Override
    @Api(from = 26)
    public ComponentName startForegroundService(Intent intent) {
        return start("foreground-service", intent);
    }

    @Override
    public void sendBroadcast(Intent intent) {
        start("receiver", intent);
    }

    @Override
    public void startActivity(Intent intent) {
        if (start("activity", intent) == null) {
            throw new ActivityNotFoundException("No Activity found to handle " + intent);
        }
    }

    @Override
    public ContentResolver getContentResolver() {
        return new ContentResolver(this);
    }

    @Override
    public boolean bindService(Intent intent, ServiceConnection connection, int flags) {
        return mMainThread.getServiceConnections().bindService(intent, connection, flags);
    }

    @Override
    public void unbindService(ServiceConnection connection) {
        mMainThread.getServiceConnections().unbindService(connection);
    }

    private void checkMode(int mode) {
        if ((mode & (MODE_WORLD_READABLE | MODE_WORLD_WRITEABLE)) != 0 && Channel.api >= Channel.NOUGAT
                && getApplicationInfo().targetSdkVersion >= Channel.NOUGAT) {
            String name = (mode & MODE_WORLD_READABLE) != 0 ? "MODE_WORLD_READABLE" : "MODE_WORLD_WRITEABLE";
            throw new SecurityException(name + " no longer supported");
        }
    }

    static void setPermissionsFromMode(File file, int mode) {
        if ((mode & MODE_WORLD_READABLE) != 0) {
            file.setReadable(true, false);
        }
        if ((mode & MODE_WORLD_WRITEABLE) != 0) {
            file.setWritable(true, false);
        }
    }

    private File makeDirectory(String name) {
        File directory = new File(getApplicationInfo().dataDir, name);
        directory.mkdirs();
        return directory;
    }

    private static ComponentName start(String kind, Intent intent) {
        List<Object> request = new ArrayList<Object>();
        request.add("@start");
        request.add(kind);
        intent.writeTo(request);
        Fields reply = Channel.ask(request.toArray());
        String status = reply.next();
        if (status.equals("refused")) {
            throw new IllegalStateException("Not allowed to start service " + intent + ": " + reply.next());
        }
        return status.equals("started") ? new ComponentName(reply.next(), reply.next()) : null;
    }
}
