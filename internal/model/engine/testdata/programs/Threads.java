import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

class Threads extends Program {
    static void showLifeCycle() throws Exception {
        final InheritableThreadLocal<String> inherited = new InheritableThreadLocal<>();
        final ThreadLocal<String> own = new ThreadLocal<>();
        inherited.set("kept");
        own.set("lost");
        Thread sleeper = new Thread("sleeper") {
            @Override
            public void run() {
                try {
                    sleep(60000);
                } catch (InterruptedException e) {
                    p(inherited.get(), own.get(), isInterrupted());
                    throw new IllegalStateException();
                }
            }
        };
        sleeper.setUncaughtExceptionHandler(new Thread.UncaughtExceptionHandler() {
            public void uncaughtException(Thread thread, Throwable e) { p(thread.getName(), name(e)); }
        });
        p(sleeper.getState(), Thread.currentThread().getName());
        sleeper.start();
        while (sleeper.getState() != Thread.State.TIMED_WAITING) {
            sleeper.join(5);
        }
        p(Thread.getAllStackTraces().get(sleeper)[0].getMethodName());
        sleeper.interrupt();
        sleeper.join();
        p(sleeper.getState(), sleeper.isAlive());
    }

    static void showTimer() throws Exception {
        final CountDownLatch ticks = new CountDownLatch(3);
        Timer timer = new Timer();
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                ticks.countDown();
            }
        }, 5, 5);
        p(ticks.await(1, TimeUnit.MINUTES));
        timer.cancel();
    }

    static void showWaitWithoutLock() throws Exception { new Object().wait(1); }

    static void showTimeouts() throws Exception {
        long began = System.nanoTime();
        p(new CountDownLatch(1).await(30, TimeUnit.MILLISECONDS),
                new LinkedBlockingQueue<String>().poll(1, TimeUnit.MILLISECONDS), new Semaphore(0).tryAcquire());
        p(System.nanoTime() - began >= 30000000, TimeUnit.HOURS.toSeconds(2), TimeUnit.DAYS.toNanos(1L << 40));
    }

    static void showExecutors() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(3);
        final AtomicInteger atomic = new AtomicInteger();
        final Lock lock = new ReentrantLock();
        final int[] guarded = {0};
        final ConcurrentMap<Integer, String> seen = new ConcurrentHashMap<>();
        for (int task = 0; task < 6; task++) {
            pool.execute(new Runnable() {
                public void run() {
                    for (int i = 0; i < 50; i++) {
                        seen.putIfAbsent(atomic.incrementAndGet(), "");
                        lock.lock();
                        int before = guarded[0];
                        Thread.yield();
                        guarded[0] = before + 1;
                        lock.unlock();
                    }
                }
            });
        }
        Future<String> failing = pool.submit(new Callable<String>() {
            public String call() { throw new ArithmeticException(); }
        });
        pool.shutdown();
        p(pool.awaitTermination(1, TimeUnit.MINUTES), atomic, guarded, seen.size(), failing.isDone());
        failing.get();
    }

    static void showConditions() throws Exception {
        final ReentrantLock lock = new ReentrantLock();
        final Condition ready = lock.newCondition();
        lock.lock();
        lock.lock();
        new Thread() {
            @Override
            public void run() {
                lock.lock();
                ready.signalAll();
                lock.unlock();
            }
        }.start();
        ReadWriteLock shared = new ReentrantReadWriteLock();
        p(ready.await(1, TimeUnit.MINUTES), lock.getHoldCount(), shared.readLock().tryLock(),
                shared.writeLock().tryLock());
        shared.writeLock().unlock();
    }
}
