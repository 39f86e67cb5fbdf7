package patchproof.loader;

import android.content.Context;
import java.io.File;
import java.io.IOException;
import java.util.zip.ZipFile;

/** A patch whose diffs are merged into whole dex files, with its resources and native libraries. */
final class MergedVersion extends Version {
    final File libraries = new File(code.directory, "lib");
    /** Exists if the code was compiled with the interpret-only filter. */
    final File interpreted = new File(directory, "interpreted");
    private final boolean prefersQuickCompile;

    MergedVersion(File directory, boolean prefersQuickCompile) {
        super(directory);
        this.prefersQuickCompile = prefersQuickCompile;
    }

    @Override
    void unpack(Context context, ZipFile zip) throws IOException {
        ZipFile apk = new ZipFile(context.getApplicationInfo().sourceDir);
        File old = new File(directory, "old");
        try {
            for (String name : Streams.readLines(zip, "dex")) {
                Streams.save(Streams.openOldDex(apk, name), old);
                DexMerge.merge(old, Streams.open(zip, "diff/" + name), new File(code.directory, name));
            }
            ResourceSwap.merge(zip, apk, code.directory);
            Libraries.unpack(zip, libraries);
        } finally {
            old.delete();
            apk.close();
        }
    }

    @Override
    ClassLoader compile(Context context) throws IOException, InterruptedException {
        if (prefersQuickCompile && Code.COMPILES_FULLY && code.compile("interpret-only")) {
            interpreted.createNewFile();
        }
        return code.open();
    }
}
