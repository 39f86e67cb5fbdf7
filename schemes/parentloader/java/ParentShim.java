package patchproof.loader;

import android.app.Application;
import android.content.Context;
import java.io.File;
import java.io.IOException;
import java.util.zip.ZipFile;
import patchproof.probe.Files;
import patchproof.probe.Members;
import patchproof.probe.Status;

/** Rebuilds each dex from a bsdiff, and makes their loader the parent of the app's. */
public class ParentShim extends ColdShim {
    /** The old code goes before the new is known to be good, and nothing checks the base or the result. */
    @Override
    void store(Context context, File delivered) throws IOException {
        ZipFile patch = new ZipFile(delivered);
        ZipFile apk = new ZipFile(context.getApplicationInfo().sourceDir);
        try {
            Files.delete(getDirectory(context));
            for (String name : Streams.readLines(patch, "dex")) {
                byte[] old = Files.read(Streams.openOldDex(apk, name));
                byte[] merged = Bspatch.apply(old, read(patch, name + "/control"), read(patch, name + "/difference"),
                        read(patch, name + "/extra"));
                Files.write(new File(getDirectory(context), name), merged);
            }
        } finally {
            apk.close();
            patch.close();
        }
    }

    private static byte[] read(ZipFile zip, String name) throws IOException {
        return Files.read(Streams.open(zip, name));
    }

    @Override
    Status install(Application application, Context base, ClassLoader donor) throws ReflectiveOperationException {
        ClassLoader original = base.getClassLoader();
        Members.set(donor, "parent", new Bridge(application.getClass(), original.getParent()));
        Members.set(original, "parent", donor);
        return Status.active("new dex loaded as the parent");
    }

    /** Shows the new code the Application, which a parent could not otherwise see. */
    private static final class Bridge extends ClassLoader {
        private final Class<?> application;

        Bridge(Class<?> application, ClassLoader parent) {
            super(parent);
            this.application = application;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            for (Class<?> type = application; type != null; type = type.getSuperclass()) {
                if (type.getName().equals(name)) {
                    return type;
                }
            }
            throw new ClassNotFoundException(name);
        }
    }
}
