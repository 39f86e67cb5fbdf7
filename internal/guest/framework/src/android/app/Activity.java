package android.app;

import android.content.ComponentCallbacks2;
import android.content.Context;
import android.content.ContextWrapper;
import android.content.Intent;
import android.content.res.Configuration;
import android.os.Bundle;
import android.os.Handler;
import android.os.Looper;

/** An activity without a window: it has a life cycle and nothing to draw. */
public class Activity extends ContextWrapper implements ComponentCallbacks2 {
    private Application mApplication;
    private Intent mIntent;
    private boolean mResumed;
    private boolean mFinished;
    boolean mCalled;

    public Activity() {
        super(null);
    }

    final void attach(Context context, Application application, Intent intent) {
        attachBaseContext(context);
        mApplication = application;
        mIntent = intent;
    }

    final void performResume() {
        if (!mFinished) {
            mResumed = true;
            onStart();
            onResume();
        }
    }

    protected void onCreate(Bundle state) {
        mCalled = true;
    }

    protected void onStart() {}

    protected void onResume() {}

    protected void onPause() {}

    protected void onStop() {}

    protected void onDestroy() {}

    public final Application getApplication() {
        return mApplication;
    }

    public Intent getIntent() {
        return mIntent;
    }

    public boolean isFinishing() {
        return mFinished;
    }

    public final void runOnUiThread(Runnable action) {
        if (Looper.myLooper() == Looper.getMainLooper()) {
            action.run();
        } else {
            new Handler(Looper.getMainLooper()).post(action);
        }
    }

    public void finish() {
        if (mFinished) {
            return;
        }
        mFinished = true;
        new Handler(Looper.getMainLooper()).post(new Runnable() {
            @Override
            public void run() {
                if (mResumed) {
                    onPause();
                    onStop();
                }
                onDestroy();
            }
        });
    }

    @Override
    public void onConfigurationChanged(Configuration configuration) {}

    @Override
    public void onLowMemory() {}

    @Override
    public void onTrimMemory(int level) {}
}
