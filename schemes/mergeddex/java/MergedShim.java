package patchproof.loader;

import android.app.Application;
import android.content.Context;
import android.os.Build;
import android.os.Handler;
import android.util.Log;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import patchproof.probe.Status;

/** Loads whole new dex files, which the :patch process has merged and compiled. */
public class MergedShim extends VerifiedShim {
    private static final int APP_IMAGE_API = 24;
    /** How long after a start the full compile of an interpreted patch begins. */
    private static final int FULL_COMPILE_DELAY_MILLIS = 30000;

    private Job job;

    @Override
    public void attach(Application application, Context base) throws Exception {
        // The :patch process runs none of the app's code, so it works even when that crashes at start.
        if (getProcessName().endsWith(":patch")) {
            return;
        }
        job = new Job(base);
        super.attach(application, base);
        Delegate.start(base.getClassLoader());
    }

    private static String getProcessName() throws ReflectiveOperationException {
        return (String) Class.forName("android.app.ActivityThread").getMethod("currentProcessName").invoke(null);
    }

    @Override
    Version getVersion(File directory) {
        return new MergedVersion(directory, false);
    }

    @Override
    void load(final Context base, Version stored) throws IOException, ReflectiveOperationException {
        final MergedVersion version = (MergedVersion) stored;
        ClassLoader original = base.getClassLoader();
        ClassLoader donor = version.code.open();
        ResourceSwap.install(base, version.code.directory);
        if (Build.VERSION.SDK_INT >= APP_IMAGE_API) {
            // The app image has already filled the original loader's class table.
            LoaderSwap.replace(base, new AppLoader(base, donor, version.libraries));
        } else {
            SharedLibraries.insertAfter(base, original, donor);
            if (version.libraries.exists()) {
                Libraries.prepend(original, version.libraries);
            }
        }
        if (version.interpreted.exists()) {
            new Handler().postDelayed(new Runnable() {
                @Override
                public void run() {
                    startRepair(base, version);
                }
            }, FULL_COMPILE_DELAY_MILLIS);
        }
    }

    @Override
    void startRepair(Context base, Version version) {
        try {
            if (!job.isRunning()) {
                job.start(version.patch, true);
            }
        } catch (IOException | IllegalStateException e) {
            // From API 26 an app in the background may not start a service. The next start tries again.
            Log.w(TAG, "cannot start the repair of " + version.directory, e);
        }
    }

    @Override
    boolean isRepairing() {
        return job.isRunning();
    }

    @Override
    public Status apply(Context context, File delivered) throws IOException {
        job.await();
        File inbox = new File(new Store(context).root, "inbox");
        try {
            Streams.save(new FileInputStream(delivered), inbox);
            job.start(inbox, false);
            String failure = job.await();
            return failure.isEmpty() ? Status.active("merged for the next start") : Status.inactive(failure);
        } finally {
            inbox.delete();
        }
    }
}
