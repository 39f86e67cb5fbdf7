package patchproof.loader;

import android.content.Context;
import java.io.File;
import java.io.IOException;
import java.util.zip.ZipFile;

/** A patch with one dex, which runs in a child of the app's loader. */
final class DispatchVersion extends Version {
    DispatchVersion(File directory) {
        super(directory);
    }

    @Override
    void unpack(Context context, ZipFile zip) throws IOException {
        String name = Streams.formatDexName(0);
        Streams.save(Streams.open(zip, name), new File(code.directory, name));
    }

    /** From API 26 compiled code is valid only under the parent loader that it was compiled with. */
    @Override
    ClassLoader compile(Context context) {
        return code.openAsChild(context.getClassLoader());
    }
}
