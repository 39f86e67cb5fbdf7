package adapter.robust;

import android.app.Application;
import android.content.Context;
import com.meituan.robust.Patch;
import com.meituan.robust.PatchExecutor;
import com.meituan.robust.PatchManipulate;
import com.meituan.robust.RobustCallBack;
import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import patchproof.probe.Files;
import patchproof.probe.Shim;
import patchproof.probe.Status;

/** Stores one patch, and applies it in every process. Robust leaves storage and verification to the app. */
public class RobustShim extends PatchManipulate implements Shim, RobustCallBack {
    /** Patch.getTempPath appends this to the path that it was given. */
    private static final String PATCH_SUFFIX = "_temp.jar";

    private volatile boolean isApplied;
    private volatile String lastMessage = "no patch";

    @Override
    public void attach(Application application, Context base) throws IOException {
        applyStoredPatch(base);
    }

    @Override
    public Status apply(Context context, File patch) throws IOException {
        rollBack(context);
        // A process caches a dex file by its path, so each patch gets a new one.
        File stored = new File(getVersionDirectory(context), patch.getName().replace('.', '-') + PATCH_SUFFIX);
        Files.write(stored, Files.read(patch));
        stored.setReadOnly(); // required from Android 14
        applyStoredPatch(context);
        if (!isApplied) {
            rollBack(context);
        }
        return status(context);
    }

    @Override
    public Status status(Context context) {
        return isApplied ? Status.active("applied") : Status.inactive(lastMessage);
    }

    @Override
    public void rollBack(Context context) {
        Files.delete(getVersionDirectory(context).getParentFile());
        // PatchExecutor compiles each patch into a directory of its own, and deletes none.
        for (File file : new File(context.getApplicationInfo().dataDir).listFiles()) {
            if (file.getName().startsWith("app_patch_cache")) {
                Files.delete(file);
            }
        }
    }

    /** Method numbers differ between builds, so a patch is stored for the APK that was installed when it arrived. */
    private static File getVersionDirectory(Context context) {
        File apk = new File(context.getApplicationInfo().sourceDir);
        return new File(context.getFilesDir(), "robust/" + apk.length() + "-" + apk.lastModified());
    }

    private void applyStoredPatch(Context base) {
        isApplied = false;
        new EarlyPatchExecutor(base, this).run();
    }

    /** PatchExecutor uses the application context, which is null during attachBaseContext. */
    private static class EarlyPatchExecutor extends PatchExecutor {
        EarlyPatchExecutor(Context base, RobustShim shim) {
            super(base, shim, shim);
            context = base;
        }
    }

    @Override
    protected List<Patch> fetchPatchList(Context context) {
        File[] files = getVersionDirectory(context).listFiles();
        for (int i = 0; files != null && i < files.length; i++) {
            String path = files[i].getPath();
            if (path.endsWith(PATCH_SUFFIX)) {
                Patch patch = new Patch();
                patch.setName(files[i].getName());
                patch.setMd5("");
                patch.setTempPath(path.substring(0, path.length() - PATCH_SUFFIX.length()));
                patch.setPatchesInfoImplClassFullName("app.robust.PatchesInfoImpl");
                return Collections.singletonList(patch);
            }
        }
        return null;
    }

    /** Robust's patches are unsigned. Put your app's verification here: without one, the integrity cases fail. */
    @Override
    protected boolean verifyPatch(Context context, Patch patch) {
        return true;
    }

    @Override
    protected boolean ensurePatchExist(Patch patch) {
        return true;
    }

    @Override
    public void onPatchListFetched(boolean result, boolean isNet, List<Patch> patches) {}

    @Override
    public void onPatchFetched(boolean result, boolean isNet, Patch patch) {}

    @Override
    public void onPatchApplied(boolean result, Patch patch) {
        isApplied = result;
    }

    @Override
    public void logNotify(String message, String location) {
        lastMessage = message;
    }

    @Override
    public void exceptionNotify(Throwable exception, String location) {
        lastMessage = exception.toString();
    }
}
