package java.util.concurrent;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import patchproof.builtin.Deadline;

/** Its state is guarded by the monitor of workers. */
public class ThreadPoolExecutor extends AbstractExecutorService {
    public static class AbortPolicy implements RejectedExecutionHandler {
        public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
            throw new RejectedExecutionException("Task " + task + " rejected from " + executor);
        }
    }

    public static class CallerRunsPolicy implements RejectedExecutionHandler {
        public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
            if (!executor.isShutdown()) {
                task.run();
            }
        }
    }

    public static class DiscardPolicy implements RejectedExecutionHandler {
        public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {}
    }

    public static class DiscardOldestPolicy implements RejectedExecutionHandler {
        public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
            if (!executor.isShutdown()) {
                executor.getQueue().poll();
                executor.execute(task);
            }
        }
    }

    final List<Thread> workers = new ArrayList<>();
    private final List<Thread> idleWorkers = new ArrayList<>();
    private final int coreSize, maxSize;
    private final long keepAliveNanos;
    private final BlockingQueue<Runnable> queue;
    private ThreadFactory factory;
    private RejectedExecutionHandler handler;
    private boolean allowsCoreTimeout, isShutdown, isTerminated;
    private long completedTaskCount;

    public ThreadPoolExecutor(int coreSize, int maxSize, long keepAlive, TimeUnit unit, BlockingQueue<Runnable> queue) {
        this(coreSize, maxSize, keepAlive, unit, queue, Executors.defaultThreadFactory());
    }

    public ThreadPoolExecutor(int coreSize, int maxSize, long keepAlive, TimeUnit unit, BlockingQueue<Runnable> queue,
            ThreadFactory factory) {
        this(coreSize, maxSize, keepAlive, unit, queue, factory, new AbortPolicy());
    }

    public ThreadPoolExecutor(int coreSize, int maxSize, long keepAlive, TimeUnit unit, BlockingQueue<Runnable> queue,
            RejectedExecutionHandler handler) {
        this(coreSize, maxSize, keepAlive, unit, queue, Executors.defaultThreadFactory(), handler);
    }

    public ThreadPoolExecutor(int coreSize, int maxSize, long keepAlive, TimeUnit unit, BlockingQueue<Runnable> queue,
            ThreadFactory factory, RejectedExecutionHandler handler) {
        if (coreSize < 0 || maxSize <= 0 || maxSize < coreSize || keepAlive < 0) {
            throw new IllegalArgumentException();
        }
        this.coreSize = coreSize;
        this.maxSize = maxSize;
        this.keepAliveNanos = unit.toNanos(keepAlive);
        this.queue = Objects.requireNonNull(queue);
        this.factory = Objects.requireNonNull(factory);
        this.handler = Objects.requireNonNull(handler);
    }

    public void execute(Runnable task) {
        Objects.requireNonNull(task);
        synchronized (workers) {
            if (!isShutdown && workers.size() >= coreSize && queue.offer(task)) {
                if (workers.isEmpty()) {
                    startWorker(null);
                }
                return;
            } else if (!isShutdown && workers.size() < maxSize) {
                startWorker(task);
                return;
            }
        }
        handler.rejectedExecution(task, this);
    }

    final void startWorker(final Runnable first) {
        Thread worker = factory.newThread(new Runnable() {
            public void run() {
                try {
                    for (Runnable task = first != null ? first : nextTask(); task != null; task = nextTask()) {
                        runTask(task);
                    }
                } finally {
                    replaceFailedWorker();
                }
            }
        });
        workers.add(worker);
        worker.start();
    }

    private void runTask(Runnable task) {
        beforeExecute(Thread.currentThread(), task);
        Throwable failure = null;
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            afterExecute(task, failure);
            completedTaskCount++;
        }
    }

    /** Returns null, after removing the calling worker, if that is no longer needed. */
    private Runnable nextTask() {
        Thread current = Thread.currentThread();
        for (boolean hasTimedOut = false;;) {
            boolean hasTimeout;
            synchronized (workers) {
                hasTimeout = allowsCoreTimeout || workers.size() > coreSize;
                if (queue.isEmpty() && (isShutdown || hasTimeout && hasTimedOut)) {
                    workers.remove(current);
                    terminateIfDone();
                    return null;
                }
                idleWorkers.add(current);
            }
            Runnable task = null;
            try {
                task = pollTask(hasTimeout ? keepAliveNanos : Long.MAX_VALUE);
                hasTimedOut = true;
            } catch (InterruptedException shutdownOrCancellation) {
                hasTimedOut = false;
            }
            synchronized (workers) {
                idleWorkers.remove(current);
                Thread.interrupted();
            }
            if (task != null) {
                return task;
            }
        }
    }

    Runnable pollTask(long timeoutNanos) throws InterruptedException {
        return queue.poll(timeoutNanos, TimeUnit.NANOSECONDS);
    }

    private void replaceFailedWorker() {
        synchronized (workers) {
            if (workers.remove(Thread.currentThread()) && (!isShutdown || !queue.isEmpty())) {
                startWorker(null);
            }
            terminateIfDone();
        }
    }

    private void terminateIfDone() {
        if (!isShutdown || !queue.isEmpty()) {
            return;
        }
        for (Thread worker : idleWorkers) {
            worker.interrupt();
        }
        if (workers.isEmpty() && !isTerminated) {
            terminated();
            isTerminated = true;
            workers.notifyAll();
        }
    }

    protected void beforeExecute(Thread worker, Runnable task) {}

    protected void afterExecute(Runnable task, Throwable failure) {}

    protected void terminated() {}

    public BlockingQueue<Runnable> getQueue() { return queue; }

    public boolean remove(Runnable task) {
        synchronized (workers) {
            boolean isRemoved = queue.remove(task);
            terminateIfDone();
            return isRemoved;
        }
    }

    public int getCorePoolSize() { return coreSize; }

    public int getMaximumPoolSize() { return maxSize; }

    public int getPoolSize() { return workers.size(); }

    public int getActiveCount() { return workers.size() - idleWorkers.size(); }

    public long getCompletedTaskCount() { return completedTaskCount; }

    public void setThreadFactory(ThreadFactory factory) { this.factory = Objects.requireNonNull(factory); }

    public RejectedExecutionHandler getRejectedExecutionHandler() { return handler; }

    public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
        this.handler = Objects.requireNonNull(handler);
    }

    public void allowCoreThreadTimeOut(boolean allow) {
        if (allow && keepAliveNanos == 0) {
            throw new IllegalArgumentException("Core threads must have nonzero keep alive times");
        }
        allowsCoreTimeout = allow;
    }

    public void shutdown() {
        synchronized (workers) {
            isShutdown = true;
            terminateIfDone();
        }
    }

    public List<Runnable> shutdownNow() {
        synchronized (workers) {
            List<Runnable> unstarted = new ArrayList<>();
            queue.drainTo(unstarted);
            for (Thread worker : workers) {
                worker.interrupt();
            }
            isShutdown = true;
            terminateIfDone();
            return unstarted;
        }
    }

    public boolean isShutdown() { return isShutdown; }

    public boolean isTerminated() { return isTerminated; }

    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        synchronized (workers) {
            for (Deadline deadline = new Deadline(timeout, unit); !isTerminated;) {
                if (!deadline.await(workers)) {
                    return false;
                }
            }
            return true;
        }
    }
}
