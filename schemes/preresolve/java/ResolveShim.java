package patchproof.loader;

import android.app.Application;
import android.content.Context;
import java.io.File;
import java.lang.reflect.InvocationTargetException;
import patchproof.probe.DexElements;
import patchproof.probe.Status;

/**
 * Fills each patched class's slot in its base dex's table of resolved classes. Dalvik makes its
 * pre-verification check only when it finds that slot empty.
 */
public class ResolveShim extends PrependShim {
    @Override
    public Status apply(Context context, File delivered) throws Exception {
        return Code.ON_DALVIK ? super.apply(context, delivered)
                : Status.inactive("ART has no pre-verification to get around");
    }

    @Override
    Status install(Application application, Context base, ClassLoader donor) throws Exception {
        ClassLoader loader = base.getClassLoader();
        Object[] unpatched = DexElements.of(loader);
        Status loaded = super.install(application, base, donor);
        try {
            for (String[] line : Index.read(loader)) {
                loader.loadClass(line[0]).getMethod("resolve", int.class).invoke(null, Integer.parseInt(line[1]));
            }
            return loaded;
        } catch (ClassNotFoundException | InvocationTargetException e) {
            DexElements.set(loader, unpatched);
            return Status.inactive("cannot resolve the patch's classes: " + e);
        }
    }
}
