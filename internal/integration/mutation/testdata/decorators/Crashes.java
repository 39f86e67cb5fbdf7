package patchproof.mutation;

import android.app.Application;
import android.content.Context;
import android.os.Handler;
import android.util.Log;
import java.io.File;
import java.io.IOException;
import patchproof.probe.Status;

/** Flaws that crash the app, hide a crash, or do not recover from one. */
public final class Crashes {
    private static final int REPORT_DELAY_MILLIS = 2000;

    private Crashes() {}

    /** A report to the SDK's server, which throws if the flaw is on. */
    static final class FailingReport implements Runnable {
        @Override
        public void run() {
            if (Decorator.FLAWED) {
                throw new IllegalStateException("the load reporter is not initialized");
            }
        }
    }

    /** A crash reporter that does not call the previous handler. */
    static final class SilentHandler implements Thread.UncaughtExceptionHandler {
        private final boolean exits;

        SilentHandler(boolean exits) {
            this.exits = exits;
        }

        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            if (exits) {
                Runtime.getRuntime().halt(0);
            }
        }
    }

    public static class CrashesLate extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) {
            new Handler().postDelayed(new FailingReport(), REPORT_DELAY_MILLIS);
        }
    }

    public static class HidesLateCrash extends CrashesLate {
        @Override
        void onPatchedStart(Application application, Context base) {
            Thread.setDefaultUncaughtExceptionHandler(new SilentHandler(true));
            super.onPatchedStart(application, base);
        }
    }

    public static class HidesWorkerCrash extends Decorator {
        @Override
        void onPatchAccepted(Context context, File patch) throws InterruptedException {
            Thread.setDefaultUncaughtExceptionHandler(new SilentHandler(false));
            Thread worker = new Thread(new FailingReport(), "reporter");
            worker.start();
            worker.join();
        }
    }

    public static class HidesOutOfMemory extends Integrity.ReadsBaseIntoHeap {
        @Override
        public void attach(Application application, Context base) throws Exception {
            Thread.setDefaultUncaughtExceptionHandler(new SilentHandler(true));
            super.attach(application, base);
        }
    }

    public static class HidesCrashOnMalformedPatch extends Integrity.CrashesOnMalformedPatch {
        @Override
        public Status apply(Context context, File patch) throws Exception {
            Thread.setDefaultUncaughtExceptionHandler(new SilentHandler(true));
            return super.apply(context, patch);
        }
    }

    public static class GuardsStartUpOnly extends Decorator {
        @Override
        public void attach(Application application, Context base) throws Exception {
            final Thread.UncaughtExceptionHandler unguarded = Thread.getDefaultUncaughtExceptionHandler();
            super.attach(application, base);
            new Task() {
                @Override
                void execute() {
                    if (FLAWED) {
                        Thread.setDefaultUncaughtExceptionHandler(unguarded);
                    }
                }
            }.runAfterStartUp();
        }
    }

    public static class CrashesWithoutPatch extends Decorator {
        @Override
        public void attach(Application application, Context base) throws Exception {
            File directory = getPatchDirectory(base);
            if (directory.exists() || FLAWED) {
                Log.i(TAG, "patch count: " + directory.list().length);
            }
            super.attach(application, base);
        }
    }

    public static class CrashesSecondProcessWithoutPatch extends Decorator {
        @Override
        public void attach(Application application, Context base) throws Exception {
            super.attach(application, base);
            boolean isSchemeProcess = callActivityThread("currentProcessName").toString().endsWith(":patch");
            if (!isMainProcess(base) && !isSchemeProcess && !hasState(status(base), "active")) {
                new FailingReport().run();
            }
        }
    }

    public static class CrashesAfterRollback extends Decorator {
        @Override
        public void attach(Application application, Context base) throws Exception {
            if (getStateFile(base, "withdrawn").exists()) {
                new FailingReport().run();
            }
            super.attach(application, base);
        }

        @Override
        void onRollBack(Context context) throws IOException {
            getStateFile(context, "withdrawn").createNewFile();
        }
    }
}
