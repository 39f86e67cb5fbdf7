package java.lang;

@SuppressWarnings("unchecked")
public class ThreadLocal<T> {
    /** One value in a thread's list. */
    static final class Slot {
        final ThreadLocal<?> key;
        Object value;
        Slot next;

        Slot(ThreadLocal<?> key, Object value, Slot next) {
            this.key = key;
            this.value = value;
            this.next = next;
        }
    }

    /** The list that a thread's child starts with. */
    static Slot inherit(Slot parent) {
        Slot child = null;
        for (Slot slot = parent; slot != null; slot = slot.next) {
            if (slot.key instanceof InheritableThreadLocal) {
                child = new Slot(slot.key, ((InheritableThreadLocal<Object>) slot.key).childValue(slot.value), child);
            }
        }
        return child;
    }

    protected T initialValue() { return null; }

    public T get() {
        Thread thread = Thread.currentThread();
        for (Slot slot = thread.locals; slot != null; slot = slot.next) {
            if (slot.key == this) {
                return (T) slot.value;
            }
        }
        T value = initialValue();
        thread.locals = new Slot(this, value, without(thread.locals));
        return value;
    }

    public void set(T value) {
        Thread thread = Thread.currentThread();
        thread.locals = new Slot(this, value, without(thread.locals));
    }

    public void remove() { Thread.currentThread().locals = without(Thread.currentThread().locals); }

    private Slot without(Slot first) {
        if (first != null && first.key == this) {
            return first.next;
        }
        for (Slot slot = first; slot != null; slot = slot.next) {
            if (slot.next != null && slot.next.key == this) {
                slot.next = slot.next.next;
            }
        }
        return first;
    }
}
