package adapter.tinker;

import com.tencent.tinker.lib.service.DefaultTinkerResultService;
import com.tencent.tinker.lib.service.PatchResult;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Cleans up as Tinker's default service does, and passes the result to the shim instead of killing the app. */
public class ResultService extends DefaultTinkerResultService {
    static final BlockingQueue<PatchResult> RESULTS = new LinkedBlockingQueue<PatchResult>();

    @Override
    public void onPatchResult(PatchResult result) {
        super.onPatchResult(result);
        RESULTS.add(result);
    }

    @Override
    public boolean checkIfNeedKill(PatchResult result) {
        return false;
    }
}
