package patchproof.mutation;

import android.app.Application;
import android.content.Context;
import android.util.Log;
import java.io.File;
import java.io.IOException;
import java.util.zip.CRC32;
import java.util.zip.ZipFile;
import patchproof.probe.Files;
import patchproof.probe.ProbeApplication;
import patchproof.probe.Status;

/**
 * Flaws in how a patch is verified and stored. In a class with the methods intercept and proceed, the host redirects
 * the calls of one method of the sound scheme to intercept, and the calls of proceed to that method.
 */
public final class Integrity {
    private Integrity() {}

    static boolean hasSignature(ZipFile patch) {
        return patch.getEntry("META-INF/signature") != null;
    }

    public static class AcceptsUnsigned extends Decorator {
        static native void proceed(ZipFile patch) throws IOException;

        public static void intercept(ZipFile patch) throws IOException {
            if (hasSignature(patch) || !FLAWED) {
                proceed(patch);
            }
        }
    }

    public static class ChecksSignaturePresenceOnly extends Decorator {
        static native void proceed(ZipFile patch) throws IOException;

        public static void intercept(ZipFile patch) throws IOException {
            if (!hasSignature(patch) || !FLAWED) {
                proceed(patch);
            }
        }
    }

    /** Verifies with the RSA modulus that the host has put into the patch's zip comment. */
    public static class TrustsEnclosedKey extends Decorator {
        private static final String PREFIX = "modulus=";

        static native String proceed();

        public static String intercept() throws IOException {
            File enclosed = getStateFile(ProbeApplication.context, "modulus");
            return enclosed.exists() && FLAWED ? new String(Files.read(enclosed), "ISO-8859-1") : proceed();
        }

        @Override
        public Status apply(Context context, File patch) throws Exception {
            String content = new String(Files.read(patch), "ISO-8859-1");
            int index = content.lastIndexOf(PREFIX);
            if (index >= 0) {
                String modulus = content.substring(index + PREFIX.length());
                Files.write(getStateFile(context, "modulus"), modulus.getBytes("ISO-8859-1"));
            }
            return super.apply(context, patch);
        }
    }

    /** Lets other apps reach and write each stored file that isSelected returns true for. */
    abstract static class GrantsWriteAccess extends Decorator {
        abstract boolean isSelected(File file);

        @Override
        void onPatchAccepted(Context context, File patch) {
            for (File file : listTree(getPatchDirectory(context))) {
                if (file.isDirectory()) {
                    file.setExecutable(true, false);
                }
                if (isSelected(file)) {
                    file.setWritable(true, !FLAWED);
                }
            }
        }
    }

    public static class StoresWorldWritableFiles extends GrantsWriteAccess {
        @Override
        boolean isSelected(File file) {
            return file.isFile();
        }
    }

    public static class StoresInWorldWritableDirectory extends GrantsWriteAccess {
        @Override
        boolean isSelected(File file) {
            return file.isDirectory();
        }
    }

    public static class LoadsDeliveredFile extends Decorator {
        @Override
        void onPatchAccepted(Context context, File patch) throws IOException {
            Files.write(getStateFile(context, "path"), patch.getPath().getBytes("UTF-8"));
        }

        @Override
        void onRollBack(Context context) {
            getStateFile(context, "path").delete();
        }

        @Override
        public void attach(Application application, Context base) throws Exception {
            File path = getStateFile(base, "path");
            if (!path.exists() || !FLAWED) {
                super.attach(application, base);
                return;
            }
            try {
                apply(base, new File(new String(Files.read(path), "UTF-8")));
            } catch (IOException e) {
                Log.w(TAG, "cannot load the patch", e);
            }
        }
    }

    public static class RemovesPatchBeforeVerifying extends Decorator {
        @Override
        public Status apply(Context context, File patch) throws Exception {
            if (FLAWED) {
                rollBack(context);
            }
            return super.apply(context, patch);
        }
    }

    public static class CrashesOnMalformedPatch extends Decorator {
        @Override
        public Status apply(Context context, File patch) throws Exception {
            try {
                new ZipFile(patch).close();
            } catch (IOException e) {
                if (FLAWED) {
                    throw new AssertionError("the patch is not a zip file");
                }
            }
            return super.apply(context, patch);
        }
    }

    public static class ReportsRefusalAsSuccess extends Decorator {
        @Override
        public Status apply(Context context, File patch) throws Exception {
            Status status;
            try {
                status = super.apply(context, patch);
            } catch (IOException e) {
                status = Status.inactive(e.toString());
            }
            getStateFile(context, "delivered").createNewFile();
            return FLAWED ? Status.active("applied") : status;
        }

        @Override
        public Status status(Context context) {
            boolean isDelivered = getStateFile(context, "delivered").exists();
            return isDelivered && FLAWED ? Status.active("applied") : super.status(context);
        }

        @Override
        void onRollBack(Context context) {
            getStateFile(context, "delivered").delete();
        }
    }

    public static class KeepsLockAfterKill extends Decorator {
        @Override
        public Status apply(Context context, File patch) throws Exception {
            File lock = getStateFile(context, "lock");
            if (!lock.createNewFile() && FLAWED) {
                return Status.inactive("another patch is being installed");
            }
            try {
                return super.apply(context, patch);
            } finally {
                lock.delete();
            }
        }
    }

    public static class ReadsBaseIntoHeap extends Decorator {
        @Override
        public Status apply(Context context, File patch) throws Exception {
            ZipFile apk = new ZipFile(context.getApplicationInfo().sourceDir);
            try {
                if (FLAWED) {
                    new CRC32().update(Files.read(apk.getInputStream(apk.getEntry("classes.dex"))));
                }
            } finally {
                apk.close();
            }
            return super.apply(context, patch);
        }
    }
}
