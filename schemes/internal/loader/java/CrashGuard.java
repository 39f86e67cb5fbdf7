package patchproof.loader;

import android.os.Handler;
import android.os.Looper;
import android.os.SystemClock;
import android.util.Log;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;

/**
 * Counts the uncaught exceptions that occur soon after a patch is loaded, as one byte each in the patch's directory.
 * An exit or a kill is not counted, and a process that outlives the start-up window resets the count.
 */
final class CrashGuard implements Thread.UncaughtExceptionHandler {
    private static final int CRASH_LIMIT = 3;
    private static final int STARTUP_WINDOW_MILLIS = 30000;

    private Thread.UncaughtExceptionHandler next;
    private volatile File counter;
    private volatile long loadTimeMillis;

    static boolean isLimitReached(File directory) {
        return getCounter(directory).length() >= CRASH_LIMIT;
    }

    private static File getCounter(File directory) {
        return new File(directory, "crashes");
    }

    /** Attributes the crashes from now on to the patch in directory. */
    synchronized void watch(File directory) {
        final File watched = getCounter(directory);
        boolean isInstalled = counter != null;
        loadTimeMillis = SystemClock.elapsedRealtime();
        counter = watched;
        if (!isInstalled) {
            next = Thread.getDefaultUncaughtExceptionHandler();
            Thread.setDefaultUncaughtExceptionHandler(this);
        }
        if (watched.exists()) {
            new Handler(Looper.getMainLooper()).postDelayed(new Runnable() {
                @Override
                public void run() {
                    watched.delete();
                }
            }, STARTUP_WINDOW_MILLIS);
        }
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        try {
            if (isInStartupWindow()) {
                recordCrash();
            }
        } catch (IOException e) {
            Log.w(VerifiedShim.TAG, "cannot write " + counter, e);
        } finally {
            next.uncaughtException(thread, thrown);
        }
    }

    boolean isInStartupWindow() {
        return SystemClock.elapsedRealtime() - loadTimeMillis < STARTUP_WINDOW_MILLIS;
    }

    void recordCrash() throws IOException {
        FileOutputStream out = new FileOutputStream(counter, true);
        try {
            out.write(0);
        } finally {
            out.close();
        }
    }
}
