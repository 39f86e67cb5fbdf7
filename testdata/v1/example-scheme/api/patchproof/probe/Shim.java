package patchproof.probe;

import android.app.Application;
import android.content.Context;
import java.io.File;

/** A scheme's entry points inside the app. It needs a public constructor without arguments. */
public interface Shim {
    /** Runs on the main thread in attachBaseContext, in every process of the app. */
    void attach(Application application, Context base) throws Exception;

    /**
     * Takes a delivered patch and returns when the app may be restarted. It runs on a worker thread
     * or, to rescue a base that crashes at start, on the main thread right after attach. The file is
     * readable and not the app's own. An exception counts as an open refusal.
     */
    Status apply(Context context, File patch) throws Exception;

    /** Says whether a patch is in effect in this process. */
    Status status(Context context);

    /** Withdraws every patch, at the latest from the next start. */
    void rollBack(Context context) throws Exception;
}
