package com.example;

import android.app.Application;
import android.content.Context;
import java.io.File;
import java.io.IOException;
import patchproof.probe.DexElements;
import patchproof.probe.Files;
import patchproof.probe.Shim;
import patchproof.probe.Status;

/** Keeps one patch and loads it at every start. Replace each body with calls to your SDK. */
public class ExampleShim implements Shim {
    private boolean loaded;

    /** Runs in attachBaseContext, in every process: start your SDK here. */
    @Override
    public void attach(Application application, Context base) throws Exception {
        if (patch(base).exists()) {
            ClassLoader donor = DexElements.open(patch(base), new File(folder(base), "compiled"));
            loaded = DexElements.isOpen(donor);
            if (loaded) {
                DexElements.prepend(base.getClassLoader(), donor);
            }
        }
    }

    /** Runs on a worker thread. Return only when the app may be restarted. */
    @Override
    public Status apply(Context context, File delivered) throws IOException {
        rollBack(context);
        Files.write(patch(context), Files.read(delivered));
        return Status.active("saved for the next start");
    }

    /** What your SDK believes. The report shows it beside what the probe saw. */
    @Override
    public Status status(Context context) {
        return loaded ? Status.active("patch loaded") : Status.inactive("no patch");
    }

    @Override
    public void rollBack(Context context) {
        Files.delete(folder(context));
    }

    private static File folder(Context context) {
        return new File(context.getFilesDir(), "example");
    }

    private static File patch(Context context) {
        return new File(folder(context), "patch.jar");
    }
}
