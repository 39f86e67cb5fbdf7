package patchproof.mutation;

import android.app.Application;
import android.content.Context;
import android.content.res.AssetManager;
import dalvik.system.DexFile;
import dalvik.system.PathClassLoader;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import patchproof.probe.DexElements;
import patchproof.probe.Members;

/** Flaws that lose a part of the app which the patch did not change. */
public final class Retained {
    private Retained() {}

    /** Rebuilds dexElements, and omits each element whose path contains the text. */
    abstract static class OmitsDexElements extends Decorator {
        abstract String getOmittedPathText();

        @Override
        void onPatchedStart(Application application, Context base) throws Exception {
            Object[] elements = DexElements.of(base.getClassLoader());
            List<Object> retained = new ArrayList<Object>();
            for (Object element : elements) {
                DexFile dex = (DexFile) Members.get(element, "dexFile");
                if (dex == null || !dex.getName().contains(getOmittedPathText()) || !FLAWED) {
                    retained.add(element);
                }
            }
            DexElements.set(base.getClassLoader(), retained.toArray(Arrays.copyOf(elements, 0)));
        }
    }

    public static class LosesSharedLibraries extends OmitsDexElements {
        @Override
        String getOmittedPathText() {
            return "/framework/";
        }
    }

    public static class LosesSplits extends OmitsDexElements {
        @Override
        String getOmittedPathText() {
            return "/split_";
        }
    }

    public static class LosesJavaResources extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) throws Exception {
            for (Object element : DexElements.of(base.getClassLoader())) {
                Members.set(element, "zip", FLAWED ? null : Members.get(element, "zip"));
            }
        }
    }

    public static class LosesNativeLibraries extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) throws Exception {
            ClassLoader loader = base.getClassLoader();
            String appLibraries = FLAWED ? null : base.getApplicationInfo().nativeLibraryDir;
            Object donor = Members.get(new PathClassLoader("", appLibraries, loader.getParent()), "pathList");
            String field = "nativeLibraryDirectories";
            Members.set(Members.get(loader, "pathList"), field, Members.get(donor, field));
        }
    }

    /** Replaces the AssetManager after a code-only patch too, when there is no patched archive to add to it. */
    public static class LosesAssets extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) throws Exception {
            for (File file : listTree(getPatchDirectory(base))) {
                if (file.getName().equals("resources.apk")) {
                    return;
                }
            }
            Members.set(base.getResources(), "mAssets", FLAWED ? AssetManager.class.newInstance() : base.getAssets());
        }
    }
}
