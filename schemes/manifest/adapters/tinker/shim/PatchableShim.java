package adapter.tinker;

import android.app.Application;
import android.content.Context;
import android.os.Build;
import android.os.Looper;
import com.tencent.tinker.lib.library.TinkerLoadLibrary;
import com.tencent.tinker.lib.patch.UpgradePatch;
import com.tencent.tinker.lib.service.PatchResult;
import com.tencent.tinker.lib.tinker.Tinker;
import com.tencent.tinker.loader.shareutil.ShareConstants;
import com.tencent.tinker.loader.shareutil.SharePatchFileUtil;
import java.io.File;
import java.util.concurrent.TimeUnit;
import patchproof.probe.Shim;
import patchproof.probe.Status;

/** Calls Tinker's library. It is loaded by the patched class loader, as that library is. */
public class PatchableShim implements Shim {
    private static final int MERGE_TIMEOUT_SECONDS = 100;

    @Override
    public void attach(Application application, Context base) {
        Tinker tinker = Tinker.with(application);
        if (tinker.isTinkerLoaded() && tinker.getTinkerLoadResultIfPresent().libs != null) {
            TinkerLoadLibrary.installNavitveLibraryABI(application, Build.CPU_ABI);
        }
    }

    @Override
    public Status apply(Context context, File patch) throws Exception {
        File copy = new File(context.getFilesDir(), patch.getName()); // Tinker deletes it after a merge
        SharePatchFileUtil.copyFileUsingStream(patch, copy);
        try {
            return Looper.myLooper() == Looper.getMainLooper() ? mergeOnThisThread(context, copy)
                    : mergeInPatchProcess(context, copy);
        } finally {
            SharePatchFileUtil.safeDeleteFile(copy);
        }
    }

    /** The result service cannot start while the main thread is blocked. */
    private static Status mergeOnThisThread(Context context, File patch) {
        boolean isMerged = new UpgradePatch().tryPatch(context, patch.getPath(), false, new PatchResult());
        return isMerged ? Status.active("merged") : Status.inactive("tryPatch returned false");
    }

    private static Status mergeInPatchProcess(Context context, File patch) throws InterruptedException {
        ResultService.RESULTS.clear();
        int code = Tinker.with(context).getPatchListener().onPatchReceived(patch.getPath());
        if (code == ShareConstants.ERROR_PATCH_ALREADY_APPLY) {
            return Status.active("already merged");
        } else if (code != ShareConstants.ERROR_PATCH_OK) {
            return Status.inactive("onPatchReceived returned " + code);
        }
        PatchResult result = ResultService.RESULTS.poll(MERGE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        if (result == null) {
            return Status.inactive("no result after " + MERGE_TIMEOUT_SECONDS + " s");
        }
        return result.isSuccess ? Status.active("merged")
                : Status.inactive(result.e == null ? "the merge failed" : "the merge failed: " + result.e);
    }

    @Override
    public Status status(Context context) {
        Tinker tinker = Tinker.with(context);
        return tinker.isTinkerLoaded() ? Status.active("loaded")
                : Status.inactive("load code " + tinker.getTinkerLoadResultIfPresent().loadCode);
    }

    @Override
    public void rollBack(Context context) {
        Tinker.with(context).cleanPatch();
    }
}
