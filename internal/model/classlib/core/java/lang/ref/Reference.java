package java.lang.ref;

import patchproof.builtin.Host;

/** The model never collects. That is a possible schedule until the app requests a collection. */
public abstract class Reference<T> {
    private final int collectionCount = Host.collectionCount;
    private T referent;

    Reference(T referent) { this.referent = referent; }

    public T get() {
        if (collectionCount != Host.collectionCount && referent != null && this instanceof WeakReference) {
            checkReferent(referent);
        }
        return referent;
    }

    /** The framework retains its own objects. Whether any other is still reachable is unknown. */
    private static void checkReferent(Object referent) {
        Class<?> type = referent.getClass();
        if (type.getClassLoader() != Object.class.getClassLoader() || !type.getName().startsWith("android.")) {
            throw Host.lacks("a java.lang.ref.WeakReference after System.gc");
        }
    }

    public void clear() { referent = null; }
}
