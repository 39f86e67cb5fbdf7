package patchproof.loader;

import android.content.Context;
import android.util.Log;
import patchproof.probe.Members;

/** Replaces the app's class loader wherever the framework and the threads refer to it. From API 24. */
final class LoaderSwap {
    private LoaderSwap() {}

    static void replace(Context base, ClassLoader replacement) throws ReflectiveOperationException {
        ClassLoader original = base.getClassLoader();
        setFrameworkClassLoader(base, replacement);
        setResourcesClassLoader(base, replacement);
        setContextClassLoaders(original, replacement);
    }

    static void setFrameworkClassLoader(Context base, ClassLoader replacement) throws ReflectiveOperationException {
        Members.set(Members.get(base, "mPackageInfo"), "mClassLoader", replacement);
        if (base.getClassLoader() != replacement) {
            Members.set(base, "mClassLoader", replacement);
        }
    }

    /** Resources inflates custom drawables by class name. */
    static void setResourcesClassLoader(Context base, ClassLoader replacement) throws ReflectiveOperationException {
        try {
            Members.set(base.getResources(), "mClassLoader", replacement);
        } catch (NoSuchFieldException e) {
            Log.w(VerifiedShim.TAG, "custom drawables keep the base's classes", e);
        }
    }

    /** A new thread inherits the context class loader of the thread that creates it. */
    static void setContextClassLoaders(ClassLoader original, ClassLoader replacement) {
        Thread.currentThread().setContextClassLoader(replacement);
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getContextClassLoader() == original) {
                thread.setContextClassLoader(replacement);
            }
        }
    }
}
