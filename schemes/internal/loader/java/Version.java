package patchproof.loader;

import android.content.Context;
import android.os.Build;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.ZipFile;
import patchproof.probe.DexElements;

/** One signed patch in the store: unpacked, compiled, and with a checksum of the result. */
abstract class Version {
    final File directory;
    /** The patch as it was delivered, from which the rest can be built again. */
    final File patch;
    final Code code;
    private final File checksum;

    Version(File directory) {
        this.directory = directory;
        patch = new File(directory, "patch.zip");
        code = new Code(new File(directory, "code"));
        checksum = new File(directory, "checksum");
    }

    /** Writes the files of code from zip, which has been verified. */
    abstract void unpack(Context context, ZipFile zip) throws IOException;

    /** Compiles code, and returns a class loader that has opened it. */
    abstract ClassLoader compile(Context context) throws Exception;

    /** Whether code is as install left it, so that loading it starts no compiler. */
    boolean isIntact() {
        try {
            return computeChecksum().equals(Streams.readText(checksum));
        } catch (IOException unreadable) {
            return false;
        }
    }

    /**
     * Builds this draft from source and makes it current; on failure the current patch stays. If isRepair, source is
     * the current patch's file. Returns the result of compile.
     */
    ClassLoader install(Context context, File source, boolean isRepair) throws Exception {
        Store store = new Store(context);
        try {
            ClassLoader loader = build(context, source);
            if (isRepair && !source.getParentFile().equals(store.getCurrent())) {
                throw new IOException("the patch was withdrawn or replaced during its repair");
            }
            store.publish(directory);
            return loader;
        } catch (InvalidPatchException e) {
            if (source.getParentFile().equals(store.getCurrent())) {
                store.withdraw();
            }
            throw e;
        } finally {
            store.releaseDraft();
        }
    }

    private ClassLoader build(Context context, File source) throws Exception {
        Streams.save(new FileInputStream(source), patch);
        ZipFile zip = SignedPatch.open(patch);
        try {
            unpack(context, zip);
        } finally {
            zip.close();
        }
        code.setReadOnly();
        ClassLoader loader = compile(context);
        verifyCompiled(loader);
        Streams.write(checksum, computeChecksum());
        return loader;
    }

    /** Dalvik throws nothing if its compiler died. ART loads the plain dex, and would try again at every start. */
    void verifyCompiled(ClassLoader loader) throws IOException, ReflectiveOperationException {
        boolean isOpen = DexElements.isOpen(loader) && DexElements.of(loader).length == code.listFiles().size();
        if (!isOpen || Code.COMPILES && !code.hasCompiledCode()) {
            throw new IOException("the patch's dex could not be compiled");
        }
    }

    /** A system update makes compiled code stale, so the fingerprint is included. */
    private String computeChecksum() throws IOException {
        CRC32 sum = new CRC32();
        updateChecksum(code.directory, sum);
        return Build.FINGERPRINT + " " + sum.getValue();
    }

    /** Skips the files that the runtime may write at any time. */
    private void updateChecksum(File file, CRC32 sum) throws IOException {
        if (file.getName().endsWith(".prof") || !Code.COMPILES && file.equals(code.oatDirectory)) {
            return;
        }
        File[] children = file.listFiles();
        if (children == null) {
            Streams.updateChecksum(file, 0, sum);
            return;
        }
        Arrays.sort(children);
        for (File child : children) {
            updateChecksum(child, sum);
        }
    }
}
