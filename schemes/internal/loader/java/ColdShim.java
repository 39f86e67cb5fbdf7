package patchproof.loader;

import android.app.Application;
import android.content.Context;
import java.io.File;
import patchproof.probe.DexElements;
import patchproof.probe.Files;
import patchproof.probe.Shim;
import patchproof.probe.Status;

/** Keeps a patch, and loads it at every start under the app's compile policy. It checks nothing. */
public abstract class ColdShim implements Shim {
    private Policy policy;
    private Status status = Status.inactive("no patch");

    /** Leaves what the next start needs in the directory. */
    abstract void store(Context context, File delivered) throws Exception;

    /** Returns the directory of the patch's code. It need not exist. */
    File getDirectory(Context context) {
        return new File(context.getFilesDir(), "patch");
    }

    /** Makes the app use the donor's dex files. */
    Status install(Application application, Context base, ClassLoader donor) throws Exception {
        DexElements.prepend(base.getClassLoader(), donor);
        return Status.active("patch loaded");
    }

    @Override
    public void attach(Application application, Context base) throws Exception {
        Code code = new Code(getDirectory(base));
        if (!code.listFiles().isEmpty()) {
            policy = Policy.getSelected();
            ClassLoader donor = policy.open(code);
            status = donor == null ? Status.inactive("the patch was not compiled yet")
                    : install(application, base, donor);
        }
    }

    @Override
    public Status apply(Context context, File delivered) throws Exception {
        store(context, delivered);
        Policy.getSelected().onStored(new Code(getDirectory(context)));
        return Status.active("saved for the next start");
    }

    @Override
    public Status status(Context context) {
        return policy != null && policy.isCompiling() ? Status.pending("the patch is being compiled") : status;
    }

    @Override
    public void rollBack(Context context) {
        Files.delete(getDirectory(context));
    }
}
