package patchproof.builtin;

import java.util.concurrent.TimeUnit;

/** A moment up to which to wait on a monitor. */
public final class Deadline {
    private static final long NEVER = Long.MAX_VALUE;
    private final long end;

    public Deadline(long timeout, TimeUnit unit) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        long nanos = Math.max(0, unit.toNanos(timeout));
        end = nanos > NEVER / 2 ? NEVER : System.nanoTime() + nanos;
    }

    public long nanosLeft() { return end - System.nanoTime(); }

    /** Waits once on a monitor that the caller holds, or returns false if the time is up. */
    public boolean await(Object monitor) throws InterruptedException {
        long left = end == NEVER ? 0 : nanosLeft();
        if (end != NEVER && left <= 0) {
            return false;
        }
        monitor.wait(left / 1000000, (int) (left % 1000000));
        return true;
    }
}
