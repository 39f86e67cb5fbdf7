package android.app;

import android.content.ComponentCallbacks2;
import android.content.Context;
import android.content.ContextWrapper;
import android.content.res.Configuration;
import patchproof.Api;

/** The app's global state. Nothing in the guest changes the configuration or runs low on memory. */
public class Application extends ContextWrapper implements ComponentCallbacks2 {
    public LoadedApk mLoadedApk;

    public Application() {
        super(null);
    }

    final void attach(Context context) {
        attachBaseContext(context);
        mLoadedApk = ((ContextImpl) context).mPackageInfo;
    }

    @Api(from = 28)
    public static String getProcessName() {
        return ActivityThread.currentProcessName();
    }

    public void onCreate() {}

    public void onTerminate() {}

    @Override
    public void onConfigurationChanged(Configuration configuration) {}

    @Override
    public void onLowMemory() {}

    @Override
    public void onTrimMemory(int level) {}
}
