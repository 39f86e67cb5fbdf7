package android.app;

import android.content.pm.ApplicationInfo;
import android.content.res.AssetManager;
import android.content.res.Resources;
import dalvik.system.PathClassLoader;

/** The loaded state of the process's package. */
public final class LoadedApk {
    private final ActivityThread mActivityThread;
    private final ApplicationInfo mApplicationInfo;
    final String mPackageName;
    private String mAppDir;
    private String mResDir;
    private String mLibDir;
    private String[] mSplitAppDirs;
    private String[] mSplitResDirs;
    private String[] mSharedLibraries;
    private ClassLoader mClassLoader;
    private Application mApplication;
    /** A device creates the resources before any code of the app can change mResDir or the class loader. */
    private final String mInitialResDir;
    private ClassLoader mInitialClassLoader;
    Resources mResources;

    LoadedApk(ActivityThread thread, ApplicationInfo info) {
        mActivityThread = thread;
        mApplicationInfo = info;
        mPackageName = info.packageName;
        mAppDir = info.sourceDir;
        mResDir = mInitialResDir = info.publicSourceDir;
        mLibDir = info.nativeLibraryDir;
        mSplitAppDirs = info.splitSourceDirs;
        mSplitResDirs = info.splitPublicSourceDirs;
        mSharedLibraries = info.sharedLibraryFiles;
    }

    public String getPackageName() {
        return mPackageName;
    }

    public ApplicationInfo getApplicationInfo() {
        return mApplicationInfo;
    }

    public String getAppDir() {
        return mAppDir;
    }

    public String getResDir() {
        return mResDir;
    }

    Application getApplication() {
        return mApplication;
    }

    public synchronized ClassLoader getClassLoader() {
        if (mClassLoader == null) {
            mClassLoader = new PathClassLoader(buildClassPath(), mLibDir, Object.class.getClassLoader());
            mInitialClassLoader = mClassLoader;
        }
        return mClassLoader;
    }

    /** The shared libraries precede the base APK, and the splits follow it. */
    private String buildClassPath() {
        StringBuilder path = new StringBuilder();
        for (int i = 0; mSharedLibraries != null && i < mSharedLibraries.length; i++) {
            path.append(mSharedLibraries[i]).append(':');
        }
        path.append(mAppDir);
        for (int i = 0; mSplitAppDirs != null && i < mSplitAppDirs.length; i++) {
            path.append(':').append(mSplitAppDirs[i]);
        }
        return path.toString();
    }

    String getInitialResDir() {
        return mInitialResDir;
    }

    public synchronized Resources getResources() {
        if (mResources == null) {
            AssetManager assets = new AssetManager();
            assets.addAssetPath(mInitialResDir);
            for (int i = 0; mSplitResDirs != null && i < mSplitResDirs.length; i++) {
                assets.addAssetPath(mSplitResDirs[i]);
            }
            mResources = Resources.createForApp(assets, mInitialClassLoader);
        }
        return mResources;
    }

    public Application makeApplication(boolean forceDefaultAppClass, Instrumentation instrumentation) {
        if (mApplication != null) {
            return mApplication;
        }
        String name = mApplicationInfo.className;
        if (forceDefaultAppClass || name == null) {
            name = "android.app.Application";
        }
        Application app;
        try {
            ClassLoader loader = getClassLoader();
            Thread.currentThread().setContextClassLoader(loader);
            ContextImpl context = new ContextImpl(mActivityThread, this);
            app = mActivityThread.mInstrumentation.newApplication(loader, name, context);
            context.mOuterContext = app;
        } catch (Exception e) {
            throw ActivityThread.failure("instantiate application " + name, e);
        }
        mActivityThread.mAllApplications.add(app);
        mApplication = app;
        if (instrumentation != null) {
            instrumentation.callApplicationOnCreate(app);
        }
        return app;
    }
}
