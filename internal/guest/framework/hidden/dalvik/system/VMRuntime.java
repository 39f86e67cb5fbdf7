package dalvik.system;

/** The members of the runtime's own class that the framework calls and android.jar hides. */
public final class VMRuntime {
    public static native VMRuntime getRuntime();

    public native void setTargetSdkVersion(int version);

    public static native void setProcessDataDirectory(String dataDir);

    public static native void registerAppInfo(
            String packageName, String currentProfile, String referenceProfile, String[] codePaths, int codePathsType);

    public native void notifyStartupCompleted();
}
