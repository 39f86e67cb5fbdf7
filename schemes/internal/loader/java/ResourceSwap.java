package patchproof.loader;

import android.content.Context;
import android.content.res.AssetManager;
import android.content.res.Resources;
import android.os.Build;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import patchproof.probe.Members;

/** Replaces the app's assets and resource table. */
final class ResourceSwap {
    /** The patch's list of all that the fixed app has. What it holds itself is under "files/". */
    private static final String LIST = "resources";

    private ResourceSwap() {}

    static File getArchive(File directory) {
        return new File(directory, "resources.apk");
    }

    /** Writes the archive into the directory, if the patch changes any resource. */
    static void merge(ZipFile patch, ZipFile apk, File directory) throws IOException {
        if (patch.getEntry(LIST) == null) {
            return;
        }
        ZipOutputStream out = new ZipOutputStream(Streams.create(getArchive(directory)));
        try {
            for (String name : Streams.readLines(patch, LIST)) {
                out.putNextEntry(new ZipEntry(name));
                boolean isChanged = patch.getEntry("files/" + name) != null;
                Streams.copy(isChanged ? Streams.open(patch, "files/" + name) : Streams.open(apk, name), out);
            }
        } finally {
            out.close();
        }
    }

    /** Points the Resources that exist at start-up, and all that are made later, at the directory's archive. */
    static void install(Context base, File directory) throws IOException, ReflectiveOperationException {
        File archive = getArchive(directory);
        if (!archive.exists()) {
            return;
        }
        AssetManager assets = AssetManager.class.newInstance();
        Method addAssetPath = AssetManager.class.getMethod("addAssetPath", String.class);
        if ((Integer) addAssetPath.invoke(assets, archive.getPath()) == 0) {
            throw new IOException("cannot add the asset path " + archive);
        }
        if (Build.VERSION.SDK_INT < 28) {
            Method ensure = AssetManager.class.getDeclaredMethod("ensureStringBlocks");
            ensure.setAccessible(true);
            ensure.invoke(assets);
        }
        Resources resources = base.getResources();
        Object owner = Build.VERSION.SDK_INT < 24 ? resources : Members.get(resources, "mResourcesImpl");
        Members.set(owner, "mAssets", assets);
        Members.set(Members.get(base, "mPackageInfo"), "mResDir", archive.getPath());
        resources.updateConfiguration(resources.getConfiguration(), resources.getDisplayMetrics());
    }
}
