package java.util.concurrent;

import java.util.Objects;

public class ExecutorCompletionService<V> implements CompletionService<V> {
    private final Executor executor;
    private final BlockingQueue<Future<V>> completed = new LinkedBlockingQueue<>();

    public ExecutorCompletionService(Executor executor) { this.executor = Objects.requireNonNull(executor); }

    public Future<V> submit(Callable<V> task) {
        FutureTask<V> future = new FutureTask<V>(task) {
            protected void done() { completed.add(this); }
        };
        executor.execute(future);
        return future;
    }

    public Future<V> submit(Runnable task, V result) { return submit(Executors.callable(task, result)); }

    public Future<V> take() throws InterruptedException { return completed.take(); }

    public Future<V> poll() { return completed.poll(); }

    public Future<V> poll(long timeout, TimeUnit unit) throws InterruptedException {
        return completed.poll(timeout, unit);
    }
}
