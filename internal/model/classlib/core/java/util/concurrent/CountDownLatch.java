package java.util.concurrent;

import patchproof.builtin.Deadline;

public class CountDownLatch {
    private final Object monitor = new Object();
    private volatile int count;

    public CountDownLatch(int count) {
        if (count < 0) {
            throw new IllegalArgumentException("count < 0");
        }
        this.count = count;
    }

    public long getCount() { return count; }

    public void countDown() {
        synchronized (monitor) {
            if (count > 0 && --count == 0) {
                monitor.notifyAll();
            }
        }
    }

    public void await() throws InterruptedException { await(Long.MAX_VALUE, TimeUnit.NANOSECONDS); }

    public boolean await(long timeout, TimeUnit unit) throws InterruptedException {
        Deadline deadline = new Deadline(timeout, unit);
        synchronized (monitor) {
            while (count > 0) {
                if (!deadline.await(monitor)) {
                    return false;
                }
            }
            return true;
        }
    }
}
