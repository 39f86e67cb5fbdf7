package lab;

import android.app.Application;
import android.content.Context;
import android.os.Handler;
import android.util.Log;

public class App extends Application {
    @Override
    protected void attachBaseContext(Context base) {
        super.attachBaseContext(base);
        Log.i("lab", "attach " + getApplicationContext() + " " + getClassLoader().getClass().getName());
    }

    @Override
    public void onCreate() {
        Log.i("lab", "create api " + android.os.Build.VERSION.SDK_INT);
        new Handler().postAtFrontOfQueue(new Runnable() {
            @Override
            public void run() {
                Log.i("lab", "front of queue");
            }
        });
    }
}
