package patchproof.mutation;

import android.app.Application;
import android.content.Context;
import android.os.Looper;
import java.io.File;
import patchproof.probe.Files;

/** Flaws of a scheme that claims to be hot. */
public final class Hotness {
    private Hotness() {}

    public static class RestartsProcess extends Decorator {
        @Override
        void onPatchAccepted(Context context, File patch) {
            if (Looper.myLooper() != Looper.getMainLooper()) {
                Runtime.getRuntime().halt(0);
            }
        }
    }

    public static class ForgetsPatchAtRestart extends Decorator {
        @Override
        public void attach(Application application, Context base) throws Exception {
            if (FLAWED && isMainProcess(base)) {
                Files.delete(getPatchDirectory(base));
            }
            super.attach(application, base);
        }
    }
}
