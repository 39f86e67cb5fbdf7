package dalvik.system;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import patchproof.Api;
import patchproof.builtin.Files;

public final class DexFile {
    @Api(to = 20) private int mCookie$v19;
    @Api(from = 21, to = 22) private long mCookie$v21;
    @Api(from = 23) private Object mCookie$v23;
    @Api(from = 24) private Object mInternalCookie;
    private final String mFileName;

    public DexFile(File file) throws IOException { this(file.getPath()); }

    public DexFile(String name) throws IOException { this(name, null, null, null); }

    DexFile(String source, String output, ClassLoader loader, DexPathList.Element[] elements) throws IOException {
        String folder = output == null ? null : new File(output).getParent();
        if (folder != null && Files.isForeign(folder)) {
            throw new IllegalArgumentException("Optimized data directory " + folder
                    + " is not owned by the current user."
                    + " Shared storage cannot protect your application from code injection attacks.");
        }
        openDexFileNative(new File(source).getAbsolutePath(),
                output == null ? null : new File(output).getAbsolutePath(), loader, elements);
        mFileName = source;
    }

    @Api(from = 26)
    DexFile(ByteBuffer buffer) throws IOException {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        openBytes(bytes);
        mFileName = null;
    }

    /** Sets the cookie. */
    private native void openDexFileNative(
            String source, String output, ClassLoader loader, DexPathList.Element[] elements) throws IOException;
    private native void openBytes(byte[] bytes) throws IOException;
    private native String[] classNames();
    @Api(from = 29) static native void verifyInBackground(ClassLoader loader);
    public static native boolean isDexOptNeeded(String name) throws IOException;
    /** Returns null, with the reason added to suppressed, for a class whose supertypes are missing. */
    public native Class<?> loadClassBinaryName(String name, ClassLoader loader, List<Throwable> suppressed);
    public native void close() throws IOException;

    public static DexFile loadDex(String source, String output, int flags) throws IOException {
        return new DexFile(source, output, null, null);
    }

    @Api(from = 24)
    static DexFile loadDex(String source, String output, int flags, ClassLoader loader, DexPathList.Element[] elements)
            throws IOException {
        return new DexFile(source, output, loader, elements);
    }

    public Class<?> loadClass(String name, ClassLoader loader) { return loadClassBinaryName(name, loader, null); }

    public String getName() { return mFileName; }

    public Enumeration<String> entries() { return Collections.enumeration(Arrays.asList(classNames())); }

    @Api(from = 21)
    public String toString() {
        return mFileName != null ? mFileName : "InMemoryDexFile";
    }
}
