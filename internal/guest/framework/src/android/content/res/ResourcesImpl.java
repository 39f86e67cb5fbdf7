package android.content.res;

import patchproof.Api;

/** Contains the AssetManager of a Resources. */
@Api(from = 24)
public class ResourcesImpl {
    AssetManager mAssets;

    ResourcesImpl(AssetManager assets) {
        mAssets = assets;
    }
}
