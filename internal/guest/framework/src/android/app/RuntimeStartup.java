package android.app;

import android.content.pm.ApplicationInfo;
import dalvik.system.VMRuntime;
import patchproof.guest.Channel;

/**
 * The calls with which the framework and the zygote enable the runtime's background work: verification of dex files
 * in the data directory, and from API 34 an app image of the classes that start-up has loaded.
 */
final class RuntimeStartup implements Runnable {
    private static final int API_DATA_DIRECTORY = 29, API_RUNTIME_IMAGE = 34;
    private static final int CODE_PATH_TYPE_PRIMARY_APK = 1;
    /** kMaxAppStartupTimeNs in ZygoteHooks. */
    private static final long STARTUP_MILLIS = 5000;

    private RuntimeStartup() {}

    /** Must be called before the app's class loader is created. */
    static void describeApp(ApplicationInfo info) {
        if (Channel.api >= API_DATA_DIRECTORY) {
            VMRuntime.setProcessDataDirectory(info.dataDir);
        }
        if (Channel.api >= API_RUNTIME_IMAGE) {
            // The profile paths are for the JIT, which is off.
            VMRuntime.registerAppInfo(
                    info.packageName, "", "", new String[] {info.sourceDir}, CODE_PATH_TYPE_PRIMARY_APK);
            Thread timer = new Thread(new RuntimeStartup(), "StartupTimer");
            timer.setDaemon(true);
            timer.start();
        }
    }

    @Override
    public void run() {
        android.os.SystemClock.sleep(STARTUP_MILLIS);
        VMRuntime.getRuntime().notifyStartupCompleted();
    }
}
