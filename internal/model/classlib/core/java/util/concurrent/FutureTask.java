package java.util.concurrent;

import java.util.Objects;

public class FutureTask<V> implements RunnableFuture<V> {
    private final CountDownLatch over = new CountDownLatch(1);
    private final Callable<V> task;
    private Thread runner;
    private V result;
    private Throwable failure;
    private boolean cancelled;

    public FutureTask(Callable<V> task) { this.task = Objects.requireNonNull(task); }

    public FutureTask(Runnable task, V result) { this(Executors.callable(task, result)); }

    public void run() { runTask(true); }

    protected boolean runAndReset() { return runTask(false); }

    /** Returns whether the task ran and may run again. */
    private boolean runTask(boolean setsResult) {
        synchronized (over) {
            if (runner != null || isDone()) {
                return false;
            }
            runner = Thread.currentThread();
        }
        V value;
        try {
            value = task.call();
        } catch (Throwable e) {
            setException(e);
            return false;
        }
        if (setsResult) {
            set(value);
        }
        runner = null;
        return !isDone();
    }

    private boolean settle(V value, Throwable thrown, boolean cancel) {
        synchronized (over) {
            if (isDone()) {
                return false;
            }
            result = value;
            failure = thrown;
            cancelled = cancel;
            over.countDown();
        }
        done();
        return true;
    }

    protected void set(V value) { settle(value, null, false); }

    protected void setException(Throwable thrown) { settle(null, thrown, false); }

    protected void done() {}

    public boolean cancel(boolean interrupt) {
        if (!settle(null, null, true)) {
            return false;
        }
        if (interrupt && runner != null) {
            runner.interrupt();
        }
        return true;
    }

    public boolean isCancelled() { return cancelled; }

    public boolean isDone() { return over.getCount() == 0; }

    public V get() throws InterruptedException, ExecutionException {
        if (!isDone()) {
            over.await();
        }
        if (cancelled) {
            throw new CancellationException();
        }
        if (failure != null) {
            throw new ExecutionException(failure);
        }
        return result;
    }

    public V get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (!isDone() && !over.await(timeout, unit)) {
            throw new TimeoutException();
        }
        return get();
    }
}
