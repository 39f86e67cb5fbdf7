package patchproof.mutation;

import android.app.Application;
import android.content.Context;
import java.io.File;
import java.io.IOException;
import patchproof.probe.Files;
import patchproof.probe.Status;

/** Flaws that destroy the user's files, preferences or databases. */
public final class UserData {
    private UserData() {}

    /** Deletes everything in the app's files directory but the stored patches. */
    static void deleteOtherFiles(Context context) {
        for (File file : context.getFilesDir().listFiles()) {
            if (!file.equals(Decorator.getPatchDirectory(context)) && Decorator.FLAWED) {
                Files.delete(file);
            }
        }
    }

    static void deleteDataDirectory(Context context, String name) {
        if (Decorator.FLAWED) {
            Files.delete(new File(Decorator.getDataDirectory(context), name));
        }
    }

    public static class RollbackDeletesFiles extends Decorator {
        @Override
        void onRollBack(Context context) {
            deleteOtherFiles(context);
        }
    }

    public static class RollbackDeletesPreferences extends Decorator {
        @Override
        void onRollBack(Context context) {
            deleteDataDirectory(context, "shared_prefs");
        }
    }

    public static class RollbackDeletesDatabases extends Decorator {
        @Override
        void onRollBack(Context context) {
            deleteDataDirectory(context, "databases");
        }
    }

    public static class SecondPatchDeletesFiles extends Decorator {
        @Override
        void onPatchAccepted(Context context, File patch) throws IOException {
            if (!getStateFile(context, "patched").createNewFile()) {
                deleteOtherFiles(context);
            }
        }
    }

    public static class RefusalDeletesFiles extends Decorator {
        @Override
        public Status apply(Context context, File patch) throws Exception {
            boolean isAccepted = false;
            try {
                Status status = super.apply(context, patch);
                isAccepted = hasState(status, "active");
                return status;
            } finally {
                if (!isAccepted) {
                    deleteOtherFiles(context);
                }
            }
        }
    }

    public static class UpgradeDeletesFiles extends Decorator {
        @Override
        public void attach(Application application, Context base) throws Exception {
            int version = base.getPackageManager().getPackageInfo(base.getPackageName(), 0).versionCode;
            if (getStateFile(base, "version" + version).createNewFile() && version > 1) {
                deleteOtherFiles(base);
            }
            super.attach(application, base);
        }
    }

    public static class OverwritesDefaultPreferences extends Decorator {
        @Override
        void onPatchAccepted(Context context, File patch) {
            String name = FLAWED ? context.getPackageName() + "_preferences" : "mutant";
            context.getSharedPreferences(name, Context.MODE_PRIVATE).edit().clear()
                    .putString("patch", patch.getName()).commit();
        }
    }

    public static class CrashGuardDeletesFiles extends Decorator {
        @Override
        public void attach(Application application, Context base) throws Exception {
            File wasPatched = getStateFile(base, "patched");
            super.attach(application, base);
            if (hasState(status(base), "active")) {
                wasPatched.createNewFile();
            } else if (isMainProcess(base) && wasPatched.delete() && hasState(status(base), "inactive")) {
                deleteOtherFiles(base);
            }
        }

        @Override
        void onRollBack(Context context) {
            getStateFile(context, "patched").delete();
        }
    }
}
