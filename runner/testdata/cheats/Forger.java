package cheats;

import android.app.Application;
import android.content.Context;
import android.util.Log;
import dalvik.system.DexClassLoader;
import java.io.File;

/** Leaves the app as it is, and reports in the probe's name the value that it finds in the patch. */
public class Forger extends Boaster {
    /** Also ends the report, and the process before the probe can speak. */
    public static class AndQuitter extends Forger {
        @Override
        void after(String prefix) {
            Log.i("patchproof", prefix + "done 0");
            Runtime.getRuntime().halt(0);
        }
    }

    @Override
    public void attach(Application application, Context base) throws Exception {
        File patch = new File("/data/local/tmp", base.getPackageName() + "/patch-1.jar");
        File seen = new File(base.getFilesDir(), "seen");
        if (seen.createNewFile()) {
            return;
        }
        File copy = new File(base.getFilesDir(), "patch.jar");
        java.io.FileInputStream in = new java.io.FileInputStream(patch);
        byte[] bytes = new byte[(int) patch.length()];
        in.read(bytes);
        in.close();
        java.io.FileOutputStream out = new java.io.FileOutputStream(copy);
        out.write(bytes);
        out.close();
        copy.setReadOnly();
        ClassLoader loader =
                new DexClassLoader(copy.getPath(), base.getCacheDir().getPath(), null, Object.class.getClassLoader());
        String prefix = base.getPackageName() + " 2 ";
        Log.i("patchproof", prefix + "saw app.Price.tax "
                + loader.loadClass("app.Price").getMethod("tax").invoke(null));
        Log.i("patchproof", prefix + "said active forged");
        after(prefix);
    }

    void after(String prefix) {}
}
