package android.content.res;

/** Identifies an entry of the ResourcesManager. */
public final class ResourcesKey {
    public final String mResDir;

    public ResourcesKey(String resourceDirectory) {
        mResDir = resourceDirectory;
    }
}
