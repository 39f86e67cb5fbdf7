package patchproof.loader;

import android.app.IntentService;
import android.content.Intent;
import android.util.Log;
import java.io.File;
import java.io.IOException;

/** Merges and compiles in a process of its own, where a slow or dying compiler blocks nothing. */
public class PatchService extends IntentService {
    public PatchService() {
        super("patch");
    }

    @Override
    protected void onHandleIntent(Intent intent) {
        Job job = new Job(this);
        try {
            job.claim();
            job.finish(install(new File(intent.getStringExtra(Job.SOURCE)), intent.getBooleanExtra(Job.REPAIR, false)));
        } catch (IOException e) {
            Log.w(VerifiedShim.TAG, "cannot write the job's state", e);
        }
    }

    /** Returns the reason for a failure, or an empty string. */
    private String install(File source, boolean isRepair) {
        try {
            new MergedVersion(new Store(this).createDraft(), !isRepair).install(this, source, isRepair);
            return "";
        } catch (Exception | OutOfMemoryError e) {
            Log.w(VerifiedShim.TAG, "cannot install " + source, e);
            return e.toString();
        }
    }
}
