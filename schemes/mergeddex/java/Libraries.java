package patchproof.loader;

import android.os.Build;
import dalvik.system.PathClassLoader;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import patchproof.probe.Members;

/** A patch's native libraries. */
final class Libraries {
    private Libraries() {}

    /** Unpacks those for this process's ABI, or else for its second one. */
    static void unpack(ZipFile patch, File directory) throws IOException {
        for (String abi : new String[] {Build.CPU_ABI2, Build.CPU_ABI}) {
            for (Enumeration<? extends ZipEntry> entries = patch.entries(); entries.hasMoreElements(); ) {
                String name = entries.nextElement().getName();
                if (name.startsWith("files/lib/" + abi + "/")) {
                    Streams.save(Streams.open(patch, name), new File(directory, new File(name).getName()));
                }
            }
        }
    }

    /** Returns directory followed by the library path of loader, which includes those of the splits. From API 23. */
    static String getSearchPath(ClassLoader loader, File directory) throws ReflectiveOperationException {
        StringBuilder path = new StringBuilder(directory.getPath());
        for (Object entry : (List<?>) Members.get(Members.get(loader, "pathList"), "nativeLibraryDirectories")) {
            path.append(':').append(entry);
        }
        return path.toString();
    }

    /** Puts the directory first on a loader's library path. */
    static void prepend(ClassLoader loader, File directory) throws ReflectiveOperationException {
        String field = Build.VERSION.SDK_INT < 23 ? "nativeLibraryDirectories" : "nativeLibraryPathElements";
        Object donor = Members.get(new PathClassLoader("", directory.getPath(), loader.getParent()), "pathList");
        Object list = Members.get(loader, "pathList");
        Object[] old = (Object[]) Members.get(list, field);
        Object[] joined = Arrays.copyOf((Object[]) Members.get(donor, field), old.length + 1);
        System.arraycopy(old, 0, joined, 1, old.length);
        Members.set(list, field, joined);
    }
}
