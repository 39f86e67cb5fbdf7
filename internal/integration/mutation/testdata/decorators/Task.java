package patchproof.mutation;

import android.os.Handler;
import android.os.Looper;

/** A Runnable that may throw a checked exception, which crashes the app. */
abstract class Task implements Runnable {
    abstract void execute() throws Exception;

    @Override
    public final void run() {
        try {
            execute();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs this task on the main thread, right after Application.onCreate. */
    final void runAfterStartUp() {
        new Handler(Looper.getMainLooper()).postAtFrontOfQueue(this);
    }
}
