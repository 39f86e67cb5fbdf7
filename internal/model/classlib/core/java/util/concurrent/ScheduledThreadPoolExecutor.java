package java.util.concurrent;

import java.util.Objects;
import patchproof.builtin.Deadline;

public class ScheduledThreadPoolExecutor extends ThreadPoolExecutor implements ScheduledExecutorService {
    private static final long MAX_DELAY_NANOS = Long.MAX_VALUE / 4;

    private long taskCount;
    private boolean removesOnCancel;

    private final class ScheduledTask<V> extends FutureTask<V> implements ScheduledFuture<V> {
        private final long sequenceNumber = taskCount++;
        /** Positive for a fixed rate, negative for a fixed delay, and 0 for a task that runs once. */
        private final long periodNanos;
        private long dueNanos;

        ScheduledTask(Callable<V> task, long delayNanos, long periodNanos) {
            super(task);
            this.periodNanos = periodNanos;
            dueNanos = System.nanoTime() + Math.min(Math.max(delayNanos, 0), MAX_DELAY_NANOS);
        }

        public long getDelay(TimeUnit unit) { return unit.convert(dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS); }

        public int compareTo(Delayed other) {
            if (!(other instanceof ScheduledTask)) {
                return Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
            }
            ScheduledTask<?> task = (ScheduledTask<?>) other;
            return dueNanos != task.dueNanos ? Long.compare(dueNanos, task.dueNanos)
                    : Long.compare(sequenceNumber, task.sequenceNumber);
        }

        public boolean cancel(boolean interrupts) {
            boolean isCancelled = super.cancel(interrupts);
            if (isCancelled && removesOnCancel) {
                remove(this);
            }
            return isCancelled;
        }

        public void run() {
            if (periodNanos == 0) {
                super.run();
            } else if (runAndReset()) {
                dueNanos = periodNanos > 0 ? dueNanos + periodNanos : System.nanoTime() - periodNanos;
                if (!enqueue(this)) {
                    cancel(false);
                }
            }
        }
    }

    public ScheduledThreadPoolExecutor(int coreSize) { this(coreSize, Executors.defaultThreadFactory()); }

    public ScheduledThreadPoolExecutor(int coreSize, ThreadFactory factory) {
        super(coreSize, Integer.MAX_VALUE, 10, TimeUnit.MILLISECONDS, new PriorityBlockingQueue<Runnable>(), factory);
    }

    /** Returns false after a shutdown. */
    private boolean enqueue(ScheduledTask<?> task) {
        synchronized (workers) {
            if (isShutdown()) {
                return false;
            }
            getQueue().add(task);
            workers.notifyAll();
            if (workers.size() < Math.max(getCorePoolSize(), 1)) {
                startWorker(null);
            }
            return true;
        }
    }

    Runnable pollTask(long timeoutNanos) throws InterruptedException {
        synchronized (workers) {
            while (true) {
                Delayed first = (Delayed) getQueue().peek();
                long delayNanos = first == null ? timeoutNanos : first.getDelay(TimeUnit.NANOSECONDS);
                if (first != null && delayNanos <= 0) {
                    return getQueue().poll();
                }
                new Deadline(delayNanos, TimeUnit.NANOSECONDS).await(workers);
                if (getQueue().isEmpty()) {
                    return null;
                }
            }
        }
    }

    private <V> ScheduledFuture<V> scheduleTask(Callable<V> callable, long delayNanos, long periodNanos) {
        ScheduledTask<V> task = new ScheduledTask<>(callable, delayNanos, periodNanos);
        if (!enqueue(task)) {
            getRejectedExecutionHandler().rejectedExecution(task, this);
        }
        return task;
    }

    private static long convertPeriod(long period, TimeUnit unit) {
        Objects.requireNonNull(unit);
        if (period <= 0) {
            throw new IllegalArgumentException("period: " + period);
        }
        return Math.min(unit.toNanos(period), MAX_DELAY_NANOS);
    }

    public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
        return scheduleTask(task, unit.toNanos(delay), 0);
    }

    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return schedule(Executors.callable(task), delay, unit);
    }

    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long initialDelay, long period, TimeUnit unit) {
        return scheduleTask(Executors.callable(task), unit.toNanos(initialDelay), convertPeriod(period, unit));
    }

    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, long initialDelay, long delay, TimeUnit unit) {
        return scheduleTask(Executors.callable(task), unit.toNanos(initialDelay), -convertPeriod(delay, unit));
    }

    public void execute(Runnable task) { schedule(task, 0, TimeUnit.NANOSECONDS); }

    public <T> Future<T> submit(Callable<T> task) { return schedule(task, 0, TimeUnit.NANOSECONDS); }

    public <T> Future<T> submit(Runnable task, T result) { return submit(Executors.callable(task, result)); }

    public void setRemoveOnCancelPolicy(boolean removes) { removesOnCancel = removes; }

    /** Delayed tasks still run, and periodic ones do not. */
    public void shutdown() {
        synchronized (workers) {
            for (Runnable queued : getQueue()) {
                ScheduledTask<?> task = (ScheduledTask<?>) queued;
                if (task.periodNanos != 0 || task.isCancelled()) {
                    task.cancel(false);
                    getQueue().remove(task);
                }
            }
            super.shutdown();
        }
    }
}
