package adapter.tinker;

import android.app.Application;
import android.content.Context;
import android.content.Intent;
import com.tencent.tinker.entry.DefaultApplicationLike;
import com.tencent.tinker.lib.listener.DefaultPatchListener;
import com.tencent.tinker.lib.patch.UpgradePatch;
import com.tencent.tinker.lib.reporter.DefaultLoadReporter;
import com.tencent.tinker.lib.reporter.DefaultPatchReporter;
import com.tencent.tinker.lib.tinker.TinkerInstaller;

/** Installs Tinker with its default components, except for the result service. */
public class InstallingApplicationLike extends DefaultApplicationLike {
    public InstallingApplicationLike(Application application, int flags, boolean verifiesOnLoad,
            long startElapsedTime, long startMillisTime, Intent loadResult) {
        super(application, flags, verifiesOnLoad, startElapsedTime, startMillisTime, loadResult);
    }

    @Override
    public void onBaseContextAttached(Context base) {
        Application application = getApplication();
        TinkerInstaller.install(this, new DefaultLoadReporter(application), new DefaultPatchReporter(application),
                new DefaultPatchListener(application), ResultService.class, new UpgradePatch());
    }
}
