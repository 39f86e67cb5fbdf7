package patchproof.loader;

import android.app.Application;
import android.content.Context;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import patchproof.probe.DexElements;
import patchproof.probe.Files;
import patchproof.probe.Status;

/** Has the runtime optimize the base's code anew, with the patch's classes in place of the old ones. */
public class StrippedShim extends ColdShim {
    private static final String EARLY = "early";
    private static final String UNFLAG = "unflag";

    @Override
    File getDirectory(Context context) {
        Store store = new Store(context);
        File current = store.getCurrent();
        return current == null ? new File(store.root, "none") : current;
    }

    @Override
    void store(Context context, File delivered) throws IOException {
        Store store = new Store(context);
        File draft = store.createDraft();
        File copy = new File(draft, "patch.zip");
        Streams.save(new FileInputStream(delivered), copy);
        ZipFile patch = SignedPatch.open(copy);
        ZipFile apk = new ZipFile(context.getApplicationInfo().sourceDir);
        try {
            if (Code.ON_DALVIK) {
                strip(patch, apk, draft);
            } else {
                pack(patch, apk, draft);
            }
            String list = Code.ON_DALVIK ? UNFLAG : EARLY;
            Streams.save(Streams.open(patch, list), new File(draft, list));
        } finally {
            apk.close();
            patch.close();
        }
        copy.delete();
        new Code(draft).setReadOnly();
        store.publish(draft);
        store.releaseDraft();
    }

    /** A class that uses one which has gone from its dex is no longer pre-verified. */
    private static void strip(ZipFile patch, ZipFile apk, File directory) throws IOException {
        Streams.save(Streams.open(patch, "classes.dex"), new File(directory, "0-patch.dex"));
        for (int i = 0; apk.getEntry(Streams.formatDexName(i)) != null; i++) {
            String name = Streams.formatDexName(i);
            Set<Integer> removed = new HashSet<Integer>();
            for (String index : Streams.readLines(patch, "strip/" + name)) {
                removed.add(Integer.parseInt(index));
            }
            File dex = new File(directory, name);
            Streams.save(Streams.open(apk, name), dex);
            if (ClassDefs.remove(dex, removed) == 0) {
                dex.delete();
            }
        }
    }

    /** dex2oat compiles the dex files of one zip together, and takes each class from the first that has it. */
    private static void pack(ZipFile patch, ZipFile apk, File directory) throws IOException {
        ZipOutputStream out = new ZipOutputStream(Streams.create(new File(directory, "all.jar")));
        try {
            out.putNextEntry(new ZipEntry(Streams.formatDexName(0)));
            Streams.copy(Streams.open(patch, "classes.dex"), out);
            for (int i = 0; apk.getEntry(Streams.formatDexName(i)) != null; i++) {
                out.putNextEntry(new ZipEntry(Streams.formatDexName(i + 1)));
                Streams.copy(Streams.open(apk, Streams.formatDexName(i)), out);
            }
        } finally {
            out.close();
        }
    }

    /** Whatever can fail comes first, so that the app gets all of the patch or none. */
    @Override
    Status install(Application application, Context base, ClassLoader donor) throws Exception {
        File directory = getDirectory(base);
        if (!DexElements.isOpen(donor) || DexElements.of(donor).length != new Code(directory).listFiles().size()) {
            return Status.inactive("a dex of the patch could not be opened");
        }
        // On ART the zip has a second copy of the classes that are already running, which must stay unused.
        for (String name : Streams.readText(new File(directory, Code.ON_DALVIK ? UNFLAG : EARLY)).split("\n")) {
            if (!name.isEmpty()) {
                Class<?> early = Class.forName(name, false, base.getClassLoader());
                if (Code.ON_DALVIK) {
                    new Dalvik().clearPreverified(early);
                }
            }
        }
        return super.install(application, base, donor);
    }

    @Override
    public void rollBack(Context context) {
        Files.delete(new Store(context).root);
    }
}
