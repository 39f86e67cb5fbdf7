package java.lang.ref;

/** The model never collects, so the queue stays empty. */
public class ReferenceQueue<T> {
    public Reference<? extends T> poll() { return null; }
}
