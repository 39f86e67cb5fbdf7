package patchproof.loader;

import android.app.Application;
import android.content.Context;
import android.util.Log;
import java.io.File;
import java.io.IOException;
import patchproof.probe.Shim;
import patchproof.probe.Status;

/** Loads the stored patch at start-up, unless it keeps crashing or its code is damaged. It never runs a compiler. */
public abstract class VerifiedShim implements Shim {
    static final String TAG = "patchproof.loader";

    private static final String DAMAGED = "the patch's dex or compiled code was missing or damaged";

    final CrashGuard crashGuard = new CrashGuard();
    volatile Status status = Status.inactive("no patch");
    private volatile boolean isDamaged;

    abstract Version getVersion(File directory);

    /** Puts an intact version into effect. */
    abstract void load(Context base, Version version) throws IOException, ReflectiveOperationException;

    /** Starts to build version again for the next start, off the main thread. */
    abstract void startRepair(Context base, Version version);

    abstract boolean isRepairing();

    @Override
    public void attach(Application application, Context base) throws Exception {
        Store store = new Store(base);
        File current = store.getCurrent();
        if (current != null && CrashGuard.isLimitReached(current)) {
            store.withdraw();
            status = Status.inactive("the patch kept crashing at start, and was dropped");
        } else if (current != null) {
            retainVersion(store, current);
            loadOrRepair(base, getVersion(current));
        }
        store.deleteUnused();
    }

    private static void retainVersion(Store store, File directory) {
        try {
            store.retain(directory);
        } catch (IOException e) {
            // A full disk must not disable the patch.
            Log.w(TAG, "cannot lease " + directory, e);
        }
    }

    private void loadOrRepair(Context base, Version version) throws IOException, ReflectiveOperationException {
        if (version.isIntact()) {
            crashGuard.watch(version.directory);
            load(base, version);
            status = Status.active("patch loaded");
        } else {
            status = Status.inactive(DAMAGED);
            isDamaged = true;
            startRepair(base, version);
        }
    }

    @Override
    public Status status(Context context) {
        return isDamaged && isRepairing() ? Status.pending(DAMAGED) : status;
    }

    @Override
    public void rollBack(Context context) {
        Store store = new Store(context);
        store.withdraw();
        store.deleteUnused();
    }
}
