package patchproof.loader;

import java.util.Map;

/**
 * The table that each method of the app consults on entry. It is outside the app's classes, so replacing it
 * initializes none of them, and switches all methods at once.
 */
public final class Dispatch {
    /** The new code of each patched class, by Java name; null without a patch. */
    private static volatile Map<String, Bodies> table;

    private Dispatch() {}

    /** Returns the new code of method in className, or null if it is not patched. */
    public static Bodies find(String className, String method) {
        Map<String, Bodies> current = table;
        Bodies bodies = current == null ? null : current.get(className);
        return bodies != null && bodies.has(method) ? bodies : null;
    }

    static void install(Map<String, Bodies> replacement) {
        table = replacement;
    }

    static void clear() {
        table = null;
    }

    /** Replaces System.loadLibrary in a patch, since a library belongs to the class loader of the caller. */
    public static void loadLibrary(String name) {
        System.loadLibrary(name);
    }

    /** Replaces System.load in a patch; see loadLibrary. */
    public static void load(String path) {
        System.load(path);
    }
}
