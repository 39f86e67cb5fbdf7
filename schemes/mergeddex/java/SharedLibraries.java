package patchproof.loader;

import android.content.Context;
import dalvik.system.DexFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import patchproof.probe.DexElements;
import patchproof.probe.Members;

/** The jars of uses-library. Below API 29 they precede the APK in the app's loader, and so hide its classes. */
final class SharedLibraries {
    private SharedLibraries() {}

    /** Returns the number of dex elements of loader that precede the APK. */
    static int countElements(Context context, ClassLoader loader) throws ReflectiveOperationException {
        Object[] elements = DexElements.of(loader);
        for (int i = 0; i < elements.length; i++) {
            DexFile dex = getDexFile(elements[i]);
            if (dex != null && context.getApplicationInfo().sourceDir.equals(dex.getName())) {
                return i;
            }
        }
        return 0;
    }

    /** Inserts the dex files of donor into loader, between the shared libraries and the APK. */
    static void insertAfter(Context context, ClassLoader loader, ClassLoader donor)
            throws ReflectiveOperationException {
        Object[] elements = DexElements.of(loader);
        List<Object> joined = new ArrayList<Object>(Arrays.asList(elements));
        joined.addAll(countElements(context, loader), Arrays.asList(DexElements.of(donor)));
        DexElements.set(loader, joined.toArray(Arrays.copyOf(elements, 0)));
    }

    static Set<String> listClassNames(Context context, ClassLoader loader) throws ReflectiveOperationException {
        Set<String> names = new HashSet<String>();
        for (Object element : Arrays.copyOf(DexElements.of(loader), countElements(context, loader))) {
            DexFile dex = getDexFile(element);
            if (dex != null) {
                names.addAll(Collections.list(dex.entries()));
            }
        }
        return names;
    }

    private static DexFile getDexFile(Object element) throws ReflectiveOperationException {
        return (DexFile) Members.get(element, "dexFile");
    }
}
