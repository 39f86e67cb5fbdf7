package java.lang;

import java.util.HashMap;
import java.util.Map;
import patchproof.Api;

public class Thread implements Runnable {
    public static final int MIN_PRIORITY = 1, NORM_PRIORITY = 5, MAX_PRIORITY = 10;
    private static UncaughtExceptionHandler defaultHandler;
    private static UncaughtExceptionHandler preHandler;
    private static int count;

    public interface UncaughtExceptionHandler {
        void uncaughtException(Thread thread, Throwable thrown);
    }

    public enum State { NEW, RUNNABLE, BLOCKED, WAITING, TIMED_WAITING, TERMINATED }

    private final long id = ++count;
    private Runnable target;
    private String name;
    private boolean daemon;
    private int priority = NORM_PRIORITY;
    private ThreadGroup group;
    private ClassLoader contextClassLoader;
    private UncaughtExceptionHandler handler;
    ThreadLocal.Slot locals;

    public Thread() { this((Runnable) null); }

    public Thread(Runnable target) { this(target, "Thread-" + (count + 1)); }

    public Thread(String name) { this((Runnable) null, name); }

    public Thread(Runnable target, String name) { this(null, target, name); }

    public Thread(ThreadGroup group, Runnable target) { this(group, target, "Thread-" + (count + 1)); }

    public Thread(ThreadGroup group, String name) { this(group, null, name); }

    public Thread(ThreadGroup group, Runnable target, String name, long stackSize) { this(group, target, name); }

    public Thread(ThreadGroup group, Runnable target, String name) {
        this.target = target;
        this.group = group;
        setName(name);
        Thread parent = currentThread();
        if (parent != null) {
            daemon = parent.daemon;
            priority = parent.priority;
            contextClassLoader = parent.contextClassLoader;
            locals = ThreadLocal.inherit(parent.locals);
            if (group == null) {
                this.group = parent.group;
            }
        }
    }

    public static native Thread currentThread();
    public static native void sleep(long millis, int nanos) throws InterruptedException;
    public static native void yield();
    public static native boolean interrupted();
    public static native boolean holdsLock(Object object);
    static native Thread[] live();
    public native void start();
    public native void interrupt();
    public native boolean isInterrupted();
    public native StackTraceElement[] getStackTrace();
    public final native boolean isAlive();
    private native int state();

    public void run() {
        if (target != null) {
            target.run();
        }
    }

    public State getState() { return State.values()[state()]; }

    public static void sleep(long millis) throws InterruptedException { sleep(millis, 0); }

    public final void join() throws InterruptedException { join(0); }

    public final void join(long millis, int nanos) throws InterruptedException {
        join(nanos > 0 ? millis + 1 : millis);
    }

    public final synchronized void join(long millis) throws InterruptedException {
        long end = System.currentTimeMillis() + millis;
        for (long left = millis; isAlive() && (millis <= 0 || left > 0); left = end - System.currentTimeMillis()) {
            wait(millis <= 0 ? millis : left);
        }
    }

    public long getId() { return id; }

    public final String getName() { return name; }

    public final void setName(String name) {
        if (name == null) {
            throw new NullPointerException("threadName == null");
        }
        this.name = name;
    }

    public final boolean isDaemon() { return daemon; }

    public final void setDaemon(boolean daemon) {
        if (isAlive()) {
            throw new IllegalThreadStateException("Thread already started");
        }
        this.daemon = daemon;
    }

    public final int getPriority() { return priority; }

    public final void setPriority(int priority) {
        if (priority < MIN_PRIORITY || priority > MAX_PRIORITY) {
            throw new IllegalArgumentException("Priority out of range: " + priority);
        }
        this.priority = priority;
    }

    public final ThreadGroup getThreadGroup() { return group != null ? group : ThreadGroup.MAIN; }

    public ClassLoader getContextClassLoader() {
        return contextClassLoader != null ? contextClassLoader : ClassLoader.getSystemClassLoader();
    }

    public void setContextClassLoader(ClassLoader loader) { contextClassLoader = loader; }

    public static UncaughtExceptionHandler getDefaultUncaughtExceptionHandler() { return defaultHandler; }

    public static void setDefaultUncaughtExceptionHandler(UncaughtExceptionHandler handler) {
        defaultHandler = handler;
    }

    public UncaughtExceptionHandler getUncaughtExceptionHandler() {
        return handler != null ? handler : getThreadGroup();
    }

    public void setUncaughtExceptionHandler(UncaughtExceptionHandler handler) { this.handler = handler; }

    @Api(from = 26)
    public static void setUncaughtExceptionPreHandler(UncaughtExceptionHandler handler) { preHandler = handler; }

    /** The runtime calls this with what ended the thread. */
    private void dispatchUncaught(Throwable thrown) {
        if (preHandler != null) {
            preHandler.uncaughtException(this, thrown);
        }
        getUncaughtExceptionHandler().uncaughtException(this, thrown);
    }

    public static Map<Thread, StackTraceElement[]> getAllStackTraces() {
        Map<Thread, StackTraceElement[]> traces = new HashMap<>();
        for (Thread thread : live()) {
            traces.put(thread, thread.getStackTrace());
        }
        return traces;
    }

    public static void dumpStack() { new Throwable("stack dump").printStackTrace(); }

    public String toString() { return "Thread[" + name + "," + priority + "," + getThreadGroup().getName() + "]"; }
}
