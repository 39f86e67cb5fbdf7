package patchproof.loader;

import android.content.Context;
import android.util.Log;
import java.io.File;
import java.util.HashMap;
import java.util.Map;
import patchproof.probe.Status;

/** Replaces the dispatch table when a patch arrives or is withdrawn, and at every start. */
public class DispatchShim extends VerifiedShim {
    private volatile Thread repairThread;

    @Override
    Version getVersion(File directory) {
        return new DispatchVersion(directory);
    }

    @Override
    void load(Context base, Version version) throws ReflectiveOperationException {
        Dispatch.install(buildTable(version.code.openAsChild(base.getClassLoader())));
    }

    /** Each line of the index names a patched class, which is not loaded here, and the class of its Bodies. */
    private static Map<String, Bodies> buildTable(ClassLoader patch) throws ReflectiveOperationException {
        Map<String, Bodies> table = new HashMap<String, Bodies>();
        for (String[] line : Index.read(patch)) {
            table.put(line[0], (Bodies) patch.loadClass(line[1]).newInstance());
        }
        return table;
    }

    @Override
    void startRepair(final Context base, final Version version) {
        repairThread = new Thread("patch repair") {
            @Override
            public void run() {
                try {
                    getVersion(new Store(base).createDraft()).install(base, version.patch, true);
                } catch (Exception | OutOfMemoryError e) {
                    Log.w(TAG, "cannot repair " + version.directory, e);
                }
            }
        };
        repairThread.start();
    }

    @Override
    boolean isRepairing() {
        return repairThread != null && repairThread.isAlive();
    }

    @Override
    public synchronized Status apply(Context context, File delivered) throws Exception {
        // A process has one draft at a time.
        if (repairThread != null) {
            repairThread.join();
        }
        try {
            Version version = getVersion(new Store(context).createDraft());
            ClassLoader patch = version.install(context, delivered, false);
            crashGuard.watch(version.directory);
            Dispatch.install(buildTable(patch));
        } catch (OutOfMemoryError e) {
            return Status.inactive(e.toString());
        }
        status = Status.active("patch in effect");
        return status;
    }

    @Override
    public void rollBack(Context context) {
        super.rollBack(context);
        Dispatch.clear();
        status = Status.inactive("the patch was rolled back");
    }
}
