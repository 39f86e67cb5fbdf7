package java.util.concurrent;

import java.io.Serializable;
import patchproof.builtin.Deadline;

public class Semaphore implements Serializable {
    private int permits;

    public Semaphore(int permits) { this.permits = permits; }

    public synchronized int availablePermits() { return permits; }

    public void acquire() throws InterruptedException { acquire(1); }

    public void acquire(int wanted) throws InterruptedException {
        tryAcquire(wanted, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }

    public synchronized boolean tryAcquire() { return permits > 0 && permits-- > 0; }

    public boolean tryAcquire(long timeout, TimeUnit unit) throws InterruptedException {
        return tryAcquire(1, timeout, unit);
    }

    public synchronized boolean tryAcquire(int wanted, long timeout, TimeUnit unit) throws InterruptedException {
        for (Deadline deadline = new Deadline(timeout, unit); permits < wanted;) {
            if (!deadline.await(this)) {
                return false;
            }
        }
        permits -= wanted;
        return true;
    }

    public void release() { release(1); }

    public synchronized void release(int given) {
        permits += given;
        notifyAll();
    }
}
