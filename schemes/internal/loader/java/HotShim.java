package patchproof.loader;

import android.app.Application;
import android.content.Context;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import patchproof.probe.Shim;
import patchproof.probe.Status;

/** Loads a patch in a child of the app's loader, when it arrives and again at every start. */
public abstract class HotShim implements Shim {
    /** The runtime does not know that the app's methods now lead into these. */
    private static final List<ClassLoader> loaders = new ArrayList<ClassLoader>();

    private volatile Status status = Status.inactive("no patch");

    /** Throws if the patch is not to be used. */
    void check(File patch) throws IOException {}

    /** Puts the patch into effect. Each line begins with a patched class and the class of its new code. */
    abstract void install(ClassLoader patch, String[][] index) throws ReflectiveOperationException;

    @Override
    public void attach(Application application, Context base) throws IOException {
        File current = new Store(base).getCurrent();
        if (current != null) {
            try {
                load(base, new Code(current));
            } catch (ReflectiveOperationException e) {
                status = Status.inactive("cannot load the patch: " + e);
            }
        }
    }

    @Override
    public Status apply(Context context, File delivered) throws Exception {
        Store store = new Store(context);
        Code code = new Code(store.createDraft());
        File patch = new File(code.directory, "patch.jar");
        Streams.save(new FileInputStream(delivered), patch);
        check(patch);
        code.setReadOnly();
        load(context, code);
        store.publish(code.directory);
        store.releaseDraft();
        return status;
    }

    private void load(Context context, Code code) throws ReflectiveOperationException {
        ClassLoader loader = code.openAsChild(context.getClassLoader());
        loaders.add(loader);
        String[][] index = Index.read(loader);
        for (String[] line : index) {
            // A static field, and a static method's entry point, last only in an initialized class. That runs old code.
            Class.forName(line[0], true, loader);
            // The verifier would reject a call to a method that already names another class as its own.
            Class.forName(line[1], true, loader);
        }
        install(loader, index);
        status = Status.active("patch in effect");
    }

    @Override
    public Status status(Context context) {
        return status;
    }

    @Override
    public void rollBack(Context context) {
        new Store(context).withdraw();
    }
}
