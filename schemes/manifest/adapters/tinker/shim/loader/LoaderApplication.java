package adapter.tinker.loader;

import com.tencent.tinker.loader.app.TinkerApplication;
import com.tencent.tinker.loader.shareutil.ShareConstants;

/** The superclass of the app's Application. This package is loaded before a patch, and is never part of one. */
public class LoaderApplication extends TinkerApplication {
    public LoaderApplication() {
        super(ShareConstants.TINKER_ENABLE_ALL, "adapter.tinker.InstallingApplicationLike");
    }
}
