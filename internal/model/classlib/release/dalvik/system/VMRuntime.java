package dalvik.system;

import patchproof.Api;
import patchproof.builtin.Host;

public final class VMRuntime {
    private static final VMRuntime THE_ONE = new VMRuntime();

    private VMRuntime() {}

    public static VMRuntime getRuntime() { return THE_ONE; }

    public native void setTargetSdkVersion(int version);
    @Api(from = 21) public native int getTargetSdkVersion();
    @Api(from = 21) public static native String getCurrentInstructionSet();
    @Api(from = 29) public static native void setProcessDataDirectory(String dataDir);
    @Api(from = 29) public native void notifyStartupCompleted();
    private static native void setPrimaryApk(String path);

    @Api(from = 31)
    public static void registerAppInfo(
            String packageName, String currentProfile, String referenceProfile, String[] codePaths, int codePathsType) {
        if (codePathsType == 1 && codePaths.length > 0) {
            setPrimaryApk(codePaths[0]);
        }
    }

    @Api(from = 21)
    public String vmInstructionSet() {
        return getCurrentInstructionSet();
    }

    @Api(from = 21)
    public boolean is64Bit() {
        return getCurrentInstructionSet().endsWith("64");
    }

    public String vmVersion() { return System.getProperty("java.vm.version"); }

    public String vmLibrary() { return Host.api() < 21 ? "libdvm.so" : "libart.so"; }
}
