package patchproof.loader;

import android.app.Application;
import android.content.Context;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipFile;
import patchproof.probe.DexElements;
import patchproof.probe.Shim;
import patchproof.probe.Status;

/** Runs the app from small dex files in its own directory, which a patch replaces in place, unchecked. */
public class SliceShim implements Shim {
    private static final String SLICES = "assets/slices/";
    private static final String STATE = "state";
    private static final String PATCHED = "patched";

    private boolean patched;

    @Override
    public void attach(Application application, Context base) throws Exception {
        Store store = new Store(base);
        if (!new File(store.root, STATE).exists()) {
            rollBack(base);
            store.deleteOtherBases();
        }
        patched = PATCHED.equals(Streams.readText(new File(store.root, STATE)));
        DexElements.prepend(base.getClassLoader(), new Code(store.root).open());
        ResourceSwap.install(base, store.root);
        Delegate.start(base.getClassLoader());
    }

    @Override
    public Status apply(Context context, File delivered) throws IOException {
        writeSlices(context, delivered, PATCHED);
        return Status.active("slices replaced for the next start");
    }

    @Override
    public Status status(Context context) {
        return patched ? Status.active("patched slices loaded") : Status.inactive("no patch");
    }

    @Override
    public void rollBack(Context context) throws IOException {
        writeSlices(context, new File(context.getApplicationInfo().sourceDir), "base");
    }

    /** Writes the slices that from lists, taking missing ones from the APK. An unchanged one stays compiled. */
    private static void writeSlices(Context context, File from, String state) throws IOException {
        Code code = new Code(new Store(context).root);
        ZipFile source = new ZipFile(from);
        ZipFile apk = new ZipFile(context.getApplicationInfo().sourceDir);
        try {
            List<File> unused = new ArrayList<File>(code.listFiles());
            for (String name : Streams.readLines(source, SLICES + "list")) {
                ZipFile zip = source.getEntry(SLICES + name) != null ? source : apk;
                File slice = new File(code.directory, name);
                long expectedCrc = zip.getEntry(SLICES + name).getCrc();
                if (!unused.remove(slice) || Streams.updateChecksum(slice, 0, new CRC32()) != expectedCrc) {
                    Streams.save(Streams.open(zip, SLICES + name), slice);
                }
            }
            unused.add(ResourceSwap.getArchive(code.directory));
            for (File file : unused) {
                file.delete();
            }
            ResourceSwap.merge(source, apk, code.directory);
        } finally {
            apk.close();
            source.close();
        }
        code.setReadOnly();
        Streams.write(new File(code.directory, STATE), state);
    }
}
