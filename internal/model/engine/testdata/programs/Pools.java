import java.util.*;
import java.util.concurrent.*;

class Pools extends Program {
    private static Callable<String> newConstantTask(final String value) {
        return new Callable<String>() {
            public String call() { return value; }
        };
    }

    private static Runnable newBlockedTask(final CountDownLatch latch) {
        return new Runnable() {
            public void run() {
                try {
                    latch.await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }
        };
    }

    static void showGrowthAndRejection() throws Exception {
        CountDownLatch latch = new CountDownLatch(1);
        ThreadPoolExecutor pool = new ThreadPoolExecutor(1, 2, 1, TimeUnit.DAYS, new ArrayBlockingQueue<Runnable>(1));
        for (int i = 0; i < 4; i++) {
            try {
                pool.execute(newBlockedTask(latch));
                p(pool.getPoolSize(), pool.getQueue().size());
            } catch (RejectedExecutionException e) {
                p(name(e));
            }
        }
        pool.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
        p(pool.submit(newConstantTask("caller")).isDone());
        latch.countDown();
        pool.shutdown();
        p(pool.awaitTermination(1, TimeUnit.MINUTES), pool.getCompletedTaskCount(), pool.getPoolSize());
    }

    static void showCachedPool() throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool();
        CompletionService<String> results = new ExecutorCompletionService<>(pool);
        for (String value : Arrays.asList("a", "b", "c")) {
            results.submit(newConstantTask(value));
            p(results.take().get());
        }
        p(pool.shutdownNow(), pool.awaitTermination(1, TimeUnit.MINUTES));
    }

    static void showScheduledTasks() throws Exception {
        ScheduledExecutorService pool = Executors.newSingleThreadScheduledExecutor();
        Future<String> never = pool.schedule(newConstantTask("never"), 1, TimeUnit.DAYS);
        final CountDownLatch runs = new CountDownLatch(3);
        Future<?> periodic = pool.scheduleAtFixedRate(new Runnable() {
            public void run() { runs.countDown(); }
        }, 0, 2, TimeUnit.MILLISECONDS);
        runs.await();
        p(pool.schedule(newConstantTask("soon"), 5, TimeUnit.MILLISECONDS).get(), periodic.isDone(), never.isDone());
        Future<String> delayed = pool.schedule(newConstantTask("after the shutdown"), 20, TimeUnit.MILLISECONDS);
        never.cancel(false);
        pool.shutdown();
        p(delayed.get(), pool.awaitTermination(1, TimeUnit.MINUTES), periodic.isCancelled());
        pool.submit(newConstantTask("rejected"));
    }

    static void showSynchronousQueue() throws Exception {
        final BlockingQueue<String> queue = new SynchronousQueue<>();
        p(queue.offer("no consumer"), queue.poll(), queue.size());
        FutureTask<String> consumer = new FutureTask<>(new Callable<String>() {
            public String call() throws Exception { return queue.take(); }
        });
        new Thread(consumer).start();
        queue.put("handed over");
        p(consumer.get());
    }
}
