package java.lang;

import patchproof.builtin.Host;

public class ThreadGroup implements Thread.UncaughtExceptionHandler {
    static final ThreadGroup MAIN = new ThreadGroup(null, "main");
    private final ThreadGroup parent;
    private final String name;

    public ThreadGroup(String name) { this(Thread.currentThread().getThreadGroup(), name); }

    public ThreadGroup(ThreadGroup parent, String name) {
        this.parent = parent;
        this.name = name;
    }

    public final String getName() { return name; }

    public void uncaughtException(Thread thread, Throwable thrown) {
        Thread.UncaughtExceptionHandler next = parent != null ? parent : Thread.getDefaultUncaughtExceptionHandler();
        if (next != null) {
            next.uncaughtException(thread, thrown);
            return;
        }
        if (Host.api() >= 24) {
            System.err.print("Exception in thread \"" + thread.getName() + "\" ");
        }
        thrown.printStackTrace(System.err);
    }
}
