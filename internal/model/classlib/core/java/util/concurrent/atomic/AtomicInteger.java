package java.util.concurrent.atomic;

public class AtomicInteger extends Number {
    private volatile int value;

    public AtomicInteger() {}

    public AtomicInteger(int value) { this.value = value; }

    public final int get() { return value; }

    public final synchronized void set(int next) { value = next; }

    public final void lazySet(int next) { set(next); }

    public final synchronized int getAndSet(int next) {
        int old = value;
        value = next;
        return old;
    }

    public final synchronized boolean compareAndSet(int expected, int next) {
        if (value != expected) {
            return false;
        }
        value = next;
        return true;
    }

    public final synchronized int addAndGet(int delta) { return value += delta; }

    public final int getAndAdd(int delta) { return addAndGet(delta) - delta; }

    public final int incrementAndGet() { return addAndGet(1); }

    public final int decrementAndGet() { return addAndGet(-1); }

    public final int getAndIncrement() { return getAndAdd(1); }

    public final int getAndDecrement() { return getAndAdd(-1); }

    public int intValue() { return value; }

    public long longValue() { return value; }

    public float floatValue() { return value; }

    public double doubleValue() { return value; }

    public String toString() { return String.valueOf(value); }
}
