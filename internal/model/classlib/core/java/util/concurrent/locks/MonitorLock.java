package java.util.concurrent.locks;

import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import patchproof.builtin.Deadline;

/** One side of a lock that a writer holds alone and readers share. */
abstract class MonitorLock implements Lock {
    /** Who holds a lock, a thread once for each time. It is also the monitor to wait on. */
    static final class Holders {
        final List<Thread> readers = new ArrayList<>(), writers = new ArrayList<>();
    }

    private final Holders holders;
    private final List<Thread> side;

    MonitorLock(Holders holders, boolean shared) {
        this.holders = holders;
        side = shared ? holders.readers : holders.writers;
    }

    public boolean tryLock() {
        Thread self = Thread.currentThread();
        synchronized (holders) {
            boolean free = holders.writers.isEmpty() && (side == holders.readers || holders.readers.isEmpty());
            return (free || holders.writers.contains(self)) && side.add(self);
        }
    }

    public boolean tryLock(long timeout, TimeUnit unit) throws InterruptedException {
        Deadline deadline = new Deadline(timeout, unit);
        synchronized (holders) {
            while (!tryLock()) {
                if (!deadline.await(holders)) {
                    return false;
                }
            }
            return true;
        }
    }

    public void lockInterruptibly() throws InterruptedException { tryLock(Long.MAX_VALUE, TimeUnit.NANOSECONDS); }

    public void lock() {
        try {
            if (!tryLock()) {
                lockInterruptibly();
            }
        } catch (InterruptedException e) {
            lock();
            Thread.currentThread().interrupt();
        }
    }

    public void unlock() {
        synchronized (holders) {
            if (!side.remove(Thread.currentThread())) {
                throw new IllegalMonitorStateException();
            }
            holders.notifyAll();
        }
    }

    final boolean taken() { return !side.isEmpty(); }

    final int holds() {
        synchronized (holders) { return side.contains(Thread.currentThread()) ? side.size() : 0; }
    }

    public Condition newCondition() {
        if (side == holders.readers) {
            throw new UnsupportedOperationException();
        }
        return new Waiters();
    }

    private final class Waiters implements Condition {
        private final Queue<CountDownLatch> waiting = new LinkedList<>();

        private int held() {
            if (holds() == 0) {
                throw new IllegalMonitorStateException();
            }
            return holds();
        }

        public void await() throws InterruptedException { await(Long.MAX_VALUE, TimeUnit.NANOSECONDS); }

        public long awaitNanos(long nanos) throws InterruptedException {
            Deadline deadline = new Deadline(nanos, TimeUnit.NANOSECONDS);
            await(nanos, TimeUnit.NANOSECONDS);
            return deadline.nanosLeft();
        }

        public boolean await(long timeout, TimeUnit unit) throws InterruptedException {
            int depth = held();
            CountDownLatch signal = new CountDownLatch(1);
            waiting.add(signal);
            for (int i = 0; i < depth; i++) {
                unlock();
            }
            try {
                return signal.await(timeout, unit);
            } finally {
                for (int i = 0; i < depth; i++) {
                    lock();
                }
                waiting.remove(signal);
            }
        }

        public void signal() {
            if (held() > 0 && !waiting.isEmpty()) {
                waiting.remove().countDown();
            }
        }

        public void signalAll() {
            do {
                signal();
            } while (!waiting.isEmpty());
        }
    }
}
