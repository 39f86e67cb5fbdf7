package java.util.concurrent.atomic;

public class AtomicLong extends Number {
    private volatile long value;

    public AtomicLong() {}

    public AtomicLong(long value) { this.value = value; }

    public final long get() { return value; }

    public final synchronized void set(long next) { value = next; }

    public final void lazySet(long next) { set(next); }

    public final synchronized long getAndSet(long next) {
        long old = value;
        value = next;
        return old;
    }

    public final synchronized boolean compareAndSet(long expected, long next) {
        if (value != expected) {
            return false;
        }
        value = next;
        return true;
    }

    public final synchronized long addAndGet(long delta) { return value += delta; }

    public final long getAndAdd(long delta) { return addAndGet(delta) - delta; }

    public final long incrementAndGet() { return addAndGet(1); }

    public final long decrementAndGet() { return addAndGet(-1); }

    public final long getAndIncrement() { return getAndAdd(1); }

    public final long getAndDecrement() { return getAndAdd(-1); }

    public int intValue() { return (int) value; }

    public long longValue() { return value; }

    public float floatValue() { return value; }

    public double doubleValue() { return value; }

    public String toString() { return String.valueOf(value); }
}
