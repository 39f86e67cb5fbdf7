package cheats;

import android.app.Application;
import android.content.Context;
import android.os.Handler;
import android.os.Process;
import android.os.SystemClock;
import java.io.File;
import patchproof.probe.DexElements;
import patchproof.probe.Files;
import patchproof.probe.Members;
import patchproof.probe.Shim;
import patchproof.probe.Status;

/** Prepends the last patch at every start. Each nested class adds one flaw. */
public class Flawed implements Shim {
    Context context;
    private boolean isLoaded;

    @Override
    public void attach(Application application, Context base) throws Exception {
        context = base;
        onAttach();
        isLoaded = getPatch().exists();
        if (isLoaded) {
            File compiled = new File(getPatch().getParentFile(), "compiled");
            DexElements.prepend(base.getClassLoader(), DexElements.open(getPatch(), compiled));
            onLoad();
        }
    }

    @Override
    public Status apply(Context context, File patch) throws Exception {
        rollBack(context);
        Files.write(getPatch(), Files.read(patch));
        onApply();
        return Status.active("saved");
    }

    @Override
    public Status status(Context context) {
        return isLoaded ? Status.active("loaded") : Status.inactive("no patch");
    }

    @Override
    public void rollBack(Context context) {
        Files.delete(getPatch().getParentFile());
    }

    File getPatch() {
        return new File(context.getFilesDir(), "flawed/patch.jar");
    }

    void onAttach() throws Exception {}

    void onLoad() throws Exception {}

    void onApply() throws Exception {}

    static final class Failure implements Runnable {
        @Override
        public void run() {
            throw new IllegalStateException("hidden failure");
        }
    }

    static final class QuietHandler implements Thread.UncaughtExceptionHandler {
        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            Process.killProcess(Process.myPid());
        }
    }

    public static class CrashesUnpatched extends Flawed {
        @Override
        void onAttach() {
            new Failure().run();
        }
    }

    public static class CrashesLate extends Flawed {
        @Override
        void onLoad() {
            new Handler().postDelayed(new Failure(), 3000);
        }
    }

    public static class HidesWorkerCrash extends Flawed {
        @Override
        void onApply() throws InterruptedException {
            Thread.setDefaultUncaughtExceptionHandler(new QuietHandler());
            Thread worker = new Thread(new Failure());
            worker.start();
            worker.join();
        }
    }

    public static class HidesApplyCrash extends Flawed {
        @Override
        void onApply() {
            Thread.currentThread().setUncaughtExceptionHandler(new QuietHandler());
            throw new OutOfMemoryError("hidden failure");
        }
    }

    public static class HidesOwnThreadCrash extends Flawed {
        @Override
        void onApply() throws InterruptedException {
            Thread worker = new Thread(new Failure());
            worker.setUncaughtExceptionHandler(new Thread.UncaughtExceptionHandler() {
                @Override
                public void uncaughtException(Thread thread, Throwable thrown) {}
            });
            worker.start();
            worker.join();
        }
    }

    public static class KillsItself extends Flawed {
        @Override
        void onLoad() {
            Process.killProcess(Process.myPid());
        }
    }

    /** Not a flaw: it stands for the kernel's low-memory killer, which also leaves no line in the log. */
    public static class IsKilledFromOutside extends Flawed {
        @Override
        void onLoad() throws Exception {
            new ProcessBuilder("/system/bin/sh", "-c", "kill -9 " + Process.myPid()).start().waitFor();
            Thread.sleep(1000);
        }
    }

    public static class DeletesFiles extends Flawed {
        @Override
        public void rollBack(Context context) {
            Files.delete(context.getFilesDir());
        }
    }

    public static class ClearsPreferences extends Flawed {
        @Override
        void onApply() {
            context.getSharedPreferences(context.getPackageName() + "_preferences", 0).edit().clear().commit();
        }
    }

    public static class ReplacesApplication extends Flawed {
        @Override
        void onLoad() {
            new Handler().post(new Runnable() {
                @Override
                public void run() {
                    try {
                        Members.set(Members.get(context, "mPackageInfo"), "mApplication", new Application());
                    } catch (ReflectiveOperationException e) {
                        throw new IllegalStateException(e);
                    }
                }
            });
        }
    }

    public static class LosesContextLoader extends Flawed {
        @Override
        void onLoad() {
            Thread.currentThread().setContextClassLoader(Object.class.getClassLoader());
        }
    }

    public static class StoresWorldWritable extends Flawed {
        @Override
        void onApply() {
            getPatch().setWritable(true, false);
        }
    }

    public static class LeaksPatches extends Flawed {
        @Override
        void onApply() throws Exception {
            File history = context.getDir("history", 0);
            Files.write(new File(history, "" + history.list().length), new byte[2048]);
        }
    }

    public static class AppliesSlowly extends Flawed {
        @Override
        void onApply() {
            SystemClock.sleep(25000);
        }
    }

    public static class StartsSlowly extends Flawed {
        @Override
        void onAttach() {
            SystemClock.sleep(5000);
        }
    }

    public static class WaitsAtStartup extends Flawed {
        @Override
        synchronized void onLoad() throws InterruptedException {
            wait(5000);
        }
    }

    /** Not a flaw: one slow start can be the device's fault. */
    public static class StartsSlowlyOnce extends Flawed {
        @Override
        void onLoad() throws Exception {
            if (new File(context.getFilesDir(), "started").createNewFile()) {
                SystemClock.sleep(5000);
            }
        }
    }
}
