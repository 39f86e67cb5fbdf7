package patchproof.loader;

import android.app.Application;
import android.content.Context;
import android.util.Log;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import patchproof.probe.DexElements;
import patchproof.probe.Files;

/** Loads the dex that holds the class which every constructor names, and then the patch. */
public class HackShim extends ColdShim {
    /** Guards the constructors' reference, so that it is verified and never run. */
    public static boolean never;

    @Override
    public void attach(Application application, Context base) throws Exception {
        File directory = new File(base.getFilesDir(), "hack");
        File hack = new File(directory, "hack.jar");
        if (!hack.exists()) {
            Files.write(hack, Files.read(base.getAssets().open("hack.jar")));
        }
        DexElements.prepend(base.getClassLoader(), new Code(directory).open());
        super.attach(application, base);
    }

    /** As the libraries of this family do, it leaves the file writable and only logs a failure. */
    @Override
    void store(Context context, File delivered) {
        try {
            Streams.save(new FileInputStream(delivered), new File(getDirectory(context), "patch.jar"));
        } catch (IOException e) {
            Log.e("hack-class", "cannot store the patch", e);
        }
    }
}
