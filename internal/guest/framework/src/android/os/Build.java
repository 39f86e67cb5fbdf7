package android.os;

import patchproof.Api;
import patchproof.guest.Channel;

/**
 * The device's identity. Both initialisers throw until the channel is open, which keeps dex2oat
 * from storing empty values in the boot image.
 */
public class Build {
    public static final String FINGERPRINT = Channel.fingerprint.toString();
    public static final String CPU_ABI = Channel.abi;
    public static final String CPU_ABI2 = "";
    @Api(from = 21)
    public static String[] SUPPORTED_ABIS;
    public static final String BRAND = "patchproof";
    public static final String MANUFACTURER = "patchproof";
    public static final String MODEL = "guest";
    public static final String DEVICE = "guest";
    public static final String PRODUCT = "guest";
    public static final String TYPE = "userdebug";

    static {
        if (Channel.api >= Channel.LOLLIPOP) {
            SUPPORTED_ABIS = new String[] {CPU_ABI};
        }
    }

    public static class VERSION {
        public static final String RELEASE = Channel.release.toString();
        public static final int SDK_INT = Channel.api;
        @Api(from = 23)
        public static final int PREVIEW_SDK_INT = 0;
        public static final String CODENAME = "REL";
    }
}
