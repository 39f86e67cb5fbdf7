package patchproof.loader;

import android.content.Context;
import java.io.File;
import java.io.IOException;
import patchproof.probe.Files;

/** The basic class-loader patch: keep the file, and put it first at every start. */
public class PrependShim extends ColdShim {
    @Override
    void store(Context context, File delivered) throws IOException {
        Files.write(new File(getDirectory(context), "patch.jar"), Files.read(delivered));
    }
}
