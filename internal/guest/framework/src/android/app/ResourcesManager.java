package android.app;

import android.content.res.Resources;
import android.content.res.ResourcesImpl;
import android.content.res.ResourcesKey;
import android.util.ArrayMap;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import patchproof.Api;
import patchproof.guest.Channel;

/** Lists the process's Resources, in the fields in which patch loaders look for them. */
public class ResourcesManager {
    private static final int FIRST_API_WITH_LOCK = 31;
    private static ResourcesManager sResourcesManager;

    @Api(to = 23)
    private ArrayMap<ResourcesKey, WeakReference<Resources>> mActiveResources;
    @Api(from = 24)
    private ArrayList<WeakReference<Resources>> mResourceReferences;
    @Api(from = 24)
    private ArrayMap<ResourcesKey, WeakReference<ResourcesImpl>> mResourceImpls;
    @Api(from = FIRST_API_WITH_LOCK)
    private Object mLock;

    private ResourcesManager(LoadedApk app) {
        ResourcesKey key = new ResourcesKey(app.getInitialResDir());
        Resources resources = app.getResources();
        if (Channel.api < Channel.NOUGAT) {
            mActiveResources = new ArrayMap<ResourcesKey, WeakReference<Resources>>();
            mActiveResources.put(key, new WeakReference<Resources>(resources));
            return;
        }
        mResourceReferences = new ArrayList<WeakReference<Resources>>();
        mResourceReferences.add(new WeakReference<Resources>(resources));
        mResourceImpls = new ArrayMap<ResourcesKey, WeakReference<ResourcesImpl>>();
        mResourceImpls.put(key, new WeakReference<ResourcesImpl>(resources.getImpl()));
        if (Channel.api >= FIRST_API_WITH_LOCK) {
            mLock = new Object();
        }
    }

    public static synchronized ResourcesManager getInstance() {
        if (sResourcesManager == null) {
            sResourcesManager = new ResourcesManager(ActivityThread.currentActivityThread().mBoundApplication.info);
        }
        return sResourcesManager;
    }
}
