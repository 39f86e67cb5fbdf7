package android.content.pm;

import patchproof.guest.Fields;

public class ApplicationInfo extends PackageItemInfo {
    public static final int FLAG_DEBUGGABLE = 2;

    public String className;
    public String processName;
    public String sourceDir;
    public String publicSourceDir;
    public String[] splitSourceDirs;
    public String[] splitPublicSourceDirs;
    public String[] sharedLibraryFiles;
    public String dataDir;
    public String nativeLibraryDir;
    public int targetSdkVersion;
    public int flags;
    public int uid;

    public ApplicationInfo() {}

    /** Reads the guest's description of an app. */
    public ApplicationInfo(Fields fields) {
        packageName = processName = fields.next();
        className = name = fields.next();
        sourceDir = publicSourceDir = fields.next();
        dataDir = fields.next();
        nativeLibraryDir = fields.next();
        targetSdkVersion = fields.nextInt();
        flags = fields.nextInt();
        uid = fields.nextInt();
        splitSourceDirs = splitPublicSourceDirs = parsePathList(fields.next());
        sharedLibraryFiles = parsePathList(fields.next());
    }

    /** Splits paths at its colons. As on a device, an empty list is null. */
    private static String[] parsePathList(String paths) {
        return paths == null ? null : paths.split(":");
    }
}
