package patchproof.mutation;

import android.app.Application;
import android.content.Context;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import patchproof.probe.Members;
import patchproof.probe.Shim;
import patchproof.probe.Status;

/** Forwards every call to the shim of a sound scheme. Each subclass adds one flaw, which FLAWED enables. */
public class Decorator implements Shim {
    static final boolean FLAWED = Settings.isFlawed();
    static final String TAG = "mutant";

    private final Shim sound;
    /** The app's class loader before the sound shim attached. */
    ClassLoader originalLoader;

    public Decorator() {
        try {
            sound = (Shim) Class.forName(Settings.getSoundShimName()).newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs at the end of attach, if a patch is in effect. */
    void onPatchedStart(Application application, Context base) throws Exception {}

    /** Runs at the end of apply, if the sound shim accepted the patch. */
    void onPatchAccepted(Context context, File patch) throws Exception {}

    /** Runs at the end of rollBack. */
    void onRollBack(Context context) throws Exception {}

    @Override
    public void attach(Application application, Context base) throws Exception {
        originalLoader = base.getClassLoader();
        sound.attach(application, base);
        if (hasState(sound.status(base), "active")) {
            onPatchedStart(application, base);
        }
    }

    @Override
    public Status apply(Context context, File patch) throws Exception {
        Status status = sound.apply(context, patch);
        if (hasState(status, "active")) {
            onPatchAccepted(context, patch);
        }
        return status;
    }

    @Override
    public Status status(Context context) {
        return sound.status(context);
    }

    @Override
    public void rollBack(Context context) throws Exception {
        sound.rollBack(context);
        onRollBack(context);
    }

    static boolean hasState(Status status, String state) throws ReflectiveOperationException {
        return Members.get(status, "state").equals(state);
    }

    /** Returns a file in the decorator's own directory. */
    static File getStateFile(Context context, String name) {
        return new File(context.getDir("mutant", Context.MODE_PRIVATE), name);
    }

    /** Returns the directory in which both sound schemes store their patches. */
    static File getPatchDirectory(Context context) {
        return new File(context.getFilesDir(), "patches");
    }

    static File getDataDirectory(Context context) {
        return new File(context.getApplicationInfo().dataDir);
    }

    /** Returns root and every file and directory below it. */
    static List<File> listTree(File root) {
        List<File> files = new ArrayList<File>();
        files.add(root);
        File[] children = root.listFiles();
        for (int i = 0; children != null && i < children.length; i++) {
            files.addAll(listTree(children[i]));
        }
        return files;
    }

    static boolean isMainProcess(Context context) throws ReflectiveOperationException {
        return callActivityThread("currentProcessName").equals(context.getPackageName());
    }

    static Object callActivityThread(String staticMethod) throws ReflectiveOperationException {
        return Class.forName("android.app.ActivityThread").getMethod(staticMethod).invoke(null);
    }
}
