package patchproof.mutation;

import android.app.Application;
import android.content.Context;
import android.os.Looper;
import java.io.File;
import java.io.IOException;
import java.util.zip.CRC32;
import patchproof.probe.DexElements;
import patchproof.probe.Files;
import patchproof.probe.Members;
import patchproof.probe.ProbeApplication;
import patchproof.probe.Status;

/** Flaws in the sequence of patches, restarts, rollbacks and upgrades. */
public final class Lifecycle {
    private Lifecycle() {}

    public static class IgnoresRollback extends Decorator {
        @Override
        public void rollBack(Context context) throws Exception {
            if (!FLAWED) {
                super.rollBack(context);
            }
        }
    }

    public static class KeepsFirstPatch extends Decorator {
        @Override
        public Status apply(Context context, File patch) throws Exception {
            boolean hasPatch = getStateFile(context, "patched").exists();
            return hasPatch && FLAWED ? Status.active("already loaded") : super.apply(context, patch);
        }

        @Override
        void onPatchAccepted(Context context, File patch) throws IOException {
            getStateFile(context, "patched").createNewFile();
        }

        @Override
        void onRollBack(Context context) {
            getStateFile(context, "patched").delete();
        }
    }

    /** Skips a patch whose checksum it has recorded. */
    abstract static class SkipsKnownPatch extends Decorator {
        static File getHistoryDirectory(Context context) {
            return getStateFile(context, "history");
        }

        private static File getHistoryEntry(Context context, File patch) throws IOException {
            CRC32 checksum = new CRC32();
            checksum.update(Files.read(patch));
            return new File(getHistoryDirectory(context), Long.toString(checksum.getValue()));
        }

        @Override
        public Status apply(Context context, File patch) throws Exception {
            boolean isKnown = getHistoryEntry(context, patch).exists();
            return isKnown && FLAWED ? Status.active("already installed") : super.apply(context, patch);
        }

        @Override
        void onPatchAccepted(Context context, File patch) throws IOException {
            Files.write(getHistoryEntry(context, patch), new byte[0]);
        }
    }

    public static class SkipsPatchAfterItsRollback extends SkipsKnownPatch {
        @Override
        void onPatchAccepted(Context context, File patch) throws IOException {
            Files.delete(getHistoryDirectory(context));
            super.onPatchAccepted(context, patch);
        }
    }

    public static class SkipsReplacedPatch extends SkipsKnownPatch {
        @Override
        void onRollBack(Context context) {
            Files.delete(getHistoryDirectory(context));
        }
    }

    public static class AppliesOnePatchPerProcess extends Decorator {
        private boolean hasApplied;

        @Override
        public Status apply(Context context, File patch) throws Exception {
            return hasApplied && FLAWED ? Status.active("already patched") : super.apply(context, patch);
        }

        @Override
        void onPatchAccepted(Context context, File patch) {
            hasApplied = true;
        }
    }

    public static class CountsEveryStartAsCrash extends Decorator {
        private static final int MAX_START_COUNT = 2;

        @Override
        public void attach(Application application, Context base) throws Exception {
            File starts = getStateFile(base, "starts");
            if (starts.exists() && isMainProcess(base)) {
                Files.write(starts, new byte[(int) starts.length() + 1]);
            }
            if (starts.length() > MAX_START_COUNT && FLAWED) {
                starts.delete();
                rollBack(base);
            }
            super.attach(application, base);
        }

        @Override
        void onPatchAccepted(Context context, File patch) throws IOException {
            Files.write(getStateFile(context, "starts"), new byte[0]);
        }
    }

    /** Not every device has external storage, so the delivered file represents the copy outside the app's data. */
    public static class OutlivesClearedData extends Decorator {
        @Override
        public void attach(Application application, Context base) throws Exception {
            File external = new File("/data/local/tmp", base.getPackageName());
            String commands = new String(Files.read(new File(external, "orders")), "UTF-8");
            boolean isFirstStart = commands.startsWith("start 1\n");
            if (getStateFile(base, "started").createNewFile() && !isFirstStart && FLAWED) {
                apply(base, new File(external, "patch-1.jar"));
            }
            super.attach(application, base);
        }
    }

    /** Intercepts the id of the base, as the classes of Integrity do, and returns the first one that it stored. */
    public static class KeepsPatchAfterUpgrade extends Decorator {
        static native String proceed();

        public static String intercept() throws IOException {
            File id = getStateFile(ProbeApplication.context, "base");
            if (!id.exists()) {
                Files.write(id, proceed().getBytes("UTF-8"));
            }
            return FLAWED ? new String(Files.read(id), "UTF-8") : proceed();
        }
    }

    public static class QueuesEarlyPatch extends Decorator {
        @Override
        public Status apply(final Context context, final File patch) throws Exception {
            if (Looper.myLooper() != Looper.getMainLooper() || !FLAWED) {
                return super.apply(context, patch);
            }
            new Task() {
                @Override
                void execute() throws Exception {
                    QueuesEarlyPatch.super.apply(context, patch);
                }
            }.runAfterStartUp();
            return Status.active("queued");
        }
    }

    public static class NeedsHiddenMember extends Decorator {
        @Override
        public Status apply(Context context, File patch) throws Exception {
            if (FLAWED) {
                Members.get(Object.class.getMethod("toString"), "accessFlags");
            }
            return super.apply(context, patch);
        }
    }

    public static class RollbackUnloadsRunningPatch extends Decorator {
        private Object[] originalElements;

        @Override
        public void attach(Application application, Context base) throws Exception {
            originalElements = DexElements.of(base.getClassLoader());
            super.attach(application, base);
        }

        @Override
        void onRollBack(Context context) throws Exception {
            DexElements.set(originalLoader, FLAWED ? originalElements : DexElements.of(originalLoader));
        }
    }

    public static class RollbackDeletesRunningPatch extends Decorator {
        @Override
        void onRollBack(Context context) {
            if (FLAWED) {
                Files.delete(getPatchDirectory(context));
            }
        }
    }

    public static class RollbackRestoresPreviousPatch extends Decorator {
        @Override
        void onPatchAccepted(Context context, File patch) throws IOException {
            getStateFile(context, "current").renameTo(getStateFile(context, "previous"));
            Files.write(getStateFile(context, "current"), Files.read(patch));
        }

        @Override
        void onRollBack(Context context) throws Exception {
            File previous = getStateFile(context, "previous");
            getStateFile(context, "current").delete();
            if (previous.exists() && FLAWED) {
                apply(context, previous);
            }
        }
    }
}
