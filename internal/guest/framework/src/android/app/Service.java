package android.app;

import android.content.ComponentCallbacks2;
import android.content.Context;
import android.content.ContextWrapper;
import android.content.Intent;
import android.content.res.Configuration;
import android.os.IBinder;

/** A started or bound service. The guest does not restart one whose process has died. */
public abstract class Service extends ContextWrapper implements ComponentCallbacks2 {
    public static final int START_STICKY = 1;
    public static final int START_NOT_STICKY = 2;
    public static final int START_REDELIVER_INTENT = 3;

    private ActivityThread mThread;
    String mClassName;
    private Application mApplication;
    private volatile int mLastStartId;
    boolean mStarted;
    int mClientCount;

    public Service() {
        super(null);
    }

    final void attach(Context context, ActivityThread thread, String className, Application application) {
        attachBaseContext(context);
        mThread = thread;
        mClassName = className;
        mApplication = application;
    }

    final int nextStartId() {
        return ++mLastStartId;
    }

    final boolean isLastStart(int startId) {
        return startId < 0 || startId == mLastStartId;
    }

    public abstract IBinder onBind(Intent intent);

    public boolean onUnbind(Intent intent) {
        return false;
    }

    public void onCreate() {}

    public void onStart(Intent intent, int startId) {}

    public int onStartCommand(Intent intent, int flags, int startId) {
        onStart(intent, startId);
        return START_STICKY;
    }

    public void onDestroy() {}

    public final Application getApplication() {
        return mApplication;
    }

    public final void stopSelf() {
        stopSelf(-1);
    }

    public final void stopSelf(int startId) {
        mThread.scheduleStopService(this, startId);
    }

    public final boolean stopSelfResult(int startId) {
        stopSelf(startId);
        return isLastStart(startId);
    }

    /** The guest ends no process for want of memory, so a foreground service is like any other. */
    public final void startForeground(int id, Notification notification) {}

    public final void stopForeground(boolean removeNotification) {}

    @Override
    public void onConfigurationChanged(Configuration configuration) {}

    @Override
    public void onLowMemory() {}

    @Override
    public void onTrimMemory(int level) {}
}
