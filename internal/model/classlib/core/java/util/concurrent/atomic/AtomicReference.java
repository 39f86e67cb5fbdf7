package java.util.concurrent.atomic;

import java.io.Serializable;

public class AtomicReference<V> implements Serializable {
    private volatile V value;

    public AtomicReference() {}

    public AtomicReference(V value) { this.value = value; }

    public final V get() { return value; }

    public final synchronized void set(V next) { value = next; }

    public final void lazySet(V next) { set(next); }

    public final synchronized V getAndSet(V next) {
        V old = value;
        value = next;
        return old;
    }

    public final synchronized boolean compareAndSet(V expected, V next) {
        if (value != expected) {
            return false;
        }
        value = next;
        return true;
    }

    public String toString() { return String.valueOf(value); }
}
