package patchproof.mutation;

import android.app.Application;
import android.content.Context;
import android.os.SystemClock;
import java.io.File;
import java.io.IOException;
import patchproof.probe.Files;
import patchproof.probe.Status;

/** Flaws that cost time or storage. */
public final class Budgets {
    private Budgets() {}

    public static class AppliesSlowly extends Decorator {
        private static final int RETRY_MILLIS = 100000;

        @Override
        void onPatchAccepted(Context context, File patch) {
            SystemClock.sleep(FLAWED ? RETRY_MILLIS : 0);
        }
    }

    public static class StartsSlowly extends Decorator {
        private static final int VERIFICATION_MILLIS = 8000;

        @Override
        void onPatchedStart(Application application, Context base) {
            SystemClock.sleep(FLAWED ? VERIFICATION_MILLIS : 0);
        }
    }

    public static class BlocksMainThreadAfterAttach extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) {
            new Task() {
                @Override
                void execute() {
                    SystemClock.sleep(FLAWED ? StartsSlowly.VERIFICATION_MILLIS : 0);
                }
            }.runAfterStartUp();
        }
    }

    public static class KeepsEveryDownload extends Decorator {
        @Override
        void onPatchAccepted(Context context, File patch) throws IOException {
            Files.write(getStateFile(context, FLAWED ? patch.getName() : "download"), Files.read(patch));
        }
    }

    public static class MergesDuringStartUp extends Decorator {
        @Override
        public Status apply(Context context, File patch) throws Exception {
            if (!FLAWED) {
                return super.apply(context, patch);
            }
            Files.write(getStateFile(context, "pending"), Files.read(patch));
            return Status.active("saved for the next start");
        }

        @Override
        public void attach(Application application, Context base) throws Exception {
            File pending = getStateFile(base, "pending");
            if (isMainProcess(base) && pending.exists()) {
                super.attach(application, base);
                super.apply(base, pending);
                pending.delete();
            }
            super.attach(application, base);
        }
    }

    public static class WaitsForRecompilation extends Decorator {
        private static final int POLL_MILLIS = 20;

        @Override
        public void attach(Application application, Context base) throws Exception {
            super.attach(application, base);
            while (hasState(status(base), "pending") && FLAWED) {
                SystemClock.sleep(POLL_MILLIS);
            }
        }
    }
}
