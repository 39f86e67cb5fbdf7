package patchproof.loader;

import dalvik.system.BaseDexClassLoader;

/**
 * Gives ART no directory for compiled code, so that it runs the plain dex. From API 26 it has a directory
 * of its own, and Dalvik cannot do without one.
 */
public class NonePolicy extends Policy {
    @Override
    ClassLoader open(Code code) {
        return Code.ON_DALVIK ? code.open()
                : new BaseDexClassLoader(code.getPath(), null, null, Object.class.getClassLoader());
    }
}
