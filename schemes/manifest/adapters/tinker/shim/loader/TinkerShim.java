package adapter.tinker.loader;

import android.app.Application;
import android.content.Context;
import java.io.File;
import patchproof.probe.Shim;
import patchproof.probe.Status;

/** Delegates to PatchableShim. A loader class must not reference Tinker's library, which a patch may replace. */
public class TinkerShim implements Shim {
    private Shim delegate;

    @Override
    public void attach(Application application, Context base) throws Exception {
        delegate = (Shim) base.getClassLoader().loadClass("adapter.tinker.PatchableShim").newInstance();
        delegate.attach(application, base);
    }

    @Override
    public Status apply(Context context, File patch) throws Exception {
        return delegate.apply(context, patch);
    }

    @Override
    public Status status(Context context) {
        return delegate.status(context);
    }

    @Override
    public void rollBack(Context context) throws Exception {
        delegate.rollBack(context);
    }
}
